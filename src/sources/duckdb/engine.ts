import { withFile } from '../../adapters/duckdb/connection.js';
import { DUCKDB } from '../../adapters/duckdb/dialect.js';
import { readTables, type TableRow } from '../../adapters/duckdb/tables.js';
import { expressionIn } from '../../adapters/duckdb/values.js';
import type { Column } from '../../model/entry.js';
import { SAMPLE_CHARS, SAMPLE_ROWS, type Sample, type SampleOptions, sampleOf } from '../../model/profile.js';
import { hashOf } from '../../support/hash.js';
import { withChecks } from '../shared/checks.js';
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

const SIZE_OF_TABLE = `SELECT estimated_size FROM duckdb_tables() t
  WHERE database_name = current_database() AND schema_name = $1 AND table_name = $2
    AND NOT EXISTS (FROM duckdb_columns() c WHERE c.table_oid = t.table_oid AND lower(column_name) = 'rowid')`;

/** DuckDB loads its whole catalog on opening, so a full description is cheap. A table's version is the hash of one. */
export class DuckdbEngine implements Engine {
  readonly name = 'duckdb';

  constructor(private readonly file: string) {}

  async list(): Promise<RelationListing> {
    const dataVersion = fileVersion(this.file, `${this.file}.wal`);
    const tables = await withFile(this.file, readTables);
    const relations = tables.map(({ rows, ...table }) => ({
      names: [table.schema, table.name],
      hasSample: table.type === 'table',
      version: hashOf(JSON.stringify(table)),
      rows,
      dataVersion,
    }));
    return { relations, canWrite: false };
  }

  async describe(relations: RelationName[]): Promise<Relation[]> {
    const wanted = new Set(relations.map(relationKey));
    const tables = await withFile(this.file, readTables);
    return tables.filter(({ schema, name }) => wanted.has(relationKey([schema, name]))).map(toRelation);
  }

  sample(relation: RelationName, columns: Column[], options?: SampleOptions): Promise<unknown[][]> {
    const query = sampleQuery(DUCKDB, relation, columns, asText, options);
    return withFile(this.file, async (connection) => (await connection.runAndReadAll(query)).getRowsJson());
  }

  /** A condition on `rowid` skips the row groups before it. A column of that name would hide it. */
  laterValues(relation: RelationName, columns: Column[]): Promise<Sample | undefined> {
    return withFile(this.file, async (connection) => {
      const [size] = (await connection.runAndReadAll(SIZE_OF_TABLE, relation)).getRowsJson();
      if (!size) return undefined;
      const clause = `WHERE rowid >= ${Number(size[0]) - SAMPLE_ROWS}`;
      const query = sampleQuery(DUCKDB, relation, columns, asText, { clause });
      return sampleOf(columns, (await connection.runAndReadAll(query)).getRowsJson());
    });
  }
}

function asText(column: string): string {
  return `left(${column}::VARCHAR, ${SAMPLE_CHARS})`;
}

function toRelation({ schema, name, foreign_keys, checks = [], rows: _, ...table }: TableRow): Relation {
  const columns = table.columns.map((column) => ({
    ...column,
    labels: labelsIn(column.type),
    expression: expressionIn(column.default),
  }));
  return {
    names: [schema, name],
    ...table,
    columns: withChecks(
      columns,
      checks.map((condition) => ({ tokens: DUCKDB.tokenize(condition) })),
    ),
    foreign_keys: foreign_keys.map((key) => ({ ...key, target: [key.target.schema, key.target.name] })),
  };
}
