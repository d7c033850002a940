import type Database from 'better-sqlite3';
import type { Column } from '../../model/entry.js';
import { codeOf } from '../../model/errors.js';
import { SAMPLE_CHARS, type Sample, type SampleOptions, sampleOf } from '../../model/profile.js';
import { foldName } from '../../model/reads.js';
import { quoteNames, selectAllSql } from '../../sql/quoting.js';
import { fileVersion } from '../shared/file-version.js';
import { HeldFile } from '../shared/held-file.js';
import { whereMatching } from '../shared/matching-rows.js';
import type { Engine, Relation, RelationListing, RelationName } from '../shared/relational.js';
import { lastRowsFirst, sampleQuery } from '../shared/sample-query.js';
import { missingKeyCollation } from './collations.js';
import { Connection } from './connection.js';
import { Describer } from './describe.js';
import { SQLITE } from './dialect.js';
import { fileFault } from './file.js';
import { ddlVersion, fullName, type Schema } from './schema.js';

export class SqliteEngine implements Engine {
  readonly name = 'sqlite';
  readonly file = new HeldFile(() => new Connection(this.path));

  constructor(private readonly path: string) {}

  async list(): Promise<RelationListing> {
    const dataVersion = fileVersion(this.path, `${this.path}-wal`);
    const listing = (schema: Schema, db: Database.Database): RelationListing => ({
      relations: Array.from(schema.values(), (object) => ({
        names: fullName(object.name),
        version: ddlVersion(object, schema),
        // Asking SQLite about each table would take longer than the rest of the listing.
        hasSample: object.type === 'table' && !(/collate/i.test(object.sql) && missingKeyCollation(db, object.name)),
        dataVersion,
      })),
    });
    return this.use((connection) => connection.withSchema(listing), { isFresh: true });
  }

  async matchingRows(relation: RelationName, columns: Column[], values: string[][]): Promise<unknown[][] | undefined> {
    const query = sampleQuery(SQLITE, relation, columns, asText, {
      clause: whereMatching(SQLITE, relation, columns, values),
    });
    return this.use(({ db }) => {
      if (!compiles(db, query)) return undefined;
      // An index may have another collation than its column.
      const plan = db.prepare<[], { detail: string }>(`EXPLAIN QUERY PLAN ${query}`).all();
      return plan.some(({ detail }) => detail.startsWith('SCAN'))
        ? undefined
        : db.prepare<[], unknown[]>(query).raw().all();
    });
  }

  async describe(relations: RelationName[]): Promise<Relation[]> {
    return this.use((connection) =>
      connection.withSchema((schema, db) => {
        const describer = new Describer(db, schema);
        return relations.flatMap((names) => {
          const object = schema.get(foldName(names.at(-1) ?? ''));
          return object && object.name === names.at(-1) ? describer.describe(object) : [];
        });
      }),
    );
  }

  async sample(relation: RelationName, columns: Column[], options?: SampleOptions): Promise<unknown[][]> {
    return this.use(({ db }) => {
      try {
        return db
          .prepare<[], unknown[]>(readableSample(db, relation, columns, options))
          .raw()
          .all();
      } catch (error) {
        // A join check also asks for the keys of a table that has no sample.
        if (missingKeyCollation(db, relation.at(-1) ?? '')) return [];
        throw error;
      }
    });
  }

  async laterValues(
    relation: RelationName,
    columns: Column[],
    { primaryKey = [] }: SampleOptions,
  ): Promise<Sample | undefined> {
    return this.use(({ db }) => {
      const hasNoRowid = db.prepare('SELECT wr FROM pragma_table_list(?)').pluck().get(relation.at(-1));
      if (hasNoRowid && primaryKey.length === 0) return undefined;
      const clause = hasNoRowid ? lastRowsFirst(SQLITE, relation, primaryKey) : 'ORDER BY _rowid_ DESC';
      const query = readableSample(db, relation, columns, { clause });
      if (!compiles(db, query)) return undefined;
      // With a key of mixed directions, SQLite would sort the whole table.
      const plan = db.prepare<[], { detail: string }>(`EXPLAIN QUERY PLAN ${query}`).all();
      if (plan.some(({ detail }) => detail.includes('TEMP B-TREE'))) return undefined;
      return sampleOf(columns, db.prepare<[], unknown[]>(query).raw().all());
    });
  }

  private use<Result>(work: (connection: Connection) => Result, options?: { isFresh: boolean }): Promise<Result> {
    return this.file.use(work, options).catch((error) => Promise.reject(fileFault(this.path, error)));
  }
}

/** A statement that needs another application's collation or function does not. */
function compiles(db: Database.Database, sql: string): boolean {
  try {
    return db.prepare(sql).reader;
  } catch (error) {
    if (!codeOf(error).startsWith('SQLITE_ERROR')) throw error;
    return false;
  }
}

/** A sample in which a column that can't be read, since an unknown function generates it, counts as not kept. */
function readableSample(
  db: Database.Database,
  relation: RelationName,
  columns: Column[],
  options?: { rows?: number; clause?: string },
): string {
  const isReadable = ({ name, generated }: Column): boolean =>
    !generated || compiles(db, selectAllSql(SQLITE, relation, [name]));
  const unreadable = new Set(
    columns.filter((column) => !isReadable(column)).map(({ name }) => quoteNames([name], '"')),
  );
  // Without its type, a column always goes through the function below.
  const asked = columns.map((column) => (isReadable(column) ? column : { ...column, type: '' }));
  return sampleQuery(SQLITE, relation, asked, (quoted) => (unreadable.has(quoted) ? '0' : asText(quoted)), options);
}

/** Any column may hold bytes, whatever its declared type. */
function asText(column: string): string {
  return `iif(typeof(${column}) = 'blob', 0, substr(${column}, 1, ${SAMPLE_CHARS}))`;
}
