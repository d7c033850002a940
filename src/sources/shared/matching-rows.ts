import type { Column } from '../../model/entry.js';
import { isNumber } from '../../model/joins/columns.js';
import type { SqlDialect } from '../../sql/dialect.js';
import { quoteNames } from '../../sql/quoting.js';

/** The WHERE clause for the rows that have one of these lists of values in these columns. */
export function whereMatching(
  { identifierQuote }: SqlDialect,
  table: string[],
  columns: Column[],
  rows: string[][],
): string {
  // With the table's name, a column called `c0` is not taken for an alias.
  const names = columns.map(({ name }) => quoteNames([...table.slice(-1), name], identifierQuote));
  const literals = rows.map((row) => columns.map((column, at) => literalOf(column, row[at] ?? '')));
  if (names.length === 1) return `WHERE ${names[0]} IN (${literals.join(', ')})`;
  const conditions = literals.map((row) => row.map((literal, at) => `${names[at]} = ${literal}`).join(' AND '));
  return `WHERE (${conditions.join(') OR (')})`;
}

/** A literal has its column's type, since an engine that must convert the column can't use its index. */
function literalOf(column: Column, value: string): string {
  if (isNumber(column) && /^-?\d+$/.test(value)) return value;
  // What a backslash means depends on the server's settings, so nothing is escaped.
  if (/['\\\0]/.test(value)) throw new Error('This value has no literal that every engine reads alike.');
  return `'${value}'`;
}
