import { stemmer } from 'stemmer';
import type { TermQuery } from '../../adapters/store/reader.js';
import type { Passage } from '../../model/entry.js';
import { termsOf, wordMatches } from '../../model/terms/terms.js';
import { oneLine, safeCut, shorten } from '../../support/wording.js';

const EXCERPT_CHARS = 200;
const LEAD_CHARS = 40;
/** About as much as one rare word. */
const NEAREST_WORTH = 3;
const SPACE = 32;
const OPENING_CHARS = 2000;
/** Of one entry. A longer one is still found, but its excerpt comes from this much of it. */
const MAX_SCANNED_CHARS = 1_000_000;

interface Hit {
  offset: number;
  term: string;
}

export interface Answer {
  passage: Passage;
  /** Where in its text the words stand closest. */
  start: number;
  score: number;
}

export interface Excerpt {
  excerpt: string;
  section?: string;
  anchor?: string;
}

/** Picks, for one query, the passage of an entry that answers it best and the stretch of that passage to show. */
export class Excerpter {
  private readonly terms: Set<string>;
  private readonly prefixes: string[];
  /** Finds the few words that are worth splitting and stemming. A stem's last letters may not be the word's. */
  private readonly probe: RegExp;
  private readonly termsByWord = new Map<string, string[]>();

  constructor(query: TermQuery, stems: string[] = []) {
    this.terms = new Set([...[...query.terms, ...query.phrases.flat()].map(stemmer), ...stems]);
    this.prefixes = query.prefixes.map(stemmer);
    const starts = [...this.terms, ...this.prefixes].map((stem) =>
      stem.slice(0, Math.max(1, Math.min(4, stem.length - 1))),
    );
    const alternatives = [...starts.filter((start) => /^\w+$/.test(start)), '[^\\0-~]', '\\w[+#]'];
    this.probe = new RegExp(`(?:${alternatives.join('|')})[^\\0- ]*`, 'gi');
  }

  /** `nearest` is the place of the passage that is closest in meaning. */
  excerpt(passages: Passage[], description?: string, nearest?: number): Excerpt {
    const [best] = this.answers(passages, nearest);
    if (!best) return { excerpt: shorten(description ?? openingOf(passages) ?? '', EXCERPT_CHARS) };
    return { excerpt: cut(best.passage.text, best.start), section: best.passage.heading, anchor: best.passage.anchor };
  }

  /** The passages that have something of the query, best first. */
  answers(passages: Passage[], nearest?: number): Answer[] {
    let budget = MAX_SCANNED_CHARS;
    const scanned = passages.map((passage) => {
      const hits = this.hits(passage.text.slice(0, Math.max(0, budget)));
      budget -= passage.text.length;
      return { passage, hits, inHeading: termSet(this.hits(passage.heading ?? '')) };
    });

    // A term that few passages have says more about where the answer is.
    const spread = new Map<string, number>();
    for (const { hits, inHeading } of scanned) {
      for (const term of new Set([...termSet(hits), ...inHeading])) spread.set(term, (spread.get(term) ?? 0) + 1);
    }
    const worth = (terms: Iterable<string>): number =>
      [...terms].reduce((sum, term) => sum + 1 + 1 / (spread.get(term) ?? 1), 0);

    return scanned
      .map(({ passage, hits, inHeading }, at) => {
        const window = bestWindow(hits, worth);
        const byMeaning = at === nearest ? NEAREST_WORTH : 0;
        return {
          passage,
          start: window.start,
          score: window.score + worth(termSet(hits)) / 2 + worth(inHeading) + byMeaning,
        };
      })
      .filter(({ passage, score }) => passage.text && score > 0)
      .sort((a, b) => b.score - a.score);
  }

  termsIn(text: string): Set<string> {
    return termSet(this.hits(text.slice(0, MAX_SCANNED_CHARS)));
  }

  private hits(text: string): Hit[] {
    const hits: Hit[] = [];
    for (const { index, 0: rest } of text.matchAll(this.probe)) {
      let start = index;
      while (text.charCodeAt(start - 1) > SPACE) start--;
      for (const match of wordMatches(text.slice(start, index + rest.length))) {
        for (const term of this.matching(match[0])) hits.push({ offset: start + match.index, term });
      }
    }
    return hits;
  }

  private matching(word: string): string[] {
    let matched = this.termsByWord.get(word);
    if (!matched) {
      const { own, inner } = termsOf(word);
      matched = [...own, ...inner]
        .map(stemmer)
        .flatMap((stem) =>
          this.terms.has(stem) ? stem : (this.prefixes.find((prefix) => stem.startsWith(prefix)) ?? []),
        );
      this.termsByWord.set(word, matched);
    }
    return matched;
  }
}

/** The start of an entry's text. */
export function openingOf(passages: Passage[]): string | undefined {
  const first = passages.find(({ text }) => text);
  return first && oneLine(first.text.slice(0, OPENING_CHARS));
}

function termSet(hits: Hit[]): Set<string> {
  return new Set(hits.map((hit) => hit.term));
}

function bestWindow(hits: Hit[], worth: (terms: Iterable<string>) => number): { start: number; score: number } {
  let best = { start: 0, score: 0 };
  let end = 0;
  hits.forEach(({ offset }, first) => {
    while ((hits[end]?.offset ?? Number.POSITIVE_INFINITY) < offset + EXCERPT_CHARS - 2 * LEAD_CHARS) end++;
    const score = worth(termSet(hits.slice(first, end)));
    if (score > best.score) best = { start: offset, score };
  });
  return best;
}

/** Starts a little before `offset`, and starts and ends between words where the script has spaces. */
function cut(text: string, offset: number): string {
  const from = Math.min(offset - LEAD_CHARS, text.length - EXCERPT_CHARS);
  const space = text.indexOf(' ', from);
  const start = from <= 0 ? 0 : space >= 0 && space < offset ? space + 1 : offset;
  const limit = start + EXCERPT_CHARS;
  const lastSpace = text.lastIndexOf(' ', limit);
  const end = limit >= text.length ? text.length : lastSpace > limit - LEAD_CHARS ? lastSpace : safeCut(text, limit);
  return `${start > 0 ? '…' : ''}${oneLine(text.slice(start, end))}${end < text.length ? '…' : ''}`;
}
