import Sqlite from 'better-sqlite3';
import { createMutex } from '../../../support/mutex.js';
import type { Database, Lock, Row, Sql, SqlParameters, StoreDialect, Transaction } from '../sql/database.js';
import { explainSqliteError } from './faults.js';

export const BUSY_TIMEOUT_MS = 60_000;
const STATEMENT_CACHE_SIZE = 500;

/**
 * One connection to a catalog's file. The driver is synchronous, so a transaction ends before any timer or I/O gets its
 * turn.
 */
export class SqliteDatabase implements Database, Transaction {
  readonly db: Sqlite.Database;
  readonly sql = this;
  readonly dialect: StoreDialect = {
    prepareVectors: async (_, use) => {
      if (use === 'read') this.vectorFunctions ??= import('sqlite-vec').then(({ load }) => load(this.db));
      await this.vectorFunctions;
    },
    vectorValue: (vector) => vector,
    similarity: (parameter) => `1 - vec_distance_cosine(vec_int8(vector), vec_int8(${parameter}))`,
  };
  private readonly statements = new Map<string, Sqlite.Statement>();
  private readonly exclusively = createMutex();
  private vectorFunctions?: Promise<void>;

  constructor(readonly file: string) {
    this.db = new Sqlite(file, { timeout: BUSY_TIMEOUT_MS });
    this.db.function('now_ms', () => BigInt(Date.now()));
  }

  all<Result>(query: string, parameters?: SqlParameters): Promise<Result[]> {
    return this.withStatement(query, (statement) => statement.pluck(false).all(toBindings(parameters)) as Result[]);
  }

  column<Value>(query: string, parameters?: SqlParameters): Promise<Value[]> {
    return this.withStatement(query, (statement) => statement.pluck().all(toBindings(parameters)) as Value[]);
  }

  run(query: string, parameters?: SqlParameters): Promise<number> {
    return this.withStatement(query, (statement) => statement.run(toBindings(parameters)).changes);
  }

  async insert<Result>(table: string, rows: Row[], ending = ''): Promise<Result[]> {
    const columns = Object.keys(rows[0] ?? {});
    if (columns.length === 0) return [];
    return this.withStatement(
      `INSERT INTO ${table} (${columns}) VALUES (${columns.map(() => '?')}) ${ending}`,
      (statement) => {
        // The driver reads arguments much faster than it reads an array.
        if (statement.reader) return rows.flatMap((row) => statement.all(...Object.values(row)) as Result[]);
        for (const row of rows) statement.run(...Object.values(row));
        return [];
      },
    );
  }

  async update(table: string, rows: (Row & { id: number })[]): Promise<void> {
    const columns = Object.keys(rows[0] ?? {}).filter((column) => column !== 'id');
    if (columns.length === 0) return;
    await this.withStatement(
      `UPDATE ${table} SET ${columns.map((column) => `${column} = ?`)} WHERE id = ?`,
      (statement) => {
        for (const row of rows) statement.run(...columns.map((column) => row[column]), row.id);
      },
    );
  }

  /** These have nothing to do: a write transaction locks the whole file, and other processes poll for events. */
  async lock(): Promise<void> {}
  async announce(): Promise<void> {}

  read<Result>(work: (sql: Sql) => Promise<Result>): Promise<Result> {
    return this.transaction('BEGIN', work);
  }

  write<Result>(_: Lock | undefined, work: (sql: Transaction) => Promise<Result>): Promise<Result> {
    return this.transaction('BEGIN IMMEDIATE', work);
  }

  private transaction<Result>(begin: string, work: (sql: Transaction) => Promise<Result>): Promise<Result> {
    return this.exclusively(async () => {
      await this.run(begin);
      try {
        const result = await work(this);
        await this.run('COMMIT');
        return result;
      } finally {
        if (this.db.inTransaction) await this.run('ROLLBACK');
      }
    });
  }

  private async withStatement<Result>(query: string, use: (statement: Sqlite.Statement) => Result): Promise<Result> {
    try {
      const statement = this.statements.get(query) ?? this.db.prepare(translate(query));
      if (this.statements.size >= STATEMENT_CACHE_SIZE) this.statements.clear();
      this.statements.set(query, statement);
      return use(statement);
    } catch (error) {
      throw explainSqliteError(error, this.file);
    }
  }
}

/** SQLite compiles a statement again at each run if its limit is a bare parameter, so the limit becomes an expression. */
function translate(query: string): string {
  return query
    .replace(/\bLIMIT (:\w+)/g, 'LIMIT +$1')
    .replace(/\bIN (:\w+)/g, 'IN (SELECT value FROM json_each($1))')
    .replace(/\bEACH (:\w+)/g, 'json_each($1)')
    .replace(/\bFOR UPDATE(?: SKIP LOCKED)?/g, '');
}

function toBindings(parameters: SqlParameters = {}): SqlParameters {
  return Object.fromEntries(
    Object.entries(parameters).map(([name, value]) => [name, Array.isArray(value) ? JSON.stringify(value) : value]),
  );
}
