// This folder holds the store's tables and queries, written once for SQLite and PostgreSQL. This file says what they
// may ask of an engine. The tables are in `migrations.ts`, and `catalog-reader.ts` and `catalog-writer.ts` lead to the
// queries.

import type { Vector } from '../vectors.js';

export type SqlParameters = Record<string, unknown>;
export type Row = Record<string, unknown>;

/**
 * Runs SQL that SQLite and PostgreSQL both read, with a few additions:
 * - `:name` is a parameter. `IN :list` and `FROM EACH :list alias`, with a column `value`, take a list.
 * - `now_ms()` is the store's clock, and `instr` is SQLite's.
 * - SQLite's planner hints (`CROSS JOIN … ON`, `INDEXED BY`, `+column`) mean nothing to PostgreSQL, and `FOR UPDATE` nothing to SQLite.
 * - A boolean is bound and read as 0 or 1.
 */
export interface Sql {
  readonly dialect: StoreDialect;
  all<Result>(query: string, parameters?: SqlParameters): Promise<Result[]>;
  /** The first column of every row. */
  column<Value>(query: string, parameters?: SqlParameters): Promise<Value[]>;
  /** Returns the number of changed rows. */
  run(query: string, parameters?: SqlParameters): Promise<number>;
  /** All rows must have the same keys, in the same order. `ending` may hold `ON CONFLICT` and `RETURNING`. */
  insert<Result>(table: string, rows: Row[], ending?: string): Promise<Result[]>;
  /** Sets the other columns of the row with each `id`. */
  update(table: string, rows: (Row & { id: number })[]): Promise<void>;
  /** Renews the statistics of a table that has changed a lot, for an engine that plans by them. */
  analyze?(table: string): Promise<void>;
}

/** Transactions that hold the same lock run one after another. SQLite has one lock for all. */
export const LOCKS = ['schema', 'entries', 'breadcrumbs', 'events', 'limits'] as const;
export type Lock = (typeof LOCKS)[number];

export interface Transaction extends Sql {
  /** Takes the lock, and holds it until the transaction ends. */
  lock(name: Lock): Promise<void>;
  /** Notifies every process of new events, once the transaction is committed. */
  announce(): Promise<void>;
}

export interface Database {
  /** For single statements. */
  readonly sql: Sql;
  /** Runs the work in a read-only transaction, so that all of its queries see the same state. */
  read<Result>(work: (sql: Sql) => Promise<Result>): Promise<Result>;
  /** Runs the work in a transaction that holds the lock. After a deadlock, the work may be run again. */
  write<Result>(lock: Lock | undefined, work: (sql: Transaction) => Promise<Result>): Promise<Result>;
}

/** What each engine implements in its own way: vectors. */
export interface StoreDialect {
  /** Must be called before any other use of vectors. */
  prepareVectors(sql: Sql, use: 'read' | 'write'): Promise<void>;
  vectorValue(vector: Vector): unknown;
  /** A SQL expression for the cosine similarity between the column `vector` and this parameter. */
  similarity(parameter: string): string;
  /** The ids of at most `count` of the nearest vectors, if the model's have an index. It may miss a few. */
  nearestVectors?(sql: Sql, model: string, vector: Vector, count: number): Promise<number[] | undefined>;
}
