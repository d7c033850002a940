import { stemmer } from 'stemmer';

/** Letters and digits with the underscores between them, and the signs that make `C++` and `C#` names. */
const WORD = /[\p{L}\p{N}][\p{L}\p{N}\p{M}_]{0,255}(?:(?<=[A-Za-z])(?:\+\+|#)(?![\p{L}\p{N}]))?/gu;
const UNSPACED = /([\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]+)/u;
/** Between the words of an identifier. The `s` of `APIs` starts no word. */
const INNER_BOUNDARY = /_+|(?<=[\p{Ll}\p{N}])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}(?!s(?!\p{Ll}))\p{Ll})/u;
const ACCENTS = /[\u0300-\u036f]/g;
const REMEMBERED_WORDS = 100_000;

/** The search terms of one word as it was written. */
export interface WordTerms {
  /** `order` and `id` for `orderId`. */
  parts: string[];
  /** `orderid`, for a word of several parts. */
  whole?: string;
}

const remembered = new Map<string, WordTerms>();
let segmenter: Intl.Segmenter | undefined;

export function wordsOf(text: string): string[] {
  return text.match(WORD) ?? [];
}

export function wordMatches(text: string): Iterable<RegExpExecArray> {
  return text.matchAll(WORD);
}

/** Lower case without accents, but not yet stemmed. */
export function fold(word: string): string {
  return word.normalize('NFKD').replace(ACCENTS, '').normalize('NFC').toLowerCase();
}

export function termsOf(word: string): WordTerms {
  let terms = remembered.get(word);
  if (!terms) {
    if (remembered.size >= REMEMBERED_WORDS) remembered.clear();
    // A slice would keep the whole text that it came from in memory.
    const copy = Buffer.from(word).toString();
    terms = split(copy);
    remembered.set(copy, terms);
  }
  return terms;
}

/** A text as terms with spaces between them. Whole identifiers come last, where they break up no phrase. */
export function indexTerms(text: string): string {
  const terms: string[] = [];
  const wholes: string[] = [];
  for (const word of wordsOf(text)) {
    const { parts, whole } = termsOf(word);
    for (const part of parts) terms.push(part);
    if (whole) wholes.push(whole);
  }
  return terms.concat(wholes).join(' ');
}

function split(word: string): WordTerms {
  const runs = word.normalize('NFC').split(UNSPACED);
  // `split` puts what the pattern captured at the odd places.
  const parts = runs.flatMap((run, place) => (place % 2 ? segment(run) : identifierParts(run).map(stemmer)));
  const isIdentifier = runs.length === 1 && parts.length > 1;
  return { parts, whole: isIdentifier ? stemmer(identifierParts(word).join('')) : undefined };
}

function identifierParts(run: string): string[] {
  return run
    .normalize('NFKC')
    .split(INNER_BOUNDARY)
    .flatMap((part) => wordsOf(fold(part)));
}

function segment(run: string): string[] {
  segmenter ??= new Intl.Segmenter('und', { granularity: 'word' });
  return Array.from(segmenter.segment(run), (piece) => piece.segment.normalize('NFKC'));
}
