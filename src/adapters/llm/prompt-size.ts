import { tokenCounter } from '../../support/token-count.js';
import { shorten } from '../../support/wording.js';
import type { Message } from './chat.js';

/** For a smaller vocabulary than o200k. */
const MARGIN = 1.25;
/** What a template puts around a message. */
const PER_MESSAGE = 10;

export interface Measure {
  /** On the high side, since a server may cut a longer prompt in silence. */
  tokens(text: string): number;
  prompt(messages: Message[]): number;
  /** The start of a text that takes at most so many tokens. */
  cut(text: string, tokens: number): string;
}

export async function promptMeasure(): Promise<Measure> {
  const count = await tokenCounter();
  // Many vocabularies have a token for each digit, and several for a letter outside ASCII.
  const tokens = (text: string): number =>
    Math.ceil(count(text) * MARGIN + (text.match(/\d/g)?.length ?? 0) / 2 + (text.match(/[^\0-~]/g)?.length ?? 0));
  return {
    tokens,
    prompt: (messages) => messages.reduce((total, { content }) => total + tokens(content) + PER_MESSAGE, 0),
    cut(text, most) {
      // Counting takes the square of a run without spaces, and no token is this long.
      let short = shorten(text, Math.max(1, Math.floor(most) * 8));
      for (let size = tokens(short); size > most && short.length > 1; size = tokens(short))
        short = shorten(short, Math.max(1, Math.floor((0.95 * short.length * most) / size)));
      return short;
    },
  };
}
