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
import { noReads, type Reads, tableNames } from '../../model/reads.js';
import { namesIn, readsOf } from '../../sql/names.js';
import { selectAllSql } from '../../sql/quoting.js';
import { withoutComments } from '../../sql/tokens.js';
import { onAbort } from '../../support/abort.js';
import { ConnectionPool } from '../shared/connection-pool.js';
import { generatedExpressions } from './ddl.js';
import { SQLITE } from './dialect.js';
import { extract } from './extract.js';
import { withDatabase } from './file.js';
import { checkSqlite } from './guard.js';
import type { Reply, Request } from './query-process.js';
import { foldName, nameKey, tokenize } from './tokens.js';

export class SqliteDatabase implements Database<SqlStatement> {
  selectAll(table: string[], columns?: string[]): SqlStatement {
    return { sql: selectAllSql(SQLITE, table, columns) };
  }
  private readonly children = new ConnectionPool(startChild, (child) => child.kill('SIGKILL'));

  constructor(private readonly file: string) {}

  async check({ sql }: SqlStatement): Promise<Reads> {
    return checkSqlite(sql);
  }

  run(statement: SqlStatement, { signal, maxRows }: RunLimits): Cursor {
    const { children, file } = this;
    return cursorOf(async function* (columns, warnings) {
      const child = await children.take(signal, (spare) => ask(spare, 'stop'));
      const stopListening = onAbort(signal, () => child.kill('SIGKILL'));
      try {
        for (let request: Request | undefined = { start: { ...statement, file, maxRows } }; request; ) {
          const reply: Reply = await ask(child, request);
          if ('failure' in reply) throw PinaxError.from(reply.failure);
          columns.splice(0, columns.length, ...reply.columns);
          warnings.splice(0, warnings.length, ...reply.warnings);
          yield* reply.rows;
          request = reply.isLast ? undefined : 'next';
        }
      } finally {
        // This closes the file, whose owner may be waiting to write.
        await ask(child, 'stop').then(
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

  async lookUp(reads: Reads): Promise<LiveObject[]> {
    const wanted = new Set(tableNames(reads));
    return withDatabase(this.file, (db) => {
      const objects = db
        .prepare<[], { name: string; type: string; sql: string }>(
          `SELECT l.name, l.type, sql FROM pragma_table_list l JOIN sqlite_schema USING (name) WHERE schema = 'main' AND sqlite_schema.type <> 'trigger'`,
        )
        .all();
      const columnsOf = db.prepare<[string], string>('SELECT name FROM pragma_table_xinfo(?)').pluck();
      const behind = ({ name, type, sql }: (typeof objects)[number]): Reads | undefined => {
        const tokens = withoutComments(tokenize(sql));
        if (type === 'view') return readsOf(namesIn(tokens));
        // A full-text table gives away any column of its own and of its content, and its shadow tables hold them.
        if (type === 'virtual') return wholeTables(tokens.map(nameKey));
        return type === 'shadow' ? wholeTables([ownerOfShadow(name)]) : undefined;
      };
      return objects
        .filter(({ name }) => wanted.has(name.toLowerCase()))
        .map((object) => {
          const columns = columnsOf.all(object.name);
          const generated = generatedExpressions(object.type === 'table' ? object.sql : '');
          return {
            names: ['main', object.name],
            columns,
            expressions: Object.fromEntries(columns.map((column) => [column, generated.get(foldName(column)) ?? ''])),
            parents: object.type === 'shadow' ? [['main', ownerOfShadow(object.name)]] : [],
            reads: behind(object),
          };
        });
    });
  }

  close(): Promise<void> {
    return this.children.close();
  }
}

function ownerOfShadow(name: string): string {
  return name.replace(/_[^_]*$/, '');
}

function wholeTables(names: string[]): Reads {
  return { ...noReads(), tables: names.map((name) => ({ name: [name.toLowerCase()], isWhole: true })) };
}

async function startChild(): Promise<ChildProcess> {
  const script = createRequire(import.meta.url).resolve('#processes/sqlite-query');
  const child = fork(script, {
    serialization: 'advanced',
    execArgv: [],
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  });
  // The request that is waiting gets the same error.
  return child.on('error', () => {});
}

function ask(child: ChildProcess, request: Request): Promise<Reply> {
  return new Promise((resolve, reject) => {
    const died = (): void => reject(new PinaxError('query_failed', 'The process that ran the query has died.'));
    child.once('exit', died).once('message', (reply: Reply) => {
      child.off('exit', died);
      resolve(reply);
    });
    child.send(request, (error) => error && died());
  });
}
