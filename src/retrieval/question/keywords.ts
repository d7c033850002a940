import { stemmer } from 'stemmer';
import type { SearchReader, TermQuery } from '../../adapters/store/reader.js';
import { FUNCTION_WORDS, STOP_WORDS } from '../../model/terms/stop-words.js';
import { isUnspaced, termsOf, wordMatches, wordsOf } from '../../model/terms/terms.js';
import { MAX_TERMS, SHORT_QUERY_WORDS, SHORTEST_PREFIX } from './words.js';

const PHRASE = /["“„]([^"“”„]*)["”“]/g;
const SUFFIXES = ['ation', 'ating', 'ing', 'ion', 'ment', 'ence', 'ance', 'able', 'ity', 'ive', 'ize', 'ization'];

export function isAllQuoted(text: string): boolean {
  return wordsOf(text.replace(PHRASE, ' ')).length === 0;
}

/**
 * Turns any text at all into terms for documents. Quotes make a phrase and `word*` a prefix; nothing else is syntax.
 * Of a question, only the words that name its subject count, and each is taken to be whole.
 */
export async function parseQuery(
  text: string,
  index: Pick<SearchReader, 'unknownTerms'>,
  isQuestion: boolean,
): Promise<TermQuery> {
  const phrases = Array.from(text.matchAll(PHRASE), ([, quoted = '']) =>
    wordsOf(quoted).flatMap((word) => termsOf(word).own),
  ).filter((phrase) => phrase.length > 0);
  const loose = text.replace(PHRASE, ' ');
  const all = Array.from(wordMatches(loose), ({ 0: word, index }) => ({
    word,
    starred: loose[index + word.length] === '*',
  }));
  const isFiller = (word: string): boolean => STOP_WORDS.has(word) || (isQuestion && FUNCTION_WORDS.has(word));
  const telling = all.filter(({ word, starred }) => starred || !isFiller(word.toLowerCase()));
  const isSentence = isQuestion && all.length > SHORT_QUERY_WORDS;
  const words = (telling.length > 0 || phrases.length > 0 ? telling : all).slice(0, MAX_TERMS);

  const termLists = words.map(({ word }) => {
    const { own, inner } = termsOf(word);
    return [...inner.filter((term) => !isUnspaced(term)), ...own];
  });
  const terms = [...new Map(termLists.flat().map((term) => [stemmer(term), term])).values()].slice(0, MAX_TERMS);
  const unknown = new Set(await index.unknownTerms(terms));
  const prefixes = words.flatMap(({ starred }, at) => {
    const term = termLists[at]?.at(-1) ?? '';
    const isLast = at === words.length - 1 && words.length <= SHORT_QUERY_WORDS;
    const isOpenEnded =
      isUnspaced(term) || (!isSentence && stemmer(term).length >= SHORTEST_PREFIX && (isLast || unknown.has(term)));
    return term && (starred || isOpenEnded) ? [term] : [];
  });
  const stems = await cutStems(
    prefixes.filter((prefix) => unknown.has(prefix)),
    index,
  );
  return {
    terms: [...new Set([...terms.filter((term) => !unknown.has(term)), ...stems])],
    prefixes: [...new Set(prefixes)],
    phrases,
  };
}

/** A word that stops inside its suffix is longer than its stem: `configurat` starts no `configur`. */
async function cutStems(prefixes: string[], index: Pick<SearchReader, 'unknownTerms'>): Promise<string[]> {
  const cuts = prefixes.map((prefix) =>
    [1, 2, 3, 4]
      .map((letters) => prefix.slice(0, -letters))
      .filter(
        (stem) =>
          stem.length >= SHORTEST_PREFIX && SUFFIXES.some((suffix) => suffix.startsWith(prefix.slice(stem.length))),
      ),
  );
  const unknown = new Set(await index.unknownTerms(cuts.flat()));
  return cuts.flatMap((stems) => stems.find((stem) => !unknown.has(stem)) ?? []);
}
