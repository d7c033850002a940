import type { CatalogReader, StoredEntry } from '../../adapters/store/reader.js';
import type { ShapeMatch } from '../../adapters/store/field-index.js';
import { namesOfPath, sourceOf } from '../../model/paths.js';
import { type Profile, valuesNamedIn } from '../../model/profile.js';
import { termCounter, withFieldFrom } from '../../model/terms/field-terms.js';
import type { ConfiguredSource } from '../../sources/source-type.js';

export interface Viewer {
  mayQuery: boolean;
  /** Under `profile: match`, only the values that it names are shown. */
  question?: string;
  /** Whether it sees every value under `profile: match` too, as a model does with `enrich.values`. */
  seesAllValues?: boolean;
  /** Whether the model that describes tables has seen their values, which its text may repeat. */
  descriptionsHaveValues?: boolean;
}

/**
 * A reader that shows of each profile only what the viewer could have queried. It goes by the configuration as it is now,
 * since a stored profile may be older than a rule.
 */
export function withPermittedProfiles(
  reader: CatalogReader,
  sources: readonly ConfiguredSource[],
  viewer: Viewer,
): CatalogReader {
  const sourceAt = (path: string): ConfiguredSource | undefined => sources.find(({ name }) => name === sourceOf(path));
  const named = valuesNamedIn(viewer.question ?? '');

  /** What may help to find the table. */
  function usable({ path, profile, table }: StoredEntry): Profile | undefined {
    const source = sourceAt(path);
    if (!profile || !source?.profile || !viewer.mayQuery) return undefined;
    const denied = source.deny.deniedColumns([source.name, ...namesOfPath(path)], table?.columns ?? []);
    return { ...profile, columns: profile.columns.filter(({ column }) => !denied.has(column)) };
  }

  function shown(entry: StoredEntry): StoredEntry {
    const generated = viewer.descriptionsHaveValues && !viewer.mayQuery ? undefined : entry.generated;
    const profile = usable(entry);
    if (!profile || viewer.seesAllValues || sourceAt(entry.path)?.profile === true)
      return { ...entry, generated, profile };
    const columns = profile.columns.map(({ values = [], ...column }) => {
      const matched = named(values);
      return matched.length > 0 ? { ...column, matched_values: matched } : column;
    });
    return { ...entry, generated, profile: { ...profile, columns } };
  }

  const isRestricted = ({ path, kind }: ShapeMatch): boolean => {
    const source = sourceAt(path);
    return kind === 'table' && !(viewer.mayQuery && source?.profile && source.deny.isEmpty);
  };

  /** That a table is found by a word would give away that it holds the word. */
  async function withoutHiddenValues(match: ShapeMatch): Promise<ShapeMatch> {
    const hasValues = match.counts.some(([, counts]) => withFieldFrom(counts, 0, 'values') !== counts);
    const entry = hasValues && isRestricted(match) ? await reader.entry(match.path) : undefined;
    if (!entry?.profile) return match;
    const permitted = termCounter()({ ...entry, profile: usable(entry) }).counts;
    const counts = match.counts.map(([term, all]): [string, number] => [
      term,
      withFieldFrom(all, permitted.get(term) ?? 0, 'values'),
    ]);
    return { ...match, counts: counts.filter(([, rest]) => rest > 0) };
  }

  return {
    ...reader,
    async shapeMatches(terms, prefixes, filter) {
      const matches = await reader.shapeMatches(terms, prefixes, filter);
      if (!matches.some(isRestricted)) return matches;
      return (await Promise.all(matches.map(withoutHiddenValues))).filter(({ counts }) => counts.length > 0);
    },
    entry: (path) => reader.entry(path).then((entry) => entry && shown(entry)),
    entries: async (page, options) => (await reader.entries(page, options)).map(shown),
  };
}
