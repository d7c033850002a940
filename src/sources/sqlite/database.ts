import { type ChildProcess, fork } from 'node:child_process';
import { createRequire } from 'node:module';
import {
  type Cursor,
  cursorOf,
  type Database,
  type LiveObject,
  type RunLimits,
  type SqlStatement,
} from '../../model/database.js';
import { PinaxError } from '../../model/errors.js';
import type { Extract } from '../../model/extract.js';
import type { Reads } from '../../model/reads.js';
import { selectAllSql } from '../../sql/quoting.js';
import { onAbort } from '../../support/abort.js';
import { ConnectionPool } from '../shared/connection-pool.js';
import { SQLITE } from './dialect.js';
import { extract } from './extract.js';
import { withDatabase } from './file.js';
import { checkSqlite } from './guard.js';
import { liveObjects } from './live-objects.js';
import type { Reply, Request } from './query-process.js';

export class SqliteDatabase implements Database<SqlStatement> {
  private readonly children = new ConnectionPool(startChild, (child) => child.kill('SIGKILL'));

  constructor(private readonly file: string) {}

  async check({ sql }: SqlStatement): Promise<Reads> {
    return checkSqlite(sql);
  }

  run(statement: SqlStatement, { signal, maxRows }: RunLimits): Cursor {
    const { children, file } = this;
    return cursorOf(async function* (columns, warnings) {
      const child = await children.take(signal, (idle) => send(idle, 'stop'));
      const stopListening = onAbort(signal, () => child.kill('SIGKILL'));
      try {
        for (let request: Request | undefined = { start: { ...statement, file, maxRows } }; request; ) {
          const reply: Reply = await send(child, request);
          if ('failure' in reply) throw PinaxError.from(reply.failure);
          columns.splice(0, columns.length, ...reply.columns);
          warnings.splice(0, warnings.length, ...reply.warnings);
          yield* reply.rows;
          request = reply.isLast ? undefined : 'next';
        }
      } finally {
        // Stopping closes the file, whose owner may be waiting to write.
        await send(child, 'stop').then(
          () => children.keep(child),
          () => child.kill('SIGKILL'),
        );
        stopListening();
      }
    });
  }

  extract(statement: SqlStatement, limits: RunLimits): Extract {
    return extract(statement, (derived) => this.run(derived, limits));
  }

  selectAll(table: string[], columns?: string[]): SqlStatement {
    return { sql: selectAllSql(SQLITE, table, columns) };
  }

  async lookUp(reads: Reads): Promise<LiveObject[]> {
    return withDatabase(this.file, (db) => liveObjects(reads, db));
  }

  close(): Promise<void> {
    return this.children.close();
  }
}

async function startChild(): Promise<ChildProcess> {
  const script = createRequire(import.meta.url).resolve('#processes/sqlite-query');
  const child = fork(script, {
    serialization: 'advanced',
    execArgv: [],
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  });
  // The pending request gets the same error. Without a listener, the event would end this process.
  return child.on('error', () => {});
}

function send(child: ChildProcess, request: Request): Promise<Reply> {
  return new Promise((resolve, reject) => {
    const died = (): void => reject(new PinaxError('query_failed', 'The process that ran the query has died.'));
    child.once('exit', died).once('message', (reply: Reply) => {
      child.off('exit', died);
      resolve(reply);
    });
    child.send(request, (error) => error && died());
  });
}
