import { groupBy, memoize } from '../support/records.js';
import type { Column, ForeignKey, TableSchema } from './entry.js';
import { folderOf, sourceOf } from './paths.js';
import { isShortFor, subwordsOf } from './terms/terms.js';

export const INFERRED_JOIN = 'inferred_join';

/** A foreign key that nobody declared. */
export interface InferredJoin extends ForeignKey {
  source: string;
  reason: string;
}

/** Endings that mark a column as a key, and say nothing about its table. */
const KEY_WORD = /(?:uuid|guid|id|key|code|number|num|no|nr)$/;
/** A name that fits more keys than this is too ambiguous. The limit also bounds the work for each column. */
const MAX_CANDIDATES = 12;

/** A source counts as declaring its keys if this share of its tables has a foreign key. */
const DECLARING_SHARE = 0.3;

export interface Table {
  path: string;
  title: string;
  table: Pick<TableSchema, 'columns' | 'primary_key' | 'foreign_keys' | 'indexes' | 'definition'>;
}

/** The ways in which a column's name can refer to a key. A lower rank is stronger evidence. */
const RANK = {
  /** `customer_id` for `customers.id`. */
  tableAndKey: 0,
  /** `cust_no` for `customers.cust_no`. */
  shortenedTable: 1,
  /** `status_id` for `order_status.id`, or `isbn_code` for `books.isbn_code`. */
  partOrKeyAlone: 2,
  /** `customer` for `customers.id`. */
  tableAlone: 3,
};

/** Why a key's values are taken to be unique. */
const BASES = { primary: 'its primary key', unique: 'which is unique', name: 'which looks like its key' };

interface Key {
  owner: Table;
  column: Column;
  basis: keyof typeof BASES;
}

/** A name that may refer to a key. It is in lower case and without separators. */
interface Alias extends Key {
  name: string;
  /** One of `RANK`. */
  rank: number;
}

type Words = (name: string) => string[];
/** Finds the keys that a name could refer to, as seen from the table at `path`. */
type AliasLookup = (path: string, name: string) => Alias[] | undefined;

/** Finds the joins that nobody declared. Each key is indexed by the names that would refer to it, so no two tables are compared. */
export function inferJoins(tables: Table[]): InferredJoin[] {
  const wordsOf = memoize(subwordsOf);
  const sourcesWithKeys = new Set(
    tables.filter(({ table }) => table.primary_key.length > 0).map(({ path }) => sourceOf(path)),
  );
  // Beside tables with keys, a view's `id` is only a copy of one of theirs.
  const owners = tables.filter(
    ({ path, table }) => table.definition === undefined || !sourcesWithKeys.has(sourceOf(path)),
  );
  const declaresKeys = declaringSources(tables);
  const aliases = owners.flatMap((table) => keysOf(table, wordsOf)).flatMap((key) => aliasesOf(key, wordsOf));
  const byName = groupBy(aliases, ({ name }) => name);
  const inSchema = aliasLookup(byName, folderOf);
  const inSource = aliasLookup(byName, sourceOf);

  function keyFor(from: Table, column: Column): Alias | undefined {
    const allWords = wordsOf(column.name);
    const words = allWords.filter((word) => !/^\d+$/.test(word));
    const isOwnKey = isOnly(from.table.primary_key, column);
    // Words before a key's name give the column's role, as in `billing_address_id`, so they are skipped one by one.
    for (const skipped of words.keys()) {
      const name = words.slice(skipped).join('');
      const candidates = inSchema(from.path, name) ?? inSource(from.path, name);
      if (!candidates) continue;
      const key = bestOf(candidates, wordsOf);
      if (!key || (isOwnKey && (skipped > 0 || key.rank > RANK.shortenedTable))) return undefined;
      const hasRole = skipped > 0 || words.length < allWords.length;
      // Beside a declared `customer_id`, a `shopify_customer_id` is another system's id.
      if (from.table.foreign_keys.some(({ target }) => target === key.owner.path)) return undefined;
      // Where keys are usually declared, a column without one needs better evidence than a part of a name.
      if (declaresKeys.has(sourceOf(from.path)) && key.rank > RANK.shortenedTable) return undefined;
      if (key.owner === from && (isOwnKey || !hasRole || key.rank === RANK.tableAlone)) return undefined;
      return typesAgree(column, key.column) || (key.rank === RANK.tableAndKey && canBeKey(column)) ? key : undefined;
    }
    // Unrelated databases share many names, so a key in another source must be the only one of that name.
    const [key, second] = byName.get(words.join('')) ?? [];
    const isSure = key?.rank === RANK.tableAndKey && !second && !isOwnKey && key.name.endsWith('id');
    return isSure && typesAgree(column, key.column) ? key : undefined;
  }

  const guessed = tables.flatMap((from) => {
    const declared = new Set(from.table.foreign_keys.flatMap(({ columns }) => columns));
    return from.table.columns.flatMap((column): InferredJoin | [] => {
      const key = declared.has(column.name) ? undefined : keyFor(from, column);
      if (!key || key.column === column) return [];
      const types = typesAgree(column, key.column) ? 'and their types agree' : 'but their types differ';
      const reason = `${column.name} is named for ${key.owner.title}.${key.column.name}, ${BASES[key.basis]}, ${types}`;
      return {
        source: from.path,
        columns: [column.name],
        target: key.owner.path,
        target_columns: [key.column.name],
        reason,
      };
    });
  });
  return [...guessed, ...shortcuts(tables)];
}

/** The sources in which a good share of the tables declare a foreign key. */
function declaringSources(tables: Table[]): Set<string> {
  const bySource = groupBy(
    tables.filter(({ table }) => table.definition === undefined),
    ({ path }) => sourceOf(path),
  );
  const declares = (own: Table[]): boolean =>
    own.filter(({ table }) => table.foreign_keys.length > 0).length >= DECLARING_SHARE * own.length;
  return new Set([...bySource].filter(([, own]) => declares(own)).map(([source]) => source));
}

/** If a key points at a column that is itself a foreign key, a query can skip the table in between. */
function shortcuts(tables: Table[]): InferredJoin[] {
  const byPath = new Map(tables.map((table) => [table.path, table]));
  return tables.flatMap(({ path, table: { foreign_keys } }) => {
    const joins = new Map<string, InferredJoin>();
    for (const key of foreign_keys) {
      const between = byPath.get(key.target);
      for (const { columns, target, target_columns } of between?.table.foreign_keys ?? []) {
        const own = columns.map((column) => key.columns[key.target_columns.indexOf(column)]);
        const isDeclared = target === path || foreign_keys.some((other) => other.target === target);
        if (isDeclared || !own.every((column) => column !== undefined)) continue;
        const reason = `Declared keys lead there through ${between?.title}`;
        joins.set([target, ...own].join(), { source: path, columns: own, target, target_columns, reason });
      }
    }
    return [...joins.values()];
  });
}

/** Looks a name up among the tables that have the same scope, such as the same schema. */
function aliasLookup(byName: Map<string, Alias[]>, scopeOf: (path: string) => string): AliasLookup {
  const byScope = memoize((aliases: Alias[]) => groupBy(aliases, ({ owner }) => scopeOf(owner.path)));
  return (path, name) => {
    const aliases = byName.get(name);
    return aliases && byScope(aliases).get(scopeOf(path));
  };
}

/** The key with the best rank, and then the one whose table's name has the fewest words. A tie between tables gives none. */
function bestOf(candidates: Alias[], wordsOf: Words): Alias | undefined {
  if (candidates.length > MAX_CANDIDATES) return undefined;
  const compare = (a: Alias, b: Alias): number =>
    a.rank - b.rank || wordsOf(a.owner.title).length - wordsOf(b.owner.title).length;
  const [best, ...others] = candidates.toSorted(compare);
  return best && others.every((other) => other.owner === best.owner || compare(best, other) < 0) ? best : undefined;
}

function isOnly(names: string[], column: Column): boolean {
  return names.length === 1 && names[0] === column.name;
}

function keysOf(owner: Table, wordsOf: Words): Key[] {
  const { columns, primary_key, indexes } = owner.table;
  const words = wordsOf(owner.title);
  const ownNames = singulars(words.join(''));
  const lastWord = words.length > 1 ? singulars(words.at(-1) ?? '') : [];
  // A warehouse declares no keys, but names them after their tables: `building_key` in `buildings` or `dim_building`.
  const namedAfter = (names: string[]): Column | undefined =>
    columns.find((column) => {
      const name = wordsOf(column.name).join('');
      return KEY_WORD.test(name) && names.includes(name.replace(KEY_WORD, ''));
    });
  const namedKey = namedAfter(ownNames) ?? namedAfter(lastWord);
  const conventional = ['id', ...ownNames.map((name) => `${name}id`)];
  return columns.filter(canBeKey).flatMap((column): Key | [] => {
    const name = wordsOf(column.name).join('');
    if (isOnly(primary_key, column)) return { owner, column, basis: 'primary' };
    if (KEY_WORD.test(name) && indexes.some((index) => index.unique && !index.where && isOnly(index.columns, column)))
      return { owner, column, basis: 'unique' };
    return primary_key.length === 0 && (conventional.includes(name) || column === namedKey)
      ? { owner, column, basis: 'name' }
      : [];
  });
}

/** The names by which a column of another table might refer to this key. */
function aliasesOf(key: Key, wordsOf: Words): Alias[] {
  const tableWords = wordsOf(key.owner.title);
  // For `order_status`: the spellings of `orderstatus`, and then those of `status`.
  const [tableNames = [], ...tableSuffixes] = tableWords.map((_, at) => singulars(tableWords.slice(at).join('')));
  const columnWords = wordsOf(key.column.name);
  const column = columnWords.join('');
  const subject = column.replace(KEY_WORD, '');
  const keyWord = column.slice(subject.length) || 'id';
  // A key such as `term_code` that is only guessed is no ground for a second guess, so only its own name refers to it.
  if (key.basis === 'name' && keyWord !== 'id')
    return [{ ...key, name: column, rank: tableNames.includes(subject) ? RANK.tableAndKey : RANK.partOrKeyAlone }];
  const isMainKey = key.basis !== 'unique';
  const endings = isMainKey ? [column, 'id', keyWord] : [column];
  const withEndings = (names: string[]): string[] => names.flatMap((name) => endings.map((ending) => name + ending));
  // Any table may have a generic name such as `id` or `name`.
  const isGeneric = subject === '' || subject === 'row' || (subject === column && columnWords.length === 1);

  const ranks = new Map<string, number>();
  const add = (rank: number, names: string[]): void => {
    for (const name of names) if (!ranks.has(name)) ranks.set(name, rank);
  };
  add(RANK.tableAndKey, withEndings(tableNames));
  if (tableNames.some((name) => column.startsWith(name))) add(RANK.tableAndKey, [column]);
  if (!isGeneric && isShortFor(subject, tableWords.join(''))) add(RANK.shortenedTable, [column]);
  if (isMainKey) add(RANK.partOrKeyAlone, withEndings(tableSuffixes.flat()));
  if (!isGeneric) add(RANK.partOrKeyAlone, [column]);
  // If the table's name is a plural, only its singular counts.
  if (isMainKey) add(RANK.tableAlone, tableNames.length === 1 ? tableNames : tableNames.slice(1));
  return Array.from(ranks, ([name, rank]) => ({ ...key, name, rank }));
}

/** The name itself, followed by the words of which it may be the plural. */
function singulars(name: string): string[] {
  const stems = [name.replace(/s$/, ''), name.replace(/es$/, ''), name.replace(/ies$/, 'y')];
  return [...new Set([name, ...stems.filter((stem) => stem.length > 1)])].filter(Boolean);
}

function canBeKey({ type }: Column): boolean {
  return !/bool|date|time|interval|json|blob|bytea|array|object$|point|\[\]/i.test(type);
}

/** Types agree if both are numbers, both are UUIDs or object ids, or both are neither. A column without a type agrees with any. */
function typesAgree(a: Column, b: Column): boolean {
  const categoryOf = ({ type }: Column): number =>
    [/int|num|dec|serial|long|real|float|double/i, /uuid|objectid/i].findIndex((category) => category.test(type));
  return canBeKey(a) && (categoryOf(a) === categoryOf(b) || !a.type || !b.type);
}
