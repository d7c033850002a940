import Sqlite from 'better-sqlite3';
import type { Database, Dialect, Lock, Parameters, Row, Sql, Transaction } from '../sql/database.js';
import { takingTurns } from '../turns.js';
import { explainFault } from './faults.js';
import { searchIndex } from './search-index.js';

export const BUSY_TIMEOUT_MS = 60_000;
const STATEMENTS_KEPT = 500;

/** One connection to a catalog's file. It answers at once, so a transaction ends before any timer or I/O gets its turn. */
export class SqliteDatabase implements Database, Transaction {
  readonly db: Sqlite.Database;
  readonly sql = this;
  readonly dialect: Dialect = {
    ...searchIndex,
    prepareVectors: async (_, use) => {
      if (use === 'read') this.vectorFunctions ??= import('sqlite-vec').then(({ load }) => load(this.db));
      await this.vectorFunctions;
    },
    vectorValue: (vector) => vector,
    similarity: (parameter) => `1 - vec_distance_cosine(vec_int8(vector), vec_int8(${parameter}))`,
  };
  private readonly statements = new Map<string, Sqlite.Statement>();
  private readonly inTurn = takingTurns();
  private vectorFunctions?: Promise<void>;

  constructor(readonly file: string) {
    this.db = new Sqlite(file, { timeout: BUSY_TIMEOUT_MS });
    this.db.function('now_ms', () => BigInt(Date.now()));
  }

  all<Result>(query: string, parameters?: Parameters): Promise<Result[]> {
    return this.using(query, (statement) => statement.pluck(false).all(bound(parameters)) as Result[]);
  }

  column<Value>(query: string, parameters?: Parameters): Promise<Value[]> {
    return this.using(query, (statement) => statement.pluck().all(bound(parameters)) as Value[]);
  }

  run(query: string, parameters?: Parameters): Promise<number> {
    return this.using(query, (statement) => statement.run(bound(parameters)).changes);
  }

  async insert<Result>(table: string, rows: Row[], ending = ''): Promise<Result[]> {
    const columns = Object.keys(rows[0] ?? {});
    if (columns.length === 0) return [];
    return this.using(`INSERT INTO ${table} (${columns}) VALUES (${columns.map(() => '?')}) ${ending}`, (statement) => {
      if (statement.reader) return rows.flatMap((row) => statement.all(Object.values(row)) as Result[]);
      for (const row of rows) statement.run(Object.values(row));
      return [];
    });
  }

  async update(table: string, rows: (Row & { id: number })[]): Promise<void> {
    const columns = Object.keys(rows[0] ?? {}).filter((column) => column !== 'id');
    if (columns.length === 0) return;
    await this.using(`UPDATE ${table} SET ${columns.map((column) => `${column} = ?`)} WHERE id = ?`, (statement) => {
      for (const row of rows)
        statement.run(
          columns.map((column) => row[column]),
          row.id,
        );
    });
  }

  /** A transaction that writes has the whole file to itself, and other processes poll for events. */
  async lock(): Promise<void> {}
  async announce(): Promise<void> {}

  read<Result>(work: (sql: Sql) => Promise<Result>): Promise<Result> {
    return this.transaction('BEGIN', work);
  }

  write<Result>(_: Lock | undefined, work: (sql: Transaction) => Promise<Result>): Promise<Result> {
    return this.transaction('BEGIN IMMEDIATE', work);
  }

  private transaction<Result>(begin: string, work: (sql: Transaction) => Promise<Result>): Promise<Result> {
    return this.inTurn(async () => {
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

  private async using<Result>(query: string, use: (statement: Sqlite.Statement) => Result): Promise<Result> {
    try {
      const statement = this.statements.get(query) ?? this.db.prepare(translated(query));
      if (this.statements.size >= STATEMENTS_KEPT) this.statements.clear();
      this.statements.set(query, statement);
      return use(statement);
    } catch (error) {
      throw explainFault(error, this.file);
    }
  }
}

function translated(query: string): string {
  return query
    .replace(/\bIN (:\w+)/g, 'IN (SELECT value FROM json_each($1))')
    .replace(/\bEACH (:\w+)/g, 'json_each($1)')
    .replace(/\bFOR UPDATE(?: SKIP LOCKED)?/g, '');
}

function bound(parameters: Parameters = {}): Parameters {
  return Object.fromEntries(
    Object.entries(parameters).map(([name, value]) => [name, Array.isArray(value) ? JSON.stringify(value) : value]),
  );
}
