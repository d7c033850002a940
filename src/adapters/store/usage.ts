import type { Column } from '../../model/entry.js';
import type { KnownQuery, QueryOrigin, QueryUses } from '../../model/usage.js';

export interface KnownQueryOptions {
  /** The most queries for each table and origin. */
  limit: number;
  /** Only the queries that read this column of the table, or all of its columns. */
  column?: string;
  /** Also gives the statements that are no evidence of usage, after the others. */
  withAllDependents?: boolean;
  /** What the configuration keeps back of a table: these columns, or with `true` the whole of it. */
  denied?(path: string, columns: Column[]): ReadonlySet<string> | true;
}

export interface UsageReader {
  /**
   * The queries that read these tables. Recent and frequent ones come first, and each set of tables gets its turn. What
   * a query does with a table or column that the reader can't see is left out, and so is its text then.
   */
  knownQueries(paths: string[], options: KnownQueryOptions): Promise<KnownQuery[]>;
}

export interface RanQuery extends QueryUses {
  /** How often it has run since it was last recorded. */
  calls: number;
  /** When it last ran, in milliseconds since 1970. Default: now. */
  ranAt?: number;
  /** These calls were reported before, when the catalog lacked one of its tables. */
  isRepeat?: boolean;
}

/** How far a job has come. It is stored in the same transaction as the queries that the job has found. */
export interface UsageProgress {
  lease: string;
  /** The engine's counts of calls. `isUnresolved` marks a statement that names something which the catalog lacks. */
  counts?: { key: string; calls: number; isUnresolved: boolean }[];
  /** The last audit record that was learnt from. */
  auditId?: number;
}

export interface StoredCount {
  calls: number;
  /** The statement was unresolved, and the source's tables have changed since. */
  isDue: boolean;
}

export interface AuditedQuery {
  id: number;
  at: number;
  sources: string[];
  statement: string;
}

export interface ProgressReader {
  historyCounts(source: string, keys: string[]): Promise<Map<string, StoredCount>>;
  /** The next queries that have succeeded on a source through Pinax, oldest first. */
  unlearntQueries(source: string, limit: number): Promise<AuditedQuery[]>;
  /** The sources on which queries have succeeded after this audit record, and the id of the newest record. */
  queriedSince(auditId: number | undefined): Promise<{ sources: string[]; lastId: number }>;
}

/** A call that has a lease returns whether a job still holds it. If none does, no query is stored. */
export interface UsageWriter {
  /** Adds queries that have run on a source. The calls of a query that is known already are added to its own. */
  addKnownQueries(source: string, origin: QueryOrigin, queries: RanQuery[], progress?: UsageProgress): Promise<boolean>;
  /** Notes that the engine still has these statements. */
  keepHistoryCounts(source: string, lease: string, keys: string[]): Promise<boolean>;
  /** Forgets the counts of the statements that the engine has not listed since this time. */
  dropHistoryCounts(source: string, readBefore: number): Promise<void>;
  /** Deletes a source's queries that are too old or too many, and all those whose origin is not `kept`. Files stay. */
  pruneUsage(source: string, kept: QueryOrigin[]): Promise<{ hasUnlearnt: boolean }>;
}
