import type { Column } from '../../model/entry.js';
import type { KnownQuery, QueryOrigin, QueryUses } from '../../model/usage.js';

export interface KnownQueryOptions {
  /** The most queries for each table and origin. */
  limit: number;
  /** Only the queries that read this column of the table, or all of its columns. */
  column?: string;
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

export interface UsageWriter {
  /** Adds queries that have just run on a source. The calls of a query that is known already are added to its own. */
  addKnownQueries(source: string, origin: QueryOrigin, queries: (QueryUses & { calls: number })[]): Promise<void>;
}
