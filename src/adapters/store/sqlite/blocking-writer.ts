import { catalogWriter } from '../sql/catalog-writer.js';
import type { CatalogWriter } from '../writer.js';
import { SqliteDatabase } from './database.js';
import { explainSqliteError } from './faults.js';
import { upgrade, useWriteAheadLog } from './file-format.js';

export type Transactions = CatalogWriter & { upgrade(): Promise<void>; close(): Promise<void> };

/** Runs a catalog's write transactions. Its connection opens at the first call. */
export interface Writer {
  call(name: keyof Transactions, args: unknown[]): Promise<unknown>;
  close(): Promise<void>;
}

/** Runs the transactions in the calling thread. */
export function blockingWriter(file: string): Writer {
  let writer: Transactions | undefined;
  return {
    async call(name, args) {
      // Timers and other threads' results get their turn between transactions.
      await new Promise(setImmediate);
      try {
        writer ??= open(file);
        return await Reflect.apply(writer[name], writer, args);
      } catch (error) {
        throw explainSqliteError(error, file);
      }
    },
    close: async () => writer?.close(),
  };
}

function open(file: string): Transactions {
  const sql = new SqliteDatabase(file);
  // Most documents then fit in one database page. This has an effect only on a new file.
  sql.db.pragma('page_size = 8192');
  // This is set at every start, because a restored backup comes without WAL mode.
  useWriteAheadLog(sql);
  // In WAL mode this can lose the last commits to a power cut, but never damages the file.
  sql.db.pragma('synchronous = NORMAL');
  // A first scan rewrites the same index pages often, and each checkpoint would copy them again.
  sql.db.pragma('wal_autocheckpoint = 8000');
  sql.db.pragma('journal_size_limit = 67108864');
  // When a profile is erased, its values must not stay behind in free space.
  sql.db.pragma('secure_delete = FAST');
  sql.db.pragma('temp_store = MEMORY');
  return { ...catalogWriter(sql), upgrade: () => upgrade(sql), close: async () => void sql.db.close() };
}
