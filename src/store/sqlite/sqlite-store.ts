import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Piscina } from 'piscina';
import { PinaxError } from '../../core/errors.js';
import { startThreads } from '../../core/threads.js';
import type { CatalogReader } from '../reader.js';
import type { Store } from '../store.js';
import type { CatalogWriter } from '../writer.js';
import { Connection, explainFault } from './connection.js';
import { MIGRATIONS } from './migrations.js';
import { entryReader } from './read-entries.js';
import { linkReader } from './read-links.js';
import { progressReader } from './read-progress.js';
import { searchReader } from './read-search.js';
import { Scope } from './scope.js';
import type { Transactions } from './transactions.js';
import type { WriterCall, WriterReply } from './writer-thread.js';

/** Opens a catalog's file, creating or upgrading it if need be. */
export async function openSqliteStore(file: string): Promise<Store> {
  let store: SqliteStore | undefined;
  try {
    createFolder(dirname(file));
    store = new SqliteStore(new Connection(file));
    await store.migrate();
    return store;
  } catch (error) {
    await store?.close();
    throw explainFault(error, file);
  }
}

function createFolder(folder: string): void {
  mkdirSync(folder, { recursive: true });
  if (basename(folder) === '.pinax' && !existsSync(join(folder, '.gitignore')))
    writeFileSync(join(folder, '.gitignore'), '*\n');
}

/** Reads run here. Writes run in a thread that starts with the first one, so that they never hold up an answer. */
class SqliteStore implements Store {
  private thread?: Promise<Piscina<WriterCall, WriterReply>>;

  readonly writer: CatalogWriter = {
    enqueue: this.inThread('enqueue'),
    claim: this.inThread('claim'),
    renewLeases: this.inThread('renewLeases'),
    release: this.inThread('release'),
    commitPlan: this.inThread('commitPlan'),
    commit: this.inThread('commit'),
    resolveLinks: this.inThread('resolveLinks'),
    removeSource: this.inThread('removeSource'),
  };

  constructor(private readonly sql: Connection) {
    sql.db.pragma('query_only = ON');
  }

  async migrate(): Promise<void> {
    if (this.sql.format() < MIGRATIONS.length) await this.inThread('migrate')();
  }

  reader(sources: readonly string[]): CatalogReader {
    const scope = new Scope(this.sql, sources);
    return { ...entryReader(scope), ...linkReader(scope), ...searchReader(scope), ...progressReader(scope) };
  }

  async close(): Promise<void> {
    this.sql.db.close();
    if (!this.thread) return;
    try {
      await this.inThread('close')();
    } finally {
      await (await this.thread).destroy();
    }
  }

  private inThread<Name extends keyof Transactions>(name: Name) {
    return async (...args: Parameters<Transactions[Name]>): Promise<ReturnType<Transactions[Name]>> => {
      this.thread ??= startThreads('#threads/store-writer', { minThreads: 1, maxThreads: 1 });
      const reply = await (await this.thread).run({ file: this.sql.file, name, args });
      if ('failure' in reply) throw new PinaxError(reply.failure.code, reply.failure.message, reply.failure.hint);
      return reply.result as ReturnType<Transactions[Name]>;
    };
  }
}
