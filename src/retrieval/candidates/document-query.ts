import type { DocumentIndexReader, TermQuery } from '../../adapters/store/reader.js';
import type { Keywords } from '../question/keywords.js';
import { SHORTEST_PREFIX } from '../question/words.js';

const SUFFIXES = ['ation', 'ating', 'ing', 'ion', 'ment', 'ence', 'ance', 'able', 'ity', 'ive', 'ize', 'ization'];

type TermLookup = Pick<DocumentIndexReader, 'unknownTerms'>;

/** Makes the query for the full-text index. A term that no document has is dropped, or taken as an unfinished word. */
export async function documentQuery(reader: TermLookup, keywords: Keywords): Promise<TermQuery> {
  const unknown = new Set(await reader.unknownTerms(keywords.terms));
  const knownTerms = keywords.terms.filter((term) => !unknown.has(term));
  const prefixes = keywords.prefixes
    .filter(({ term, onlyIfUnknown }) => !onlyIfUnknown || unknown.has(term))
    .map(({ term }) => term);
  const unfinished = prefixes.filter((prefix) => unknown.has(prefix));
  return {
    terms: [...new Set([...knownTerms, ...(await stemsOfUnfinished(reader, unfinished))])],
    prefixes: [...new Set(prefixes)],
    phrases: keywords.phrases,
  };
}

/**
 * A word that stops inside its suffix is longer than its stem, so it fails as a prefix: the index has `configur`, which does
 * not start with `configurat`. Returns the longest indexed stem of each such word.
 */
async function stemsOfUnfinished(reader: TermLookup, words: string[]): Promise<string[]> {
  const guesses = words.map(possibleStems);
  if (guesses.flat().length === 0) return [];
  const unknown = new Set(await reader.unknownTerms(guesses.flat()));
  return guesses.flatMap((stems) => stems.find((stem) => !unknown.has(stem)) ?? []);
}

function possibleStems(word: string): string[] {
  const startsSuffix = (ending: string): boolean => SUFFIXES.some((suffix) => suffix.startsWith(ending));
  return [1, 2, 3, 4]
    .map((letters) => word.slice(0, -letters))
    .filter((stem) => stem.length >= SHORTEST_PREFIX && startsSuffix(word.slice(stem.length)));
}
