// Columns that are named for a role and not for a table, such as `manager_id`, `created_by` or `parent_id`.
import type { Column } from '../entry.js';
import { isOtherSystem, isPrimaryKey, KEY_WORD, typesAgree, type Words } from './columns.js';
import type { Candidate, Table } from './inferred-join.js';
import { type KeyIndex, MAX_KEYS_OF_A_NAME } from './key-index.js';
import { type Alias, type Key, RANK } from './keys.js';

const HIERARCHY = /^(?:parent|child|root|master|main|prev|previous|next|original|related|manager|supervisor)$/;
const STAFF = ['employee', 'staff', 'user'];
const ANYONE = ['user', 'person', 'people', 'member', 'employee', 'staff'];

/** Those who work on a record in an application. `owner` or `sender` could also be a company or an account. */
const CONTRIBUTOR =
  /(?:\b(?:author|creator|updater|editor|assignee|approver|reviewer|moderator|uploader|submitter)|ed ?by)$/;

/** Each matches the end of a name without its `id`, and lists the tables in which such people are kept. */
const ROLES: [ending: RegExp, tables: string[]][] = [
  [/\b(?:manager|mgr|supervisor|boss|reports ?to|rep|representative|agent|clerk|cashier|sales ?person)$/, STAFF],
  [/\b(?:owner|assigned ?to|reporter|requester|sender|recipient|receiver)$/, ANYONE],
  [CONTRIBUTOR, ANYONE],
];

/** Whether a word relates a row to another of the same table. */
export function isHierarchyWord(word: string): boolean {
  return HIERARCHY.test(word);
}

export function joinsByRole(from: Table, column: Column, keys: KeyIndex<Alias>, wordsOf: Words): Candidate[] {
  const words = wordsOf(column.name);
  if (isPrimaryKey(from, column) || words.some(isOtherSystem)) return [];
  const role = words.join(' ').replace(KEY_WORD, '').trim();
  const holders = holdersOf(role, from, keys);
  // `creator_id` needs no rows to prove it if there is only one table of people.
  const isPlain = words.at(-1) === 'id' && holders.length === 1 && CONTRIBUTOR.test(role);
  return holders
    .filter((key) => typesAgree(column, key.column))
    .map(({ owner, column: key }) => ({
      source: from.path,
      columns: [column.name],
      target: owner.path,
      target_columns: [key.name],
      reason: `${column.name} names a role that a row of ${owner.title} could have`,
      strength: isPlain ? 'likely' : 'possible',
    }));
}

function holdersOf(role: string, from: Table, keys: KeyIndex<Alias>): Pick<Key, 'owner' | 'column'>[] {
  if (role === 'parent')
    return from.table.columns.filter((column) => isPrimaryKey(from, column)).map((column) => ({ owner: from, column }));
  const [, tables = []] = ROLES.find(([ending]) => ending.test(role)) ?? [];
  const named = tables
    .flatMap((table) => keys.near(from.path, `${table}id`))
    .filter(({ rank }) => rank === RANK.tableAndKey);
  // The table of users often has a prefix, as `auth_user` has.
  const holders = named.length > 0 || tables.length === 0 ? named : keys.near(from.path, 'userid');
  // An employee's manager is another employee, even if there are users too.
  const own = tables === STAFF ? holders.filter(({ owner }) => owner === from) : [];
  if (own.length > 0) return own;
  return holders.length > MAX_KEYS_OF_A_NAME ? [] : holders;
}
