import { namesOfPath, sourceOf } from '../core/paths.js';
import type { ConfiguredSource } from '../core/source.js';
import type { CatalogReader, StoredEntry } from '../store/reader.js';

/** A stored profile may be older than a rule, until the next scan erases it. */
export function withoutDeniedProfiles(reader: CatalogReader, sources: readonly ConfiguredSource[]): CatalogReader {
  const cleaned = (entry: StoredEntry): StoredEntry => {
    const source = entry.profile && sources.find(({ name }) => name === sourceOf(entry.path));
    if (!entry.profile || !source) return entry;
    const table = [source.name, ...namesOfPath(entry.path)];
    const columns = entry.profile.columns.filter(({ column }) => !source.deny.deniesColumn(table, column));
    return { ...entry, profile: source.isQueryable ? { ...entry.profile, columns } : undefined };
  };
  return {
    ...reader,
    entry: (path) => reader.entry(path).then((entry) => entry && cleaned(entry)),
    entries: async (page, options) => (await reader.entries(page, options)).map(cleaned),
  };
}
