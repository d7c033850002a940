// The store on PostgreSQL, for a catalog that several servers share. The tables and queries are those of `../sql/`.
// This folder adds the connection pool (`database.ts`), the translation of that SQL (`sql.ts`),
// vectors and notifications.

import { catalogReader, catalogReaders, inTransaction } from '../sql/catalog-reader.js';
import { catalogWriter } from '../sql/catalog-writer.js';
import { sharedLimits } from '../sql/limits.js';
import type { Store } from '../store.js';
import { PostgresDatabase } from './database.js';
import { listenForEvents } from './notifications.js';
import { upgrade } from './schema.js';
import { indexVectors } from './vector-index.js';

/** Connects, and creates or upgrades the catalog if need be. */
export async function openDatabase(location: { url: string; password?: string }): Promise<PostgresDatabase> {
  const database = await PostgresDatabase.connect(location);
  try {
    await upgrade(database);
    return database;
  } catch (error) {
    await database.close();
    throw error;
  }
}

export async function openPostgresStore(location: { url: string; password?: string }): Promise<Store> {
  const database = await openDatabase(location);
  const writer = catalogWriter(database);
  async function withIndex(model: string, write: () => Promise<void>): Promise<void> {
    // Another server may be building an index. Waiting for it under the lock on entries would hold up every commit.
    await database.write(undefined, (sql) => sql.run('LOCK vectors IN ROW EXCLUSIVE MODE'));
    await write();
    await indexVectors(database, model);
  }
  let closing: Promise<void> | undefined;
  return {
    reader: catalogReaders(database),
    async snapshot(sources, permitted) {
      const { sql, close } = await database.snapshot();
      return { reader: catalogReader(inTransaction(sql), sources, permitted), close };
    },
    writer: {
      ...writer,
      putVectors: (model, ...rest) => withIndex(model, () => writer.putVectors(model, ...rest)),
      // Each scan ends with this, so a catalog whose vectors were copied in gets its index too.
      pruneVectors: (model, ...rest) => withIndex(model, () => writer.pruneVectors(model, ...rest)),
    },
    limits: sharedLimits(database),
    watchEvents: (listener) => listenForEvents(database, listener),
    close() {
      closing ??= database.close();
      return closing;
    },
  };
}
