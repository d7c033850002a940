import type { SearchFields } from '../../../model/packed-entry.js';
import type { TermQuery } from '../reader.js';
import type { Vector } from '../vectors.js';

export type Parameters = Record<string, unknown>;
export type Row = Record<string, unknown>;

/**
 * Runs SQL that SQLite and PostgreSQL both read, with a few additions:
 * - `:name` is a parameter. `IN :list` and `FROM EACH :list alias`, with a column `value`, take a list.
 * - `now_ms()` is the store's clock, and `instr` is SQLite's.
 * - SQLite's planner hints (`CROSS JOIN … ON`, `INDEXED BY`, `+column`) mean nothing to PostgreSQL, and `FOR UPDATE` nothing to SQLite.
 * - A boolean is bound and read as 0 or 1.
 */
export interface Sql {
  readonly dialect: Dialect;
  all<Result>(query: string, parameters?: Parameters): Promise<Result[]>;
  /** The first column of every row. */
  column<Value>(query: string, parameters?: Parameters): Promise<Value[]>;
  /** Returns the number of rows that it changed. */
  run(query: string, parameters?: Parameters): Promise<number>;
  /** All rows have the same keys, in the same order. `ending` may hold `ON CONFLICT` and `RETURNING`. */
  insert<Result>(table: string, rows: Row[], ending?: string): Promise<Result[]>;
  /** Sets the other columns of the row with each `id`. */
  update(table: string, rows: (Row & { id: number })[]): Promise<void>;
}

/** Transactions that hold the same lock run one after another. SQLite has one lock for all. */
export const LOCKS = ['schema', 'entries', 'breadcrumbs', 'events'] as const;
export type Lock = (typeof LOCKS)[number];

export interface Transaction extends Sql {
  /** Holds it until the end. */
  lock(name: Lock): Promise<void>;
  /** Tells every process of new events, once this is committed. */
  announce(): Promise<void>;
}

export interface Database {
  /** For single statements. */
  readonly sql: Sql;
  /** Its queries see the catalog at one moment. */
  read<Result>(work: (sql: Sql) => Promise<Result>): Promise<Result>;
  /** The work may be run again, if it ends in a deadlock. */
  write<Result>(lock: Lock | undefined, work: (sql: Transaction) => Promise<Result>): Promise<Result>;
}

export interface Fragment {
  text: string;
  parameters: Parameters;
}

/** Where the engines really differ: the index of documents, and vectors. */
export interface Dialect {
  indexDocuments(sql: Sql, gone: number[], added: [id: number, fields: SearchFields][]): Promise<void>;
  /** A query for the `id` and BM25 `score` of each matching document. */
  matches(sql: Sql, query: TermQuery): Promise<Fragment>;
  /** A query for the `id` of each document with this term. `name` is free for its parameter. */
  holders(term: string, name: string): Fragment;
  /** Comes before any other use of vectors. */
  prepareVectors(sql: Sql, use: 'read' | 'write'): Promise<void>;
  vectorValue(vector: Vector): unknown;
  /** The cosine of the column `vector` with this parameter. */
  similarity(parameter: string): string;
}
