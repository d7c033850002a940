import type { DuckDBConnection } from '@duckdb/node-api';

const NAMED = `
  SELECT schema_name AS schema, table_name AS name, list(column_name ORDER BY column_index) AS columns,
    list(column_default ORDER BY column_index) AS defaults, any_value(v.sql) AS definition
  FROM duckdb_columns() c LEFT JOIN (SELECT view_oid, sql FROM duckdb_views()) v ON view_oid = table_oid
  WHERE NOT internal AND list_contains($1::JSON::VARCHAR[], lower(table_name)) GROUP BY ALL`;

interface NamedRow {
  schema: string;
  name: string;
  columns: string[];
  defaults: (string | null)[];
  definition: string | null;
}

/** The tables and views that have one of these names, given in lower case. */
export async function tablesNamed(connection: DuckDBConnection, names: string[]): Promise<NamedRow[]> {
  return (await connection.runAndReadAll(NAMED, [JSON.stringify(names)])).getRowObjectsJson() as unknown as NamedRow[];
}
