import { namesOfPath, sourceOf } from '../core/paths.js';
import { withoutField } from '../core/shape-terms.js';
import type { ConfiguredSource } from '../core/source.js';
import type { CatalogReader, StoredEntry } from '../store/reader.js';
import type { ShapeMatch } from '../store/shapes.js';

/** A stored profile may be older than a rule, until the next scan erases it. */
export function withoutDeniedProfiles(reader: CatalogReader, sources: readonly ConfiguredSource[]): CatalogReader {
  const cleaned = (entry: StoredEntry): StoredEntry => {
    const source = entry.profile && sources.find(({ name }) => name === sourceOf(entry.path));
    if (!entry.profile || !source) return entry;
    const table = [source.name, ...namesOfPath(entry.path)];
    const columns = entry.profile.columns.filter(({ column }) => !source.deny.deniesColumn(table, column));
    return { ...entry, profile: source.isQueryable ? { ...entry.profile, columns } : undefined };
  };
  const restricted = new Set(
    sources.flatMap(({ name, deny, isQueryable }) => (isQueryable && deny.isEmpty ? [] : name)),
  );

  async function cleanedMatch(match: ShapeMatch): Promise<ShapeMatch> {
    const counts = match.counts.map(([term, all]): [string, number] => [term, withoutField(all, 'values')]);
    const hasValues = counts.some(([, rest], at) => rest !== match.counts[at]?.[1]);
    const entry = hasValues && restricted.has(sourceOf(match.path)) ? await reader.entry(match.path) : undefined;
    if (!entry || cleaned(entry).profile?.columns.length === entry.profile?.columns.length) return match;
    return { ...match, counts: counts.filter(([, rest]) => rest > 0) };
  }

  return {
    ...reader,
    async shapeMatches(terms, prefixes, filter) {
      const matches = await reader.shapeMatches(terms, prefixes, filter);
      if (!matches.some(({ path }) => restricted.has(sourceOf(path)))) return matches;
      return (await Promise.all(matches.map(cleanedMatch))).filter(({ counts }) => counts.length > 0);
    },
    entry: (path) => reader.entry(path).then((entry) => entry && cleaned(entry)),
    entries: async (page, options) => (await reader.entries(page, options)).map(cleaned),
  };
}
