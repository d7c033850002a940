import { stemmer } from 'stemmer';
import { FUNCTION_WORDS, STOP_WORDS } from '../../model/terms/stop-words.js';
import { isUnspaced, termsOf, wordMatches, wordsOf } from '../../model/terms/terms.js';
import { MAX_TERMS, SHORT_QUERY_WORDS, SHORTEST_PREFIX } from './words.js';

const PHRASE = /["“„]([^"“”„]*)["”“]/g;

/** A text as terms for the full-text index of documents. */
export interface Keywords {
  /** One term for each stem outside quotes. */
  terms: string[];
  phrases: string[][];
  /** The terms that also match as prefixes. Some do so only if no document has them as a whole word. */
  prefixes: { term: string; onlyIfUnknown: boolean }[];
}

export function isAllQuoted(text: string): boolean {
  return wordsOf(text.replace(PHRASE, ' ')).length === 0;
}

/**
 * Accepts any text. Quotes make a phrase and `word*` a prefix; nothing else is syntax.
 * In a question, function words are dropped too, and the words of a whole sentence are taken to be complete.
 */
export function keywordsOf(text: string, { isQuestion }: { isQuestion: boolean }): Keywords {
  const phrases = Array.from(text.matchAll(PHRASE), ([, quoted = '']) =>
    wordsOf(quoted).flatMap((word) => termsOf(word).own),
  ).filter((phrase) => phrase.length > 0);

  const unquoted = text.replace(PHRASE, ' ');
  const all = Array.from(wordMatches(unquoted), ({ 0: word, index }) => ({
    word,
    isStarred: unquoted[index + word.length] === '*',
  }));
  const isStopWord = (word: string): boolean => STOP_WORDS.has(word) || (isQuestion && FUNCTION_WORDS.has(word));
  const contentWords = all.filter(({ word, isStarred }) => isStarred || !isStopWord(word.toLowerCase()));
  const words = (contentWords.length > 0 || phrases.length > 0 ? contentWords : all)
    .slice(0, MAX_TERMS)
    .map(({ word, isStarred }) => ({ terms: searchTermsOf(word), isStarred }));

  const isSentence = isQuestion && all.length > SHORT_QUERY_WORDS;
  const prefixes = words.flatMap(({ terms, isStarred }, at) => {
    const term = terms.at(-1);
    if (!term) return [];
    if (isStarred || isUnspaced(term)) return { term, onlyIfUnknown: false };
    if (isSentence || stemmer(term).length < SHORTEST_PREFIX) return [];
    const endsShortQuery = at === words.length - 1 && words.length <= SHORT_QUERY_WORDS;
    return { term, onlyIfUnknown: !endsShortQuery };
  });
  const byStem = new Map(words.flatMap(({ terms }) => terms).map((term) => [stemmer(term), term]));
  return { terms: [...byStem.values()].slice(0, MAX_TERMS), phrases, prefixes };
}

function searchTermsOf(word: string): string[] {
  const { own, inner } = termsOf(word);
  return [...inner.filter((term) => !isUnspaced(term)), ...own];
}
