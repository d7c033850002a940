import type { Column } from '../../model/entry.js';
import { SAMPLE_ROWS } from '../../model/profile.js';
import type { SqlDialect } from '../../sql/dialect.js';
import { quoteNames } from '../../sql/quoting.js';

/**
 * The query for a sample. `asText` gives the expression for the start of a column's text. For bulky types such as bytes
 * and JSON, the query reads only whether the value is null. `clause` follows the table's name.
 */
export function sampleQuery(
  dialect: SqlDialect,
  table: string[],
  columns: Column[],
  asText: (quoted: string) => string,
  { rows = SAMPLE_ROWS, clause = '' }: { rows?: number; clause?: string } = {},
): string {
  const quote = dialect.identifierQuote;
  const cells = columns.map(({ name, type }, at) => {
    const quoted = quoteNames([name], quote);
    const isBulky = /blob|binary|bytea|json|xml|geo|vector/i.test(type);
    return `${isBulky ? `CASE WHEN ${quoted} IS NOT NULL THEN 0 END` : asText(quoted)} AS c${at}`;
  });
  return dialect.limitRows(`SELECT ${cells.join(', ')} FROM ${quoteNames(table, quote)} ${clause}`.trim(), rows);
}

/** The clause that reads a table backward along its primary key. */
export function lastRowsFirst(dialect: SqlDialect, table: string[], primaryKey: string[]): string {
  // With the table's name, a column called `c0` is not taken for an alias.
  const columns = primaryKey.map((column) => quoteNames([...table, column], dialect.identifierQuote));
  return `ORDER BY ${columns.map((column) => `${column} DESC`).join(', ')}`;
}
