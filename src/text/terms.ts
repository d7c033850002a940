/** Letters and digits with the underscores between them, and the signs that make `C++` and `C#` names. */
const WORD = /[\p{L}\p{N}][\p{L}\p{N}\p{M}_]{0,255}(?:(?<=[A-Za-z])(?:\+\+|#)(?![\p{L}\p{N}]))?/gu;
const UNSPACED = /([\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]+)/u;
/** Between the words of an identifier. The `s` of `APIs` starts no word. */
const INNER_BOUNDARY = /_+|(?<=[\p{Ll}\p{N}])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}(?!s(?!\p{Ll}))\p{Ll})/u;
/** A stretch of text that may be more than one plain ASCII word: it has a change of case, a sign or another script in it. */
const INTRICATE =
  /(?:\b(?:[A-Z]?[a-z\d]+[A-Z_+#\x80-\uffff]|[A-Z]+[_+#\x80-\uffff]|[A-Z]{2,}[a-z\d])|[_\x80-\uffff])[\w+#\x80-\uffff]*/g;
const ACCENTS = /[\u0300-\u036f]/g;
const REMEMBERED_STRETCHES = 20_000;

/** The search terms of one word as it was written: in lower case and without accents, but with their endings. */
export interface WordTerms {
  /** `order` and `id` for `orderId`. */
  parts: string[];
  /** `orderid`, for a word of several parts. */
  whole?: string;
}

const remembered = new Map<string, { parts: string; wholes: string }>();
let segmenter: Intl.Segmenter | undefined;

export function wordsOf(text: string): string[] {
  return text.match(WORD) ?? [];
}

export function wordMatches(text: string): Iterable<RegExpExecArray> {
  return text.matchAll(WORD);
}

/** Lower case without accents. */
export function fold(word: string): string {
  return word.normalize('NFKD').replace(ACCENTS, '').normalize('NFC').toLowerCase();
}

export function termsOf(word: string): WordTerms {
  const spelled = word.replace(/\+\+$/, 'plusplus').replace(/#$/, 'sharp');
  if (/^[A-Za-z][a-z]*$/.test(spelled)) return { parts: [spelled.toLowerCase()] };
  const isAscii = /^\w+$/.test(spelled);
  const runs = isAscii ? [spelled] : spelled.normalize('NFC').split(UNSPACED);
  // `split` puts what the pattern captured at the odd places.
  const parts = isAscii
    ? spelled
        .split(INNER_BOUNDARY)
        .filter(Boolean)
        .map((part) => part.toLowerCase())
    : runs.flatMap((run, place) => (place % 2 ? segment(run) : accentedParts(run)));
  return { parts, whole: runs.length === 1 && parts.length > 1 ? parts.join('') : undefined };
}

/**
 * A text whose terms come out when it is split at ASCII punctuation and put in lower case. An index does that much many
 * times faster than we could, so plain words pass untouched. Whole identifiers come last, where they break up no phrase.
 */
export function indexText(text: string): string {
  let wholes = '';
  const plain = text.replace(INTRICATE, (stretch) => {
    const terms = remembered.get(stretch) ?? remember(stretch);
    wholes += terms.wholes;
    return terms.parts;
  });
  return plain + wholes;
}

function remember(stretch: string): { parts: string; wholes: string } {
  if (remembered.size >= REMEMBERED_STRETCHES) remembered.clear();
  // A slice would keep the whole text that it came from in memory.
  const copy = Buffer.from(stretch).toString();
  const words = wordsOf(copy).map(termsOf);
  const terms = {
    parts: words.map(({ parts }) => parts.join(' ')).join(' ') || ' ',
    wholes: words.map(({ whole }) => (whole ? ` ${whole}` : '')).join(''),
  };
  remembered.set(copy, terms);
  return terms;
}

function accentedParts(run: string): string[] {
  return run
    .normalize('NFKC')
    .split(INNER_BOUNDARY)
    .flatMap((part) => wordsOf(fold(part)));
}

function segment(run: string): string[] {
  segmenter ??= new Intl.Segmenter('und', { granularity: 'word' });
  return Array.from(segmenter.segment(run), (piece) => piece.segment.normalize('NFKC'));
}
