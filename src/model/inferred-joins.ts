import { groupBy, memoize } from '../support/records.js';
import type { Column, ForeignKey, TableShape } from './entry.js';
import { folderOf, sourceOf } from './paths.js';
import { isShortFor, piecesOf } from './terms/terms.js';

export const INFERRED_JOIN = 'inferred_join';

/** A foreign key that nobody declared. */
export interface InferredJoin extends ForeignKey {
  source: string;
  reason: string;
}

/** Words that make a name a key's, and say nothing of whose. */
const KEY_WORD = /(?:uuid|guid|id|key|code|number|num|no|nr)$/;
/** A name that fits more keys than this says too little. It also bounds the work for each column. */
const MAX_RIVALS = 12;

export interface Table {
  path: string;
  title: string;
  table: Pick<TableShape, 'columns' | 'primary_key' | 'foreign_keys' | 'indexes'>;
}

/** How surely a name stands for a key. The lower wins. */
const CLAIM = {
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

interface Alias extends Key {
  name: string;
  claim: number;
}

type Words = (name: string) => string[];
type Directory = (path: string, name: string) => Alias[] | undefined;

/** Finds the joins that nobody declared. Each key is filed under the names that would refer to it, so no two tables are compared. */
export function inferJoins(tables: Table[]): InferredJoin[] {
  const wordsOf = memoize(piecesOf);
  const aliases = tables.flatMap((table) => keysOf(table, wordsOf)).flatMap((key) => aliasesOf(key, wordsOf));
  const directory = (place: (path: string) => string): Directory => {
    const filed = groupBy(aliases, ({ name }) => name);
    const byPlace = memoize((alike: Alias[]) => groupBy(alike, ({ owner }) => place(owner.path)));
    return (path, name) => (filed.has(name) ? byPlace(filed.get(name) ?? []).get(place(path)) : undefined);
  };
  const [inSchema, inSource, anywhere] = [directory(folderOf), directory(sourceOf), directory(() => '')];

  function keyFor(from: Table, column: Column): Alias | undefined {
    const all = wordsOf(column.name);
    const words = all.filter((word) => !/^\d+$/.test(word));
    const isOwnKey = isOnly(from.table.primary_key, column);
    // The words before a key's name tell its role, as in `billing_address_id`.
    for (const skipped of words.keys()) {
      const name = words.slice(skipped).join('');
      const rivals = inSchema(from.path, name) ?? inSource(from.path, name);
      if (!rivals) continue;
      const key = surest(rivals, wordsOf);
      if (!key || (isOwnKey && (skipped > 0 || key.claim > CLAIM.shortenedTable))) return undefined;
      const hasRole = skipped > 0 || words.length < all.length;
      // Without a role, it would be a second key for the same thing.
      if (!hasRole && from.table.foreign_keys.some(({ target }) => target === key.owner.path)) return undefined;
      if (key.owner === from && (isOwnKey || !hasRole || key.claim === CLAIM.tableAlone)) return undefined;
      return typesAgree(column, key.column) || (key.claim === CLAIM.tableAndKey && canBeKey(column)) ? key : undefined;
    }
    // Unrelated databases share many names, so another source must have the only table of that name.
    const [key, rival] = anywhere(from.path, words.join('')) ?? [];
    const isSure = key?.claim === CLAIM.tableAndKey && !rival && !isOwnKey && key.name.endsWith('id');
    return isSure && typesAgree(column, key.column) ? key : undefined;
  }

  return tables.flatMap((from) => {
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
}

/** Of equal claims, that of the table with the plainest name. A tie gives none. */
function surest(rivals: Alias[], wordsOf: Words): Alias | undefined {
  if (rivals.length > MAX_RIVALS) return undefined;
  const compare = (a: Alias, b: Alias): number =>
    a.claim - b.claim || wordsOf(a.owner.title).length - wordsOf(b.owner.title).length;
  const [best, ...others] = rivals.toSorted(compare);
  return best && others.every((other) => other.owner === best.owner || compare(best, other) < 0) ? best : undefined;
}

function isOnly(names: string[], column: Column): boolean {
  return names.length === 1 && names[0] === column.name;
}

function keysOf(owner: Table, wordsOf: Words): Key[] {
  const { columns, primary_key, indexes } = owner.table;
  const usual = ['id', ...singulars(wordsOf(owner.title).join('')).map((name) => `${name}id`)];
  return columns.filter(canBeKey).flatMap((column): Key | [] => {
    const name = wordsOf(column.name).join('');
    if (isOnly(primary_key, column)) return { owner, column, basis: 'primary' };
    if (KEY_WORD.test(name) && indexes.some((index) => index.unique && !index.where && isOnly(index.columns, column)))
      return { owner, column, basis: 'unique' };
    return primary_key.length === 0 && usual.includes(name) ? { owner, column, basis: 'name' } : [];
  });
}

function aliasesOf(key: Key, wordsOf: Words): Alias[] {
  const table = wordsOf(key.owner.title);
  const [whole = [], ...parts] = table.map((_, at) => singulars(table.slice(at).join('')));
  const words = wordsOf(key.column.name);
  const column = words.join('');
  const subject = column.replace(KEY_WORD, '');
  const isMain = key.basis !== 'unique';
  const endings = [column, ...(isMain ? ['id', column.slice(subject.length) || 'id'] : [])];
  const withKey = (names: string[]): string[] => names.flatMap((name) => endings.map((ending) => name + ending));
  // Such as `id` or `name`, which any table may have.
  const isGeneric = subject === '' || (subject === column && words.length === 1);
  const claims = [
    [...withKey(whole), ...(whole.some((name) => column.startsWith(name)) ? [column] : [])],
    !isGeneric && isShortFor(subject, table.join('')) ? [column] : [],
    [...(isMain ? withKey(parts.flat()) : []), ...(isGeneric ? [] : [column])],
    isMain ? whole.filter((name) => whole.length === 1 || name !== whole[0]) : [],
  ];
  return [...new Set(claims.flat())].map((name) => ({
    ...key,
    name,
    claim: claims.findIndex((names) => names.includes(name)),
  }));
}

/** The name itself, and what it may be the plural of. */
function singulars(name: string): string[] {
  const stems = [name.replace(/s$/, ''), name.replace(/es$/, ''), name.replace(/ies$/, 'y')];
  return [...new Set([name, ...stems.filter((stem) => stem.length > 1)])].filter(Boolean);
}

function canBeKey({ type }: Column): boolean {
  return !/bool|date|time|interval|json|blob|bytea|array|object$|point|\[\]/i.test(type);
}

/** What is neither a number nor an id of its own kind is text. A column without a type holds anything. */
function typesAgree(a: Column, b: Column): boolean {
  const familyOf = ({ type }: Column): number =>
    [/int|num|dec|serial|long|real|float|double/i, /uuid|objectid/i].findIndex((family) => family.test(type));
  return canBeKey(a) && (familyOf(a) === familyOf(b) || !a.type || !b.type);
}
