import { tokenCounter } from '../../support/token-count.js';
import { shorten } from '../../support/wording.js';
import type { Message } from './chat.js';

/** Tokens are counted in o200k, and a model with a smaller vocabulary needs more of them. */
const MARGIN = 1.25;
/** The tokens that a chat template puts around each message. */
const PER_MESSAGE = 10;

export interface PromptMeasure {
  /** Estimates high, because a server may silently cut a prompt that is too long. */
  tokens(text: string): number;
  prompt(messages: Message[]): number;
  /** Returns the start of a text, within this number of tokens. */
  cut(text: string, tokens: number): string;
}

export async function promptMeasure(): Promise<PromptMeasure> {
  const count = await tokenCounter();
  function tokens(text: string): number {
    // Many vocabularies need a token for each digit, and several for a letter outside ASCII.
    const digits = text.match(/\d/g)?.length ?? 0;
    const nonAscii = text.match(/[^\0-~]/g)?.length ?? 0;
    return Math.ceil(count(text) * MARGIN + digits / 2 + nonAscii);
  }
  return {
    tokens,
    prompt: (messages) => messages.reduce((total, { content }) => total + tokens(content) + PER_MESSAGE, 0),
    cut(text, limit) {
      // Cut by characters first, because counting takes quadratic time on a long run without spaces.
      let short = shorten(text, Math.max(1, Math.floor(limit) * 8));
      for (let size = tokens(short); size > limit && short.length > 1; size = tokens(short))
        short = shorten(short, Math.max(1, Math.floor((0.95 * short.length * limit) / size)));
      return short;
    },
  };
}
