import { compareText } from '../core/paths.js';
import { isStale } from '../core/signals.js';
import type { Candidate, EntryFilter, SearchReader, TermQuery } from '../store/reader.js';
import { type Excerpt, Excerpter } from './excerpt.js';
import { parseQuery } from './query.js';

/** What is left of the score of a document that is no longer current. */
const DEPRECATED_SHARE = 0.5;
const STALE_SHARE = 0.7;

export type Hit = Candidate & Excerpt;

export async function search(
  index: SearchReader,
  text: string,
  filter: EntryFilter,
  { offset, limit }: { offset: number; limit: number },
): Promise<{ hits: Hit[]; total: number }> {
  const query = await parseQuery(text, index);
  if (query.terms.length + query.prefixes.length + query.phrases.length === 0) return { hits: [], total: 0 };
  const { ranked, total } = await rank(index, query, filter, offset + limit);
  const page = ranked.slice(offset, offset + limit);
  const passages = await index.passages(page.map(({ path }) => path));
  const excerpter = new Excerpter(query);
  return {
    hits: page.map((hit) => ({ ...hit, ...excerpter.excerpt(passages.get(hit.path) ?? [], hit.description) })),
    total,
  };
}

/** Fetches more candidates until none that is left could pass one of the first `wanted`, so that pages never overlap. */
async function rank(
  index: SearchReader,
  query: TermQuery,
  filter: EntryFilter,
  wanted: number,
): Promise<{ ranked: Candidate[]; total: number }> {
  for (let fetched = wanted + 20; ; fetched *= 4) {
    const { best, total } = await index.candidates(query, filter, fetched);
    const ranked = best
      .map((candidate) => ({ ...candidate, score: candidate.score * currency(candidate) }))
      .sort((a, b) => b.score - a.score || compareText(a.path, b.path));
    if (best.length >= total || (ranked[wanted - 1]?.score ?? 0) >= (best.at(-1)?.score ?? 0)) return { ranked, total };
  }
}

function currency(candidate: Candidate): number {
  return (candidate.status === 'deprecated' ? DEPRECATED_SHARE : 1) * (isStale(candidate) ? STALE_SHARE : 1);
}
