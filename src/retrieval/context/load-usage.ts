import type { StoredLink } from '../../adapters/store/links.js';
import type { UsageReader } from '../../adapters/store/usage.js';
import { withFinalJoins } from '../../catalog/links/final-joins.js';
import { observedJoins } from '../../catalog/usage/observed-joins.js';
import { type TableUsage, usageOf, weighed } from '../../catalog/usage/table-usage.js';
import type { KnownQuery } from '../../model/usage.js';
import { QUERIES_PER_TABLE } from '../candidates/rank-by-usage.js';
import type { LoadedEntry } from '../shared/load-entries.js';
import { USAGE } from '../weights.js';
import type { Shortlist } from './shortlist.js';

const RARE_SHARE = 0.3;

export type ShownUsage = Pick<TableUsage, 'columns' | 'filters' | 'usedWith'>;

export interface LoadedUsage {
  of(path: string): ShownUsage | undefined;
  /** Adds the observed and curated joins to the links of the loaded tables. */
  withJoins(links: StoredLink[]): StoredLink[];
}

/** Reads the known queries of the tables whose queries the ranking has not read. */
export async function loadUsage(
  reader: UsageReader,
  { rankings }: Shortlist,
  loaded: LoadedEntry[],
): Promise<LoadedUsage> {
  const { tablesRead = [], queries: fitting = [] } = rankings.get('table')?.usage ?? {};
  const tables = loaded.map(({ entry }) => entry).filter(({ table }) => table);
  const unread = tables.map(({ path }) => path).filter((path) => !tablesRead.includes(path));
  const others = unread.length > 0 ? await reader.knownQueries(unread, { limit: QUERIES_PER_TABLE }) : [];
  const queries = weighed([
    ...new Map([...others, ...fitting].map((query): [number, KnownQuery] => [query.id, query])).values(),
  ]);

  // The columns of queries that are like the question count most.
  const chances = new Map(fitting.map(({ id, chance }) => [id, chance]));
  const byFit = queries.map((query) => ({
    ...query,
    weight: query.weight + USAGE.fittingWeight * (chances.get(query.id) ?? 0),
  }));
  return {
    of(path) {
      const [usual, fitted] = [usageOf(path, queries), usageOf(path, byFit)];
      return usual && fitted && { ...fitted, filters: usual.filters };
    },
    withJoins: (links) => withFinalJoins(links, tables, observedJoins(queries)),
  };
}

type UsedTable = LoadedEntry & { usage?: ShownUsage };

/**
 * For two tables that are seldom used together: the share of the queries of either that read both. A join to a table with
 * a primary key is nearly always a lookup, and is right however seldom it is made.
 */
export function rareShareOf(source: UsedTable, target?: UsedTable): number | undefined {
  if (!source.usage || !target?.usage || source === target || target.entry.table?.primary_key.length) return undefined;
  const share = Math.max(
    source.usage.usedWith.get(target.entry.path) ?? 0,
    target.usage.usedWith.get(source.entry.path) ?? 0,
  );
  return share < RARE_SHARE ? share : undefined;
}
