import type { CatalogReader } from '../../adapters/store/reader.js';
import { offerOf } from '../../execution/computations/contract.js';
import { sourceOf } from '../../model/paths.js';
import type { ConfiguredSource } from '../../sources/source-type.js';
import type { Rankings } from '../candidates/candidates.js';
import { excerpterFor } from '../search/search.js';
import type { Shard } from '../shared/shards.js';
import type { Card } from './snippet.js';
import { documentCard } from './document-snippet.js';
import type { Notation } from './notation.js';
import { tableCard } from './table-card.js';
import { toolCard } from './tool-card.js';

/** Returns the function that reads an entry and makes its card for this question, if it has anything to say. */
export function cardMaker(
  reader: CatalogReader,
  rankings: Rankings,
  definitions: ReadonlySet<string>,
  sources: readonly ConfiguredSource[],
  notation: Notation,
): (shard: Shard) => Promise<Card | undefined> {
  const interest = new Map(
    rankings.readings.toSorted((a, b) => a.strength - b.strength).map(({ term, strength }) => [term, strength]),
  );
  const excerpter = excerpterFor({ ...rankings, readings: [] });
  return async ({ path, family }) => {
    const entry = await reader.entry(path);
    if (!entry) return undefined;
    if (entry.kind === 'tool') return toolCard(entry);
    if (entry.kind === 'table')
      return tableCard(entry, family, await reader.linksFrom([family?.newest ?? path]), {
        interest,
        source: sources.find(({ name }) => name === sourceOf(path)),
        notation,
      });
    const passages = (await reader.passages([path])).get(path) ?? [];
    const nearest = rankings.meaning?.entries.get('document')?.get(path)?.passage;
    return documentCard(
      entry,
      excerpter.answers(passages, nearest),
      definitions.has(path),
      await offerOf(entry, sources, reader),
    );
  };
}
