// Shortens what a context says of a column, where the long form tells an agent nothing more.
import { STOP_WORDS } from '../../model/terms/stop-words.js';
import { subwordsOf } from '../../model/terms/terms.js';
import type { RatedColumn } from './table-columns.js';

/** Standard SQL's long names, and the short ones that engines take as well. A text's greatest length does not matter to a query. */
const SHORT_TYPES: [long: RegExp, short: string][] = [
  [/^(timestamp|time)(?:\(\d\))? without time zone/i, '$1'],
  [/^(timestamp|time)(?:\(\d\))? with time zone/i, '$1tz'],
  [/^character varying/i, 'varchar'],
  [/^character\b/i, 'char'],
  [/^(n?varchar2?) ?\(\d+\)/i, '$1'],
  [/^public\./, ''],
];
/** The context shows keys itself. */
const ABOUT_A_KEY = /(?<=^|\. )(?:primary|foreign) key(?: (?:to|for) [^ ]+(?: (?:records|table))?)?(?:\. |\.?$)/gi;
const EMPTY_WORDS = new Set(['id', 'identifier', 'identification', 'unique', 'number', 'record', 'column', 'field']);

export function shortType(type: string): string {
  return SHORT_TYPES.reduce((text, [long, short]) => text.replace(long, short), type);
}

/** A column's description, unless it only says that the column is a key, or repeats its name and its table's. */
export function withoutRepetition({ name, description, isKey }: RatedColumn, table: string): string | undefined {
  const text = (isKey ? description?.replace(ABOUT_A_KEY, '') : description)?.trim();
  if (!text) return undefined;
  // Names may run their words together, as in `salesorderid`.
  const names = subwordsOf(`${table} ${name}`).join('');
  const words = subwordsOf(text).filter((word) => !STOP_WORDS.has(word));
  const isInName = (word: string): boolean => word.length > 2 && names.includes(word);
  const repeats = words.some(isInName) && words.every((word) => isInName(word) || EMPTY_WORDS.has(word));
  return repeats ? undefined : text;
}

export function isText(type: string): boolean {
  return /^(?:n?varchar2?|character varying|text|string)(?: ?\(\d+\))?$/i.test(type);
}
