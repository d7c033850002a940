// Adds up known queries into what they say of one table.
import { ALL_COLUMNS } from '../../model/mentions.js';
import { compareText } from '../../model/paths.js';
import {
  type Filter,
  type KnownQuery,
  type QueryOrigin,
  type TableUse,
  tableSetOf,
  weightOf,
} from '../../model/usage.js';
import { groupBy } from '../../support/records.js';

/** A filter is usual if this share of a table's queries has it, and these weigh at least this much together. */
const USUAL_FILTER = { share: 0.8, weight: 3 };
/** Stands for `>`, `<`, `BETWEEN` and the like, where queries limit a column in several such ways. */
const ANY_RANGE = 'in a range';

export interface WeightedQuery extends KnownQuery {
  weight: number;
}

export interface TableUsage {
  queries: Partial<Record<QueryOrigin, number>>;
  /** The share of its queries that use each column, the highest first. */
  columns: ReadonlyMap<string, number>;
  /** The share of its queries that also read each other table, the highest first. */
  usedWith: ReadonlyMap<string, number>;
  /** The filters that nearly all of its queries have. */
  filters: { column: string; condition: string; share: number }[];
}

/**
 * Weighs queries against each other. An application sends countless variants of one query, so those that read the same
 * tables together weigh only the square root of their sum.
 */
export function weighed(queries: KnownQuery[], now = Date.now()): WeightedQuery[] {
  return [...groupBy(queries, tableSetOf).values()].flatMap((alike) => {
    const damping = Math.sqrt(Math.max(1, totalWeight(alike, now)));
    return alike.map((query) => ({ ...query, weight: weightOf(query, now) / damping }));
  });
}

/** The weight of queries as separate pieces of evidence. */
export function totalWeight(queries: KnownQuery[], now = Date.now()): number {
  return queries.reduce((total, query) => total + weightOf(query, now), 0);
}

/** The columns that a query has chosen to use. */
export function chosenColumns({ columns, meantColumns }: TableUse): string[] {
  return (meantColumns ?? columns).filter((name) => name !== ALL_COLUMNS);
}

/** Returns nothing for a table that no query reads. */
export function usageOf(path: string, all: WeightedQuery[]): TableUsage | undefined {
  // A context calls this for dozens of tables with thousands of queries, where `flatMap` is too slow.
  const uses: (TableUse & { query: WeightedQuery })[] = [];
  for (const query of all) for (const use of query.tables) if (use.path === path) uses.push({ ...use, query });
  if (uses.length === 0) return undefined;
  const total = uses.reduce((sum, { query }) => sum + query.weight, 0);
  const shares = (keysOf: (use: (typeof uses)[number]) => string[]): Map<string, number> => {
    const sums = new Map<string, number>();
    for (const use of uses)
      for (const key of new Set(keysOf(use))) sums.set(key, (sums.get(key) ?? 0) + use.query.weight / total);
    return new Map([...sums].sort(([a, ofA], [b, ofB]) => ofB - ofA || compareText(a, b)));
  };

  const byCondition = shares(({ filters = [] }) =>
    filters.flatMap((filter) => wordingsOf(filter).map((text) => `${filter.column}\0${text}`)),
  );
  const isEnough = totalWeight(uses.map(({ query }) => query)) >= USUAL_FILTER.weight;
  const usual = [...byCondition].flatMap(([key, share]) => {
    const [column = '', condition = ''] = key.split('\0');
    return isEnough && share >= USUAL_FILTER.share ? { column, condition, share } : [];
  });
  const byOrigin = groupBy(uses, ({ query }) => query.origin);
  return {
    queries: Object.fromEntries(Array.from(byOrigin, ([origin, own]) => [origin, own.length])),
    columns: shares(chosenColumns),
    usedWith: shares(({ query }) => query.tables.map((other) => other.path).filter((other) => other !== path)),
    filters: [...groupBy(usual, ({ column }) => column).values()].flatMap((ofColumn) =>
      ofColumn.sort((a, b) => vaguenessOf(a.condition) - vaguenessOf(b.condition)).slice(0, 1),
    ),
  };
}

function wordingsOf({ condition, written = condition }: Filter): string[] {
  return [written, condition, ...(/^(?:[<>]=? |BETWEEN )/.test(condition) ? [ANY_RANGE] : [])];
}

/** A condition with its value says more than one with `?`, and that says more than "in a range". */
function vaguenessOf(condition: string): number {
  return condition === ANY_RANGE ? 2 : Number(/\?\)?$/.test(condition));
}
