// The queries that a team has run, as evidence of what its tables mean. Each is stored with what it does with the
// catalog's tables. `catalog/usage/` adds them up when they are read, from those that the caller may see.
import * as z from 'zod';

/** A `.sql` file, the engine's own record of statements, or a query that ran through Pinax. */
export const queryOriginSchema = z.enum(['file', 'history', 'pinax']);
export type QueryOrigin = z.infer<typeof queryOriginSchema>;

/** A condition that every row of the table must meet. */
export interface Filter {
  column: string;
  /** What follows the column, with `?` for each value: `IS NULL`, `= ?`. */
  condition: string;
  /** The condition with its values. Only a file has it, since its readers see those values anyway. */
  written?: string;
}

export interface TableUse {
  path: string;
  /** Spelled as the table does. `*` is all of them. */
  columns: string[];
  /** Set if it selects nearly every column, as an ORM does. These are then the columns of its other clauses. */
  meantColumns?: string[];
  filters?: Filter[];
}

export interface ObservedJoin {
  source: string;
  columns: string[];
  target: string;
  target_columns: string[];
  /** Whether the target's columns are its primary key, or unique. Otherwise the two sides are in order of path. */
  isToKey?: boolean;
}

/** What one query does with the catalog's tables. */
export interface QueryUses {
  /** Equal for statements that differ only in their values and layout. See `statementKey`. */
  key: string;
  /** Absent if it is very long, or names a table that the catalog lacks. Only a file's has values. */
  sql?: string;
  /** Where it starts in its file. */
  line?: number;
  /** The table that a file fills with its rows. It is only for ranking, since the caller may not see it. */
  fills?: string;
  /** A write, or an application's routine read. A change can break it, but it is no evidence of usage. */
  isOnlyDependent?: boolean;
  tables: TableUse[];
  joins: ObservedJoin[];
}

export interface KnownQuery extends QueryUses {
  id: number;
  origin: QueryOrigin;
  /** The path of its file. */
  file?: string;
  /** How often it has run. */
  calls: number;
  /** When it last ran, in milliseconds since 1970. */
  seenAt: number;
  /** Whether it names a column that is gone. */
  isOutdated?: boolean;
}

/** The `type` of the entry for a `.sql` file. */
export const SQL_FILE = 'SQL file';
export const MAX_STORED_SQL_CHARS = 4000;
/** A query's weight halves in this time, unless it runs again. */
export const HALF_LIFE_MS = 90 * 24 * 3600 * 1000;

/** An agent's query may be wrong, and the next agent would then be shown the mistake, so it counts least. */
const ORIGIN_WEIGHTS: Record<QueryOrigin, number> = { file: 1, history: 1, pinax: 0.25 };
/** A statement that runs a million times counts only this much more than one that ran once. */
const MAX_CALLS_FACTOR = 2;

/** How much a query counts as evidence. A file counts in full for as long as the team keeps it. */
export function weightOf(
  { origin, calls, seenAt }: Pick<KnownQuery, 'origin' | 'calls' | 'seenAt'>,
  now: number,
): number {
  const fading = origin === 'file' ? 1 : 0.5 ** (Math.max(0, now - seenAt) / HALF_LIFE_MS);
  const callsFactor = origin === 'history' ? Math.min(MAX_CALLS_FACTOR, 1 + Math.log10(Math.max(1, calls)) / 3) : 1;
  return ORIGIN_WEIGHTS[origin] * callsFactor * fading;
}

/** Equal for queries that read the same tables. */
export function tableSetOf({ tables }: Pick<QueryUses, 'tables'>): string {
  return tables
    .map(({ path }) => path)
    .sort()
    .join('\n');
}
