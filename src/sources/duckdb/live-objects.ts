import type { DuckDBConnection } from '@duckdb/node-api';
import { parseRead } from '../../adapters/duckdb/guard.js';
import { readTables } from '../../adapters/duckdb/tables.js';
import { expressionIn } from '../../adapters/duckdb/values.js';
import type { LiveObject } from '../../model/database.js';
import { type Reads, tableNames } from '../../model/reads.js';
import { keywordOf, standardTokens } from '../../sql/tokens.js';

const MACROS = `SELECT DISTINCT schema_name, function_name FROM duckdb_functions()
  WHERE NOT internal AND list_contains($1::JSON::VARCHAR[], lower(function_name))`;

/** Looks up the tables, views and macros that a statement names. */
export async function liveObjects(reads: Reads, connection: DuckDBConnection): Promise<LiveObject[]> {
  const objects: LiveObject[] = [];
  for (const { schema, name, columns, definition } of await readTables(connection, tableNames(reads))) {
    const isView = definition !== undefined;
    const viewReads = isView ? await readsOfView(connection, schema, definition) : undefined;
    objects.push({
      names: [schema, name],
      columns: columns.map((column) => column.name),
      expressions: Object.fromEntries(columns.map((column) => [column.name, expressionIn(column.default) ?? ''])),
      needsSchema: schema !== 'main',
      reads: viewReads,
      isOpaque: isView && !viewReads,
    });
  }
  const macros = await connection.runAndReadAll(MACROS, [JSON.stringify(reads.functions)]);
  for (const names of macros.getRows()) objects.push({ names: names.map(String), isOpaque: true, isRoutine: true });
  return objects;
}

/** Returns nothing if the guard would refuse the view's query. */
async function readsOfView(
  connection: DuckDBConnection,
  schema: string,
  definition: string,
): Promise<Reads | undefined> {
  const asKeyword = standardTokens(definition).find((token) => keywordOf(token) === 'AS');
  const query = definition.slice((asKeyword?.offset ?? 0) + 'AS'.length);
  const reads = await parseRead(connection, query).catch(() => undefined);
  if (!reads) return undefined;
  // In a view, a bare name may also mean a table of the view's own schema.
  const bare = reads.tables.filter((table) => table.name.length === 1);
  reads.tables.push(...bare.map((table) => ({ ...table, name: [schema.toLowerCase(), ...table.name] })));
  return reads;
}
