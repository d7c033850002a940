import { stemmer } from 'stemmer';
import type { EntryFilter } from '../../adapters/store/filter.js';
import type { EntryReader, SearchReader, TermQuery } from '../../adapters/store/reader.js';
import type { EntrySummary } from '../../model/entry.js';
import { isStale } from '../../model/staleness.js';
import { STOP_WORDS } from '../../model/terms/stop-words.js';
import { piecesOf } from '../../model/terms/terms.js';
import type { Near } from '../embeddings/similarity.js';
import { inOrder, type Ranked } from './ranking.js';
import { WEIGHTS } from '../weights.js';

/** What is left of the score of a document that is no longer current. */
const DEPRECATED_SHARE = 0.5;
const STALE_SHARE = 0.7;
/** BM25 alone puts a short page that mentions a subject above a longer one that is named for it. */
const NAMESAKE_GAIN = 1.5;
/** This many are fetched for any page of results, so each page sees the same namesakes. */
const SPARE_CANDIDATES = 20;

/** Fetches more candidates until none that is left could pass one of the first `wanted`, so that pages never overlap. */
export async function rankDocuments(
  reader: SearchReader & EntryReader,
  { text, query }: { text: string; query: TermQuery },
  filter: EntryFilter,
  wanted: number,
  near: Map<string, Near> = new Map(),
): Promise<{ ranked: Ranked[]; total: number }> {
  const hasTerms = query.terms.length + query.prefixes.length + query.phrases.length > 0;
  const nearPaths = [...near.keys()];
  const subject = subjectOf(text);
  for (let fetched = wanted + SPARE_CANDIDATES; ; fetched *= 4) {
    const { best, also, total } = hasTerms
      ? await reader.candidates(query, filter, fetched, nearPaths)
      : { best: [], also: [], total: 0 };
    // The scale of BM25 differs from catalog to catalog, and from query to query.
    const perMargin = WEIGHTS.documentMeaning * (best[0]?.score ?? 1);
    const scoreOf = (document: EntrySummary, byWords: number): Ranked => ({
      path: document.path,
      score: (byWords + perMargin * (near.get(document.path)?.margin ?? 0)) * currency(document),
    });
    const namesakes = best.slice(0, SPARE_CANDIDATES).filter(({ title }) => subject && subjectOf(title) === subject);
    const matching = new Map(
      [...best, ...also].map((match) => [
        match.path,
        scoreOf(match, match.score * (namesakes.includes(match) ? NAMESAKE_GAIN : 1)),
      ]),
    );
    const unworded = query.phrases.length > 0 ? [] : nearPaths.filter((path) => !matching.has(path));
    const byMeaning = unworded.length > 0 ? await reader.summaries(unworded) : [];
    const ranked = inOrder([...matching.values(), ...byMeaning.map((document) => scoreOf(document, 0))]);
    if (best.length >= total || (ranked[wanted - 1]?.score ?? 0) >= (best.at(-1)?.score ?? 0))
      return { ranked, total: total + byMeaning.length };
  }
}

function subjectOf(text: string): string {
  return piecesOf(text)
    .flatMap((word) => (STOP_WORDS.has(word) ? [] : stemmer(word)))
    .join(' ');
}

function currency(document: EntrySummary): number {
  return (document.status === 'deprecated' ? DEPRECATED_SHARE : 1) * (isStale(document) ? STALE_SHARE : 1);
}
