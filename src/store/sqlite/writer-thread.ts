import { type Failure, PinaxError } from '../../core/errors.js';
import { Connection, explainFault } from './connection.js';
import { type Transactions, transactions } from './transactions.js';

export interface WriterCall {
  file: string;
  name: keyof Transactions;
  args: unknown[];
}

/** A thrown error would lose its class and code on the way to the main thread. */
export type WriterReply = { result: unknown } | { failure: Failure };

let writer: Transactions | undefined;

function open(file: string): Transactions {
  const sql = new Connection(file);
  // In WAL mode this can lose the last commits to a power cut, but never damages the file.
  sql.db.pragma('synchronous = NORMAL');
  // A first scan rewrites the same index pages often, and each checkpoint would copy them again.
  sql.db.pragma('wal_autocheckpoint = 10000');
  sql.db.pragma('temp_store = MEMORY');
  sql.db.pragma('journal_size_limit = 67108864');
  return transactions(sql);
}

export default function call({ file, name, args }: WriterCall): WriterReply {
  try {
    writer ??= open(file);
    return { result: Reflect.apply(writer[name], writer, args) };
  } catch (error) {
    const fault = explainFault(error, file);
    if (fault instanceof PinaxError) return { failure: fault.toJSON() };
    throw error;
  }
}
