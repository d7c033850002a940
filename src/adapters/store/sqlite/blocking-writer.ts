import { catalogWriter } from '../sql/catalog-writer.js';
import type { CatalogWriter } from '../writer.js';
import { SqliteDatabase } from './database.js';
import { explainFault } from './faults.js';
import { upgrade, useWriteAheadLog } from './file-format.js';

export type Transactions = CatalogWriter & { upgrade(): Promise<void>; close(): Promise<void> };

/** Where a catalog's transactions run. It starts with the first of them. */
export interface Writer {
  call(name: keyof Transactions, args: unknown[]): Promise<unknown>;
  close(): Promise<void>;
}

/** Runs them in the calling thread. */
export function blockingWriter(file: string): Writer {
  let writer: Transactions | undefined;
  return {
    async call(name, args) {
      // Lets timers and other threads' results in between transactions.
      await new Promise(setImmediate);
      try {
        writer ??= open(file);
        return await Reflect.apply(writer[name], writer, args);
      } catch (error) {
        throw explainFault(error, file);
      }
    },
    close: async () => writer?.close(),
  };
}

function open(file: string): Transactions {
  const sql = new SqliteDatabase(file);
  // Most pages of text then fit in one. It has an effect only on a new file.
  sql.db.pragma('page_size = 8192');
  // Not only for a new file: a restored backup comes without it.
  useWriteAheadLog(sql);
  // In WAL mode this can lose the last commits to a power cut, but never damages the file.
  sql.db.pragma('synchronous = NORMAL');
  // A first scan rewrites the same index pages often, and each checkpoint would copy them again.
  sql.db.pragma('wal_autocheckpoint = 8000');
  sql.db.pragma('journal_size_limit = 67108864');
  // An erased profile leaves no values in free space.
  sql.db.pragma('secure_delete = FAST');
  sql.db.pragma('temp_store = MEMORY');
  return { ...catalogWriter(sql), upgrade: () => upgrade(sql), close: async () => void sql.db.close() };
}
