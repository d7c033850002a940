import type Database from 'better-sqlite3';
import { fileVersion } from '../shared/file-version.js';
import type { OpenFile } from '../shared/held-file.js';
import { openDatabase } from './file.js';
import { readSchema, type Schema } from './schema.js';

/** A connection for cataloging, with the schema that it has read. */
export class Connection implements OpenFile {
  readonly db: Database.Database;
  private readonly fileVersion: string;
  private versionQuery?: Database.Statement;
  private schema?: { version: unknown; objects: Schema };

  constructor(private readonly path: string) {
    this.fileVersion = fileVersion(path);
    this.db = openDatabase(path);
  }

  isCurrent(): boolean {
    // A file that is copied over this one keeps the inode, and may have the same counters, by which SQLite trusts its cache.
    if (fileVersion(this.path) !== this.fileVersion) return false;
    return !this.schema || this.schema.version === this.schemaVersion();
  }

  /** Runs `work` in one transaction, so that the schema can't change under it. */
  withSchema<Result>(work: (schema: Schema, db: Database.Database) => Result): Result {
    return this.db.transaction(() => {
      const version = this.schemaVersion();
      if (!this.schema || this.schema.version !== version) this.schema = { version, objects: readSchema(this.db) };
      return work(this.schema.objects, this.db);
    })();
  }

  close(): void {
    this.db.close();
  }

  private schemaVersion(): unknown {
    this.versionQuery ??= this.db.prepare('PRAGMA schema_version').pluck();
    return this.versionQuery.get();
  }
}
