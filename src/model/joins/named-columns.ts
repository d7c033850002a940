// The main rule: a column that is named after a key points at it.
import type { Column } from '../entry.js';
import { canBeKey, isOtherSystem, isPrimaryKey, longFormOf, typesAgree, type Words } from './columns.js';
import type { Candidate, Table } from './inferred-join.js';
import { type KeyIndex, MAX_KEYS_OF_A_NAME } from './key-index.js';
import { type Alias, RANK } from './keys.js';
import { isHierarchyWord } from './roles.js';

const BASES = { primary: 'its primary key', unique: 'which is unique', name: 'which looks like its key' };

export interface NameContext {
  keys: KeyIndex<Alias>;
  wordsOf: Words;
  /** Whether the table's source usually declares its foreign keys. */
  declaresKeys: boolean;
}

/** A column, and the words of its name that are not the key's, such as `billing` in `billing_address_id`. */
interface Use {
  from: Table;
  column: Column;
  role: string[];
}

export function joinsByName(from: Table, column: Column, context: NameContext): Candidate[] {
  const allWords = context.wordsOf(column.name);
  const numbers = allWords.filter((word) => /^\d+$/.test(word));
  const words = allWords.filter((word) => !numbers.includes(word));
  for (const skipped of words.keys()) {
    const keys = keysNamed(words.slice(skipped), from, context);
    if (keys.length === 0) continue;
    const use = { from, column, role: [...words.slice(0, skipped), ...numbers] };
    if (keys.length > MAX_KEYS_OF_A_NAME || use.role.some(isOtherSystem)) return [];
    const best = bestOf(keys, from, context.wordsOf);
    const strength = (key: Alias): Candidate['strength'] => {
      if (best.length === 1) return strengthOf(use, key, context);
      // Only rows can decide a tie. Until then, the widest of a warehouse's dimensions is the best guess.
      return key === best[0] && use.role.length === 0 && areGuessed(best, context.wordsOf) ? 'doubtful' : 'hint';
    };
    return best.filter((key) => fits(use, key)).map((key) => candidate(use, key, strength(key)));
  }
  // Unrelated databases share many names, so a key in another source must be the only one of that name.
  const [key, second] = context.keys.anywhere(words.join(''));
  const isSure = key?.rank === RANK.tableAndKey && !second && !isPrimaryKey(from, column) && key.name.endsWith('id');
  return isSure && typesAgree(column, key.column) ? [candidate({ from, column, role: [] }, key, 'likely')] : [];
}

/**
 * The keys that go by these words, or else by their long forms. In a warehouse, the tables of one system share a prefix
 * that their columns may leave out, so `building_key` in `fm_rooms` also means `fm_building_key`.
 */
function keysNamed(words: string[], from: Table, { keys, wordsOf }: NameContext): Alias[] {
  const name = words.join('');
  const [prefix = '', second] = wordsOf(from.title);
  // In `film_actor`, the first word is a table and no prefix.
  const hasPrefix =
    second && words.length > 1 && !keys.near(from.path, `${prefix}id`).some(({ rank }) => rank === RANK.tableAndKey);
  const prefixed = (hasPrefix ? keys.near(from.path, prefix + name) : []).filter(
    ({ basis, owner }) => basis === 'name' && owner !== from && wordsOf(owner.title)[0] === prefix,
  );
  if (prefixed.length > 0) return prefixed;
  const exact = keys.near(from.path, name);
  return exact.length > 0 || words.length < 2 ? exact : keys.near(from.path, words.map(longFormOf).join(''));
}

/**
 * The keys with the best rank, and then those in the tables with the shortest names, widest table first. A warehouse often
 * has the same dimension for several systems, and there the one with the table's own prefix wins.
 */
function bestOf(keys: Alias[], from: Table, wordsOf: Words): Alias[] {
  const prefix = areGuessed(keys, wordsOf) ? wordsOf(from.title)[0] : undefined;
  const hasPrefix = ({ owner }: Alias): number => Number(wordsOf(owner.title)[0] === prefix);
  const compare = (a: Alias, b: Alias): number =>
    a.rank - b.rank || hasPrefix(b) - hasPrefix(a) || wordsOf(a.owner.title).length - wordsOf(b.owner.title).length;
  const width = ({ owner }: Alias): number => owner.table.columns.length;
  const [best, ...others] = keys.toSorted((a, b) => compare(a, b) || width(b) - width(a));
  return best ? [best, ...others.filter((other) => other.owner !== best.owner && compare(best, other) === 0)] : [];
}

/** Whether these are all keys such as `department_code`, which only their tables' names make keys. */
function areGuessed(keys: Alias[], wordsOf: Words): boolean {
  return keys.every(({ basis, column }) => basis === 'name' && wordsOf(column.name).length > 1);
}

function fits({ from, column, role }: Use, key: Alias): boolean {
  const isOwnKey = isPrimaryKey(from, column);
  if (key.column === column) return false;
  if (isOwnKey && (role.some((word) => /\D/.test(word)) || key.rank > RANK.shortenedTable)) return false;
  if (key.owner === from && (isOwnKey || role.length === 0 || key.rank === RANK.tableAlone)) return false;
  // Text such as `acme_customer_id` beside a numeric key is another system's id, so only the exact name may differ in type.
  return typesAgree(column, key.column) || (key.rank === RANK.tableAndKey && role.length === 0 && canBeKey(column));
}

function strengthOf({ from, role }: Use, key: Alias, { declaresKeys, wordsOf }: NameContext): Candidate['strength'] {
  // Beside a declared `customer_id`, an `acme_customer_id` without a key is probably another system's id.
  const isBesideKey = from.table.foreign_keys.some(({ target }) => target === key.owner.path);
  if (isBesideKey && (role.length > 0 || key.rank > RANK.tableAndKey)) return 'hint';
  // Where keys are usually declared, a column without one needs better evidence than a part of a name.
  if (declaresKeys && key.rank > RANK.shortenedTable) return 'hint';
  if (key.owner === from && !role.some(isHierarchyWord)) return 'doubtful';
  // A role, a part of a table's name and a key that is only guessed are too many guesses at once.
  if (areGuessed([key], wordsOf) && role.length > 0 && key.rank > RANK.shortenedTable) return 'doubtful';
  return key.rank === RANK.tableAlone || key.isSecond ? 'doubtful' : 'likely';
}

function candidate({ from, column }: Use, key: Alias, strength: Candidate['strength']): Candidate {
  const types = typesAgree(column, key.column) ? 'and their types agree' : 'but their types differ';
  return {
    source: from.path,
    columns: [column.name],
    target: key.owner.path,
    target_columns: [key.column.name],
    reason: `${column.name} is named for ${key.owner.title}.${key.column.name}, ${BASES[key.basis]}, ${types}`,
    strength,
  };
}
