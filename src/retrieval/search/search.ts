import type { EntryFilter } from '../../adapters/store/filter.js';
import type { Family } from '../../adapters/store/field-index.js';
import type { EntrySummary } from '../../model/entry.js';
import { valuePassages } from '../../model/profile.js';
import { type Excerpt, Excerpter } from './excerpt.js';
import { mix } from '../shared/interleave.js';
import { type Index, type Rankings, rank } from '../candidates/candidates.js';
import { sum } from '../candidates/bm25f.js';
import { shardsFor } from '../shared/shards.js';

export type Hit = EntrySummary & Excerpt & { score: number; family?: Family };

export async function search(
  index: Index,
  text: string,
  filter: EntryFilter,
  { offset, limit }: { offset: number; limit: number },
): Promise<{ hits: Hit[]; total: number; modelFault?: string }> {
  const { reader } = index;
  const rankings = await rank(index, text, filter, { wanted: offset + limit });
  const { kinds, meaning, modelFault } = rankings;
  const ranked = (kinds.length > 1 ? (await mix(reader, rankings)).entries : (kinds[0]?.ranked ?? [])).slice(
    offset,
    offset + limit,
  );
  const shardsOf = await shardsFor(
    reader,
    ranked.map(({ path }) => path),
    text,
  );
  const page = new Map(
    ranked.flatMap(({ path, score }) =>
      shardsOf(path)
        .slice(0, 1)
        .map(({ path, family }) => [path, { score, family }]),
    ),
  );
  const passages = await reader.passages([...page.keys()]);
  const excerpter = excerpterFor(rankings);
  const hits: Hit[] = [];
  for (const entry of await reader.summaries([...page.keys()])) {
    const profile = entry.kind === 'table' ? (await reader.entry(entry.path))?.profile : undefined;
    const own = [...(passages.get(entry.path) ?? []), ...(profile ? valuePassages(profile) : [])];
    const nearest = meaning?.entries.get('document')?.get(entry.path)?.passage;
    hits.push({ ...entry, score: 0, ...page.get(entry.path), ...excerpter.excerpt(own, entry.description, nearest) });
  }
  return { hits, total: sum(kinds.map(({ total }) => total)), modelFault };
}

export function excerpterFor({ query, readings }: Rankings): Excerpter {
  return new Excerpter(
    query,
    readings.map(({ term }) => term),
  );
}
