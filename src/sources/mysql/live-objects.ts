import type { LiveObject } from '../../model/database.js';
import { type Reads, tableNames } from '../../model/reads.js';
import { groupBy } from '../../support/records.js';
import { type RelationName, relationKey } from '../shared/relational.js';
import type { Query } from './connection.js';
import { readsOfView } from './guard.js';
import { literal } from './values.js';

export async function liveObjects(reads: Reads, query: Query): Promise<LiveObject[]> {
  const among = (column: string, names: string[]): string =>
    `LOWER(CONVERT(${column} USING utf8mb4)) IN (${['', ...names].map(literal)})`;
  const tables = await query<RelationName & { type: string; engine: string | null; isHere: number }>(
    `SELECT table_schema AS \`schema\`, table_name AS name, table_type AS type, engine AS engine, table_schema <=> DATABASE() AS isHere FROM information_schema.tables
     WHERE ${among('table_name', tableNames(reads))}`,
  );
  const routines = await query<RelationName>(
    `SELECT routine_schema AS \`schema\`, routine_name AS name FROM information_schema.routines
     WHERE routine_type = 'FUNCTION' AND routine_schema <> 'sys' AND ${among('routine_name', reads.functions)}`,
  );
  // With both names given, the server opens only these tables.
  const about = <Row>(view: string, column: string, of: RelationName[]): Promise<(RelationName & Row)[]> | [] =>
    of.length === 0
      ? []
      : query(
          of
            .map(
              ({ schema, name }) => `SELECT table_schema AS \`schema\`, table_name AS name, ${column}
        FROM information_schema.${view} WHERE table_schema = ${literal(schema)} AND table_name = ${literal(name)}`,
            )
            .join(' UNION ALL '),
        );
  const columns = groupBy(
    await about<{ text: string; expression: string | null }>(
      'columns',
      'column_name AS text, CAST(generation_expression AS CHAR) AS expression',
      tables,
    ),
    relationKey,
  );
  const views = groupBy(
    await about<{ text: string }>(
      'views',
      'view_definition AS text',
      tables.filter(({ type }) => type === 'VIEW'),
    ),
    relationKey,
  );
  return [
    ...tables.map((table): LiveObject => {
      // It is empty for a login without SHOW VIEW.
      const definition = views.get(relationKey(table))?.[0]?.text;
      const own = columns.get(relationKey(table)) ?? [];
      return {
        names: [table.schema, table.name],
        columns: own.map(({ text }) => text),
        expressions: Object.fromEntries(
          own.flatMap(({ text, expression }) => (expression ? [[text, expression]] : [])),
        ),
        needsSchema: Number(table.isHere) === 0,
        isSystem: table.schema === 'information_schema',
        reads: definition ? readsOfView(definition) : undefined,
        isOpaque: table.type === 'VIEW' ? !definition : /^MRG/i.test(table.engine ?? ''),
      };
    }),
    ...routines.map(({ schema, name }) => ({ names: [schema, name], isOpaque: true, isRoutine: true })),
  ];
}
