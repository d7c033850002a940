import type { StoredLink } from '../../adapters/store/links.js';
import type { UsageReader } from '../../adapters/store/usage.js';
import { observedJoins, withObservedJoins } from '../../catalog/usage/observed-joins.js';
import { type TableUsage, usageOf, weighed } from '../../catalog/usage/table-usage.js';
import type { LoadedEntry } from '../shared/load-entries.js';
import type { Shortlist } from './shortlist.js';

export type ShownUsage = Pick<TableUsage, 'columns' | 'filters'>;

export interface LoadedUsage {
  of(path: string): ShownUsage | undefined;
  /** Adds the observed joins to the links of the loaded tables. */
  withJoins(links: StoredLink[]): StoredLink[];
}

export async function loadUsage(reader: UsageReader, _: Shortlist, loaded: LoadedEntry[]): Promise<LoadedUsage> {
  const tables = loaded.map(({ entry }) => entry).filter(({ table }) => table);
  const paths = tables.map(({ path }) => path);
  const queries = weighed(paths.length > 0 ? await reader.knownQueries(paths, { limit: 40 }) : []);
  const declared = tables.flatMap(
    ({ path, table }) => table?.foreign_keys.map((key) => ({ ...key, source: path })) ?? [],
  );
  return {
    of: (path) => usageOf(path, queries),
    withJoins: (links) => withObservedJoins(links, declared, observedJoins(queries)),
  };
}
