import { existsSync } from 'node:fs';
import Database from 'better-sqlite3';
import { codeOf, messageOf, PassingFault, PinaxError } from '../../core/errors.js';
import { pack } from '../../core/packed-entry.js';
import type { ReadResult, Sighting, Source, SourceContext, Survey } from '../../core/source.js';
import { Describer, tablePath } from './describe.js';
import { ddlStamp, readSchema, type Schema, type SchemaObject } from './schema.js';

export class SqliteSource implements Source {
  constructor(
    private readonly file: string,
    private readonly context: SourceContext,
  ) {}

  async survey(): Promise<Survey> {
    return this.withSchema((schema) => ({
      sightings: [...schema.values()]
        .filter((object) => this.context.includes(this.pathOf(object)))
        .map((object) => ({ path: this.pathOf(object), stamp: ddlStamp(object, schema) })),
    }));
  }

  async read(sightings: Sighting[]): Promise<ReadResult[]> {
    const wanted = new Set(sightings.map(({ path }) => path));
    return this.withSchema((schema, db) => {
      const describer = new Describer(db, schema, this.context.name);
      return [...schema.values()]
        .filter((object) => wanted.has(this.pathOf(object)))
        .map((object) => ({
          path: this.pathOf(object),
          entry: pack(describer.entry(object)),
          stamp: ddlStamp(object, schema),
        }));
    });
  }

  private pathOf({ name }: SchemaObject): string {
    return tablePath(this.context.name, name);
  }

  /** The file is open only meanwhile, so that its owner can replace it. */
  private withSchema<Result>(work: (schema: Schema, db: Database.Database) => Result): Result {
    let db: Database.Database | undefined;
    try {
      // Waiting for a lock would hold up the process. The queue retries instead.
      const opened = new Database(this.file, { readonly: true, fileMustExist: true, timeout: 0 });
      db = opened;
      return opened.transaction(() => work(readSchema(opened), opened))();
    } catch (error) {
      const cause = existsSync(this.file) ? messageOf(error) : 'it does not exist';
      const message = `Can't read the database ${this.file}: ${cause}.`;
      throw /^SQLITE_(?:BUSY|LOCKED)/.test(codeOf(error))
        ? new PassingFault(message)
        : new PinaxError('source_unavailable', message);
    } finally {
      db?.close();
    }
  }
}
