import type { Passage } from '../../model/entry.js';
import { oneLine, safeCut, shorten } from '../../support/wording.js';
import type { PassageMatch } from '../shared/passage-matcher.js';

const EXCERPT_CHARS = 200;
/** An excerpt starts about this far before the first matching term. */
const LEAD_IN_CHARS = 40;
const OPENING_CHARS = 2000;

/** The text that a search result shows, with the section that it comes from. */
export interface Excerpt {
  excerpt: string;
  section?: string;
  anchor?: string;
}

/** Cuts the excerpt from the best passage. If no passage matches, the description or the entry's opening stands in. */
export function excerptOf(best: PassageMatch | undefined, passages: Passage[], description?: string): Excerpt {
  if (!best) return { excerpt: shorten(description ?? openingOf(passages) ?? '', EXCERPT_CHARS) };
  const { text, heading, anchor } = best.passage;
  return { excerpt: cutAround(text, best.start), section: heading, anchor };
}

/** The start of an entry's text. */
export function openingOf(passages: Passage[]): string | undefined {
  const first = passages.find(({ text }) => text);
  return first && oneLine(first.text.slice(0, OPENING_CHARS));
}

/** Starts a little before `offset`. In a script that has spaces, it cuts between words. */
function cutAround(text: string, offset: number): string {
  const start = excerptStart(text, offset);
  const end = excerptEnd(text, start + EXCERPT_CHARS);
  return `${start > 0 ? '…' : ''}${oneLine(text.slice(start, end))}${end < text.length ? '…' : ''}`;
}

function excerptStart(text: string, offset: number): number {
  const earliest = Math.min(offset - LEAD_IN_CHARS, text.length - EXCERPT_CHARS);
  if (earliest <= 0) return 0;
  const space = text.indexOf(' ', earliest);
  return space >= 0 && space < offset ? space + 1 : offset;
}

function excerptEnd(text: string, latest: number): number {
  if (latest >= text.length) return text.length;
  const space = text.lastIndexOf(' ', latest);
  return space > latest - LEAD_IN_CHARS ? space : safeCut(text, latest);
}
