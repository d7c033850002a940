import type Database from 'better-sqlite3';
import type { Column } from '../../model/entry.js';
import { pack } from '../../model/packed-entry.js';
import { SAMPLE_CHARS, type Sample, sampleOf } from '../../model/profile.js';
import type { ListedItem, ReadResult, Source, SourceContext, Survey } from '../../model/source.js';
import { fileVersion } from '../shared/file-version.js';
import { sampleQuery } from '../shared/sample-query.js';
import { Describer, tablePath } from './describe.js';
import { SQLITE } from './dialect.js';
import { withDatabase } from './file.js';
import { ddlVersion, readSchema, type Schema, type SchemaObject } from './schema.js';

export class SqliteSource implements Source {
  constructor(
    private readonly file: string,
    private readonly context: SourceContext,
  ) {}

  async survey(): Promise<Survey> {
    const dataVersion = fileVersion(this.file, `${this.file}-wal`);
    return this.withSchema((schema) => ({
      items: [...schema.values()]
        .filter((object) => this.context.includes(this.pathOf(object)))
        .map((object) => ({
          path: this.pathOf(object),
          version: ddlVersion(object, schema),
          locator: object.name,
          hasSample: object.type === 'table',
          dataVersion,
        })),
    }));
  }

  async read(items: ListedItem[]): Promise<ReadResult[]> {
    const wanted = new Set(items.map(({ path }) => path));
    return this.withSchema((schema, db) => {
      const describer = new Describer(db, schema, this.context.name);
      return [...schema.values()]
        .filter((object) => wanted.has(this.pathOf(object)))
        .map((object) => ({
          path: this.pathOf(object),
          entry: pack(describer.entry(object)),
          version: ddlVersion(object, schema),
        }));
    });
  }

  async sample({ locator = '' }: ListedItem, columns: Column[]): Promise<Sample> {
    // Any column may hold bytes.
    const asText = (column: string): string =>
      `iif(typeof(${column}) = 'blob', 0, substr(${column}, 1, ${SAMPLE_CHARS}))`;
    const rows = withDatabase(this.file, (db) =>
      db
        .prepare<[], unknown[]>(sampleQuery(SQLITE, [locator], columns, asText))
        .raw()
        .all(),
    );
    return sampleOf(columns, rows);
  }

  private pathOf({ name }: SchemaObject): string {
    return tablePath(this.context.name, name);
  }

  private withSchema<Result>(work: (schema: Schema, db: Database.Database) => Result): Result {
    return withDatabase(this.file, (db) => db.transaction(() => work(readSchema(db), db))());
  }
}
