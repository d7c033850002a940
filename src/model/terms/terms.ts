/** Letters and digits with the underscores between them, and the signs that make `C++` and `C#` names. */
const WORD = /[\p{L}\p{N}][\p{L}\p{N}\p{M}_]{0,255}(?:(?<=[A-Za-z])(?:\+\+|#)(?![\p{L}\p{N}]))?/gu;
const UNSPACED = /([\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]+)/u;
/** Between the words of an identifier. The `s` of `APIs` starts no word. */
const INNER_BOUNDARY = /_+|(?<=[\p{Ll}\p{N}])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}(?!s(?!\p{Ll}))\p{Ll})/u;
/** A stretch of text that may be more than one plain ASCII word: it has a change of case, a sign or another script in it. */
const INTRICATE =
  /(?:\b(?:[A-Z]?[a-z\d]+[A-Z_+#\x80-\uffff]|[A-Z]+[_+#\x80-\uffff]|[A-Z]{2,}[a-z\d])|[_\x80-\uffff])[\w+#\x80-\uffff]*/g;
const PLAIN_NAME = /^(?=.{0,255}$)(?:[a-z]+|\d+)(?:_(?:[a-z]+|\d+))*$/;
const ACCENTS = /[\u0300-\u036f]/g;
const REMEMBERED_STRETCHES = 20_000;

/** The search terms of one word as it was written: in lower case and without accents, but with their endings. */
export interface WordTerms {
  /** What stands in its place in a phrase: `orderid` for `order_id`, and the words in a run of unspaced script. */
  own: string[];
  /** What else finds it: `order` and `id`, or each ending of an unspaced word, since that may be a compound. */
  inner: string[];
}

const remembered = new Map<string, Record<keyof WordTerms, string>>();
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

export function isUnspaced(term: string): boolean {
  return UNSPACED.test(term);
}

export function termsOf(word: string): WordTerms {
  const spelled = word.replace(/\+\+$/, 'plusplus').replace(/#$/, 'sharp');
  if (/^[A-Za-z][a-z]*$/.test(spelled)) return { own: [spelled.toLowerCase()], inner: [] };
  if (/^\w+$/.test(spelled)) return joined(spelled.split(INNER_BOUNDARY).flatMap((part) => part.toLowerCase() || []));
  // `split` puts what the pattern captured at the odd places.
  const runs = spelled
    .normalize('NFC')
    .split(UNSPACED)
    .map((run, place) => (place % 2 ? segmented(run) : joined(accentedParts(run))));
  return { own: runs.flatMap(({ own }) => own), inner: runs.flatMap(({ inner }) => inner) };
}

/**
 * A text whose terms come out when it is split at ASCII punctuation and put in lower case. An index does that much many
 * times faster than we could, so plain words pass untouched. Inner terms come last, where they break up no phrase.
 */
export function indexText(text: string): string {
  let inner = '';
  const own = text.replace(INTRICATE, (stretch) => {
    const terms = remembered.get(stretch) ?? remember(stretch);
    inner += terms.inner;
    return terms.own;
  });
  return own + inner;
}

function remember(stretch: string): Record<keyof WordTerms, string> {
  if (remembered.size >= REMEMBERED_STRETCHES) remembered.clear();
  // A slice would keep the whole text that it came from in memory.
  const copy = Buffer.from(stretch).toString();
  const terms = { own: '', inner: '' };
  for (const { own, inner } of wordsOf(copy).map(termsOf)) {
    terms.own += ` ${own.join(' ')}`;
    if (inner.length > 0) terms.inner += ` ${inner.join(' ')}`;
  }
  terms.own ||= ' ';
  remembered.set(copy, terms);
  return terms;
}

function joined(parts: string[]): WordTerms {
  return parts.length > 1 ? { own: [parts.join('')], inner: parts } : { own: parts, inner: [] };
}

function accentedParts(run: string): string[] {
  return run
    .normalize('NFKC')
    .split(INNER_BOUNDARY)
    .flatMap((part) => wordsOf(fold(part)));
}

function segmented(run: string): WordTerms {
  segmenter ??= new Intl.Segmenter('und', { granularity: 'word' });
  const own = Array.from(segmenter.segment(run), (piece) => piece.segment.normalize('NFKC'));
  const endings = (word: string): string[] =>
    Array.from(word.matchAll(/\p{sc=Han}|\p{L}(?=.)/gu), ({ index }) => word.slice(index)).filter(
      (ending) => ending !== word,
    );
  return { own, inner: own.flatMap(endings) };
}

/** The smallest words of a text: `orderLine2` gives `order`, `line` and `2`. */
export function piecesOf(text: string): string[] {
  // Most names are this plain, and a large schema has very many.
  if (PLAIN_NAME.test(text)) return text.split('_');
  return wordsOf(text).flatMap((word) => {
    const { own, inner } = termsOf(word);
    const parts = inner.length > 0 && !isUnspaced(word) ? inner : own;
    return parts.flatMap((part) =>
      /^[a-z]{2,}\d+$|^\d+[a-z]{3,}$/.test(part) ? (part.match(/\d+|\D+/g) ?? []) : part,
    );
  });
}

/** Whether it starts as the word does, and has nothing but the word's letters, in their order: `qty` for `quantity`. */
export function isShortFor(short: string, word: string): boolean {
  let found = 0;
  for (const letter of word) if (letter === short[found]) found++;
  return short[0] === word[0] && found === short.length;
}
