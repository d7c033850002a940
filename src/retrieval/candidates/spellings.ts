import { distance } from 'fastest-levenshtein';
import { isShortFor } from '../../model/terms/terms.js';
import type { AskedWord } from '../question/words.js';
import { WEIGHTS } from '../weights.js';

/** The stems by which names may spell a word, each with how surely it does, up to 1. */
export function spellingsOf(asked: AskedWord, nameWords: ReadonlyMap<string, string>): Map<string, number> {
  const spellings = new Map<string, number>();
  const isKnown = nameWords.has(asked.stem);
  if (/^\p{L}{2,}$/u.test(asked.word))
    for (const [term, word] of nameWords) {
      const likeness =
        likenessOf(asked, term) || Number(!isKnown && (isSlipFor(asked.word, word) || isSlipFor(asked.stem, term)));
      if (likeness > 0) spellings.set(term, likeness * WEIGHTS.spelling);
    }
  for (const term of asked.initials) if (nameWords.has(term)) spellings.set(term, WEIGHTS.spelling / 2);
  for (const term of [asked.stem, ...asked.compounds]) spellings.set(term, 1);
  return spellings;
}

function likenessOf({ word, stem }: AskedWord, term: string): number {
  if (term.length < 3) return 0;
  // `language` in `countrylanguage`.
  if (stem.length >= 4 && term.length >= stem.length + 2 && (term.startsWith(stem) || term.endsWith(stem))) return 1;
  if (term.length >= 4 && word.length >= term.length + 3 && (word.endsWith(term) || stem.endsWith(term))) return 0.5;
  if (term[0] !== word[0]) return 0;
  // `cust`, and `qty`.
  if (word.length > term.length && word.startsWith(term)) return term.length > 3 ? 1 : 0.5;
  return word.length > term.length + 1 && isShortFor(term, word) && !/^.+[aeiou]/.test(term) ? 0.5 : 0;
}

function isSlipFor(typed: string, term: string): boolean {
  if (typed[0] !== term[0] || typed.length < 4 || Math.abs(typed.length - term.length) > 2) return false;
  const edits = distance(typed, term);
  const isSwap = edits === 2 && [...typed].sort().join() === [...term].sort().join();
  return isSwap || edits <= (typed.length >= 8 ? 2 : typed.length >= 5 ? 1 : 0);
}
