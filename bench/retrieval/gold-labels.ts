// Works out what a context must have from a right answer in PostgreSQL's SQL.
import pg from 'pg';
import { POSTGRES } from '../../src/sources/postgres/dialect.js';
import { analyze } from '../../src/sql/analyze.js';
import { unquote } from '../../src/sql/tokens.js';
import { rowsAt } from '../databases.js';

const COLUMNS = `SELECT table_schema AS schema, table_name AS table, column_name AS column, data_type ~ 'char|text' AS "isText"
  FROM information_schema.columns WHERE table_schema NOT IN ('pg_catalog', 'information_schema')`;

interface Column {
  schema: string;
  table: string;
  column: string;
  isText: boolean;
}

export interface Labels {
  relevant: string[];
  columns: string[];
  /** For each string in the statement that is in the rows, the tables that hold it and how each spells it. */
  values: [table: string, spelling: string][][];
}

export async function labelsOf(sql: string, db: string, url: string): Promise<Labels> {
  const analysis = await analyze(sql, [POSTGRES]);
  if (!analysis) throw new Error(`The parser can't read this answer: ${sql}`);
  const all = await rowsAt<Column>(url, COLUMNS);
  const tables = analysis.tables.map(({ names }) => names.at(-1)?.toLowerCase());
  const used = new Set(
    analysis.columns.flatMap(({ name, holders }) =>
      holders
        .flat()
        .flatMap((at) => all.filter(({ table, column }) => table === tables[at] && column === name.toLowerCase()))
        .slice(0, 1),
    ),
  );
  const strings = new Set(POSTGRES.tokenize(sql).flatMap((token) => (token.kind === 'string' ? unquote(token) : [])));
  const texts = [...used].filter(({ isText }) => isText);
  const values: Labels['values'] = [];
  for (const pattern of strings) {
    // Dates and numbers have no spelling to learn.
    const found = /\p{L}/u.test(pattern) && texts.length > 0 ? await storedAs(pattern, texts, url) : [];
    if (found.length > 0) values.push(found.map(({ table, value }) => [`${db}.${table}`, value]));
  }
  return {
    relevant: [...new Set(tables.map((table) => `${db}.${table}`))],
    columns: [...used].map(({ table, column }) => `${db}.${table}.${column}`),
    values,
  };
}

function storedAs(pattern: string, columns: Column[], url: string): Promise<{ table: string; value: string }[]> {
  const { escapeIdentifier: name, escapeLiteral: literal } = pg;
  const selects = columns.map(
    ({ schema, table, column }) =>
      `SELECT ${literal(table)} AS table, ${name(column)}::text AS value FROM ${name(schema)}.${name(table)}
       WHERE ${name(column)} ILIKE ${literal(pattern)}`,
  );
  return rowsAt(url, selects.join(' UNION '));
}
