import { withFile } from '../../adapters/duckdb/connection.js';
import { DUCKDB } from '../../adapters/duckdb/dialect.js';
import { expressionIn } from '../../adapters/duckdb/values.js';
import type { Column } from '../../model/entry.js';
import { SAMPLE_CHARS } from '../../model/profile.js';
import { hashOf } from '../../support/hash.js';
import { fileVersion } from '../shared/file-version.js';
import {
  type Engine,
  labelsIn,
  type Relation,
  type RelationListing,
  type RelationName,
  relationKey,
} from '../shared/relational.js';
import { sampleQuery } from '../shared/sample-query.js';

const OURS = 'database_name = current_database()';

const RELATIONS = `
  WITH relations AS (
    SELECT table_oid, schema_name, table_name, 'table' AS type, comment, NULL AS sql, estimated_size FROM duckdb_tables() WHERE ${OURS}
    UNION ALL SELECT view_oid, schema_name, view_name, 'view', comment, sql, NULL FROM duckdb_views() WHERE ${OURS} AND NOT internal
  ), columns AS (
    SELECT table_oid, list({'name': column_name, 'type': data_type, 'nullable': is_nullable, 'default': column_default,
      'description': comment} ORDER BY column_index) AS columns
    FROM duckdb_columns() WHERE ${OURS} GROUP BY ALL
  ), keys AS (
    SELECT table_oid,
      any_value(constraint_column_names) FILTER (constraint_type = 'PRIMARY KEY') AS primary_key,
      list({'columns': constraint_column_names, 'target': {'schema': schema_name, 'name': referenced_table},
        'target_columns': referenced_column_names} ORDER BY constraint_name) FILTER (constraint_type = 'FOREIGN KEY') AS foreign_keys,
      list({'name': constraint_name, 'columns': constraint_column_names, 'unique': true} ORDER BY constraint_name)
        FILTER (constraint_type = 'UNIQUE') AS uniques
    FROM duckdb_constraints() WHERE ${OURS} GROUP BY table_oid
  ), indexes AS (
    SELECT table_oid, list({'name': index_name, 'columns': expressions::VARCHAR[], 'unique': is_unique} ORDER BY index_name) AS indexes
    FROM duckdb_indexes() WHERE ${OURS} GROUP BY ALL
  )
  SELECT schema_name AS schema, table_name AS name, type, comment AS description, coalesce(columns, []) AS columns,
    coalesce(primary_key, []) AS primary_key, coalesce(foreign_keys, []) AS foreign_keys,
    list_concat(coalesce(uniques, []), coalesce(indexes, [])) AS indexes, sql AS definition, estimated_size::DOUBLE AS rows
  FROM relations LEFT JOIN columns USING (table_oid) LEFT JOIN keys USING (table_oid) LEFT JOIN indexes USING (table_oid)
  ORDER BY schema_name, table_name`;

/** DuckDB loads its whole catalog on opening, so a description costs no more than a version, and serves as one. */
export class DuckdbEngine implements Engine {
  readonly name = 'duckdb';

  constructor(private readonly file: string) {}

  async list(): Promise<RelationListing> {
    const dataVersion = fileVersion(this.file, `${this.file}.wal`);
    const relations = (await this.relations()).map(({ rows, ...relation }) => ({
      schema: relation.schema,
      name: relation.name,
      hasSample: relation.type === 'table',
      version: hashOf(JSON.stringify(relation)),
      rows,
      dataVersion,
    }));
    return { relations };
  }

  async describe(wanted: RelationName[]): Promise<Relation[]> {
    const keys = new Set(wanted.map(relationKey));
    return (await this.relations())
      .filter((relation) => keys.has(relationKey(relation)))
      .map(({ rows: _, ...relation }) => ({
        ...relation,
        columns: relation.columns.map((column) => ({
          ...column,
          labels: labelsIn(column.type),
          expression: expressionIn(column.default),
        })),
      }));
  }

  async sample({ schema, name }: RelationName, columns: Column[]): Promise<unknown[][]> {
    const query = sampleQuery(DUCKDB, [schema, name], columns, (column) => `left(${column}::VARCHAR, ${SAMPLE_CHARS})`);
    return (await this.query(query)).map(Object.values);
  }

  private async relations(): Promise<(Relation & { rows?: number })[]> {
    return JSON.parse(JSON.stringify(await this.query(RELATIONS), (_, value) => value ?? undefined));
  }

  private query(sql: string): Promise<object[]> {
    return withFile(this.file, async (connection) => (await connection.runAndReadAll(sql)).getRowObjectsJson());
  }
}
