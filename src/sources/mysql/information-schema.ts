// Reads tables, columns and keys from `information_schema`, both for the catalog and for the look-up behind `deny`.
import { groupBy } from '../../support/records.js';
import { type RelationName, relationKey } from '../shared/relational.js';
import type { Query } from './connection.js';
import { literal } from './values.js';

/** The columns that are read from each view, under Pinax's names. A table's version is a checksum of the same columns. */
export const VIEWS = {
  TABLES: { type: 'table_type', comment: 'table_comment' },
  VIEWS: { definition: 'view_definition' },
  COLUMNS: {
    position: 'ordinal_position',
    column: 'column_name',
    type: 'column_type',
    nullable: 'is_nullable',
    default: 'column_default',
    extra: 'extra',
    expression: 'generation_expression',
    comment: 'column_comment',
    privileges: 'privileges',
  },
  STATISTICS: { index: 'index_name', position: 'seq_in_index', column: 'column_name', nonUnique: 'non_unique' },
  KEY_COLUMN_USAGE: {
    key: 'constraint_name',
    position: 'ordinal_position',
    column: 'column_name',
    targetSchema: 'referenced_table_schema',
    target: 'referenced_table_name',
    targetColumn: 'referenced_column_name',
  },
};
type View = keyof typeof VIEWS;
export type Row<Name extends View> = Record<'schema' | 'name', string> &
  Record<keyof (typeof VIEWS)[Name], string | null>;

/** Reads the rows that meet any of the conditions. Returns them by `relationKey`, in the order of their positions. */
export async function readView<Name extends View>(
  query: Query,
  view: Name,
  conditions: string[],
): Promise<Map<string, Row<Name>[]>> {
  if (conditions.length === 0) return new Map();
  const columns = Object.entries(VIEWS[view]).map(([name, column]) => `CAST(${column} AS CHAR) AS \`${name}\``);
  const select = `SELECT table_schema AS \`schema\`, table_name AS name, ${columns} FROM information_schema.${view}`;
  const rows = await query<Row<Name> & { position?: string }>(
    conditions.map((condition) => `${select} WHERE ${condition}`).join(' UNION ALL '),
  );
  rows.sort((a, b) => Number(a.position ?? 0) - Number(b.position ?? 0));
  return groupBy(rows, ({ schema, name }) => relationKey([schema, name]));
}

/** The condition for one table. With both names given, the server opens no other table. */
export function tableCondition([schema = '', name = '']: RelationName): string {
  return `table_schema = ${literal(schema)} AND table_name = ${literal(name)}`;
}

/** One condition for a batch of tables. It also matches a table of the same name in another of their schemas. */
export function batchCondition(relations: RelationName[]): string {
  const distinct = (part: number): string => [...new Set(relations.map((names) => literal(names[part] ?? '')))].join();
  return `table_schema IN (${distinct(0)}) AND table_name IN (${distinct(1)})`;
}
