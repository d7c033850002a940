import { stemmer } from 'stemmer';
import { FUNCTION_WORDS, STOP_WORDS } from '../../model/terms/stop-words.js';
import { isUnspaced, piecesOf, wordMatches } from '../../model/terms/terms.js';
import { groupBy } from '../../support/records.js';
import { WEIGHTS } from '../weights.js';

/** More would take long and add little. The rest of a pasted page is left out. */
export const MAX_TERMS = 128;
const MAX_CHARS = 10_000;
const MAX_STEPS = 8;
/** Someone who types this few words is naming a thing, and may stop short of its end. */
export const SHORT_QUERY_WORDS = 3;
export const SHORTEST_PREFIX = 3;
const STEP_END = /(?<=[.!?;])\s+|[。！？；\n]+|,? (?:and )?(?:then|finally|afterwards)\b|, and /i;
/** After a sentence's first word, these show that it is the verb of an order: "List all…", "Give me…". */
const OBJECT_START = /^(?:the|all|me|us|an?|each|every|their|out)$/;

export interface AskedWord {
  word: string;
  stem: string;
  weight: number;
  /** The places in `Question.steps` where it stands. */
  steps: number[];
  /** The stems that it makes together with the words beside it, such as `orderid`. */
  compounds: string[];
  /** Those of them that were typed as one name. */
  identifiers: string[];
  /** Such as `gdp`. */
  initials: string[];
  /** Whether it also stands for the words that start with it. */
  isOpenEnded: boolean;
}

/** A text as tables and tools are matched against it: by the smallest words, without those that carry no subject. */
export interface Question {
  text: string;
  words: AskedWord[];
  /** Its sentences, and the clauses that follow one another in time. */
  steps: string[];
}

export function parseQuestion(whole: string): Question {
  const text = whole.slice(0, MAX_CHARS);
  const parts = text.split(STEP_END).filter((step) => /\p{L}/u.test(step));
  const steps =
    parts.length > 1
      ? [...parts.slice(0, MAX_STEPS - 1), parts.slice(MAX_STEPS - 1).join(' ')].filter(Boolean)
      : [text];
  const all = steps.flatMap(wordsOfStep);
  const last = all.at(-1);
  if (last && all.length <= SHORT_QUERY_WORDS && last.stem.length >= SHORTEST_PREFIX) last.isOpenEnded = true;
  const telling = all.filter(({ word }) => !STOP_WORDS.has(word) && !FUNCTION_WORDS.has(word));
  const alike = [...groupBy(telling.length > 0 ? telling : all, ({ stem }) => stem).values()];
  return { text, steps, words: alike.slice(0, MAX_TERMS).map(merged) };
}

function wordsOfStep(text: string, step: number): AskedWord[] {
  const pieces = Array.from(wordMatches(text)).flatMap(({ 0: written, index }) => {
    const own = piecesOf(written);
    return own.map((word) => ({ word, whole: own.join(''), isStarred: text[index + written.length] === '*' }));
  });
  const run = (from: number, length: number): string[] => {
    const words = pieces.slice(Math.max(0, from), from + length).map(({ word }) => word);
    return words.length === length ? words : [];
  };
  return pieces.map(({ word, whole, isStarred }, at) => {
    const around = (length: number): string[][] =>
      Array.from({ length }, (_, back) => run(at - back, length)).filter((words) => words.length > 0);
    const isAside = /^\d+$/.test(word) || (at === 0 && OBJECT_START.test(pieces[1]?.word ?? ''));
    return {
      word,
      stem: stemmer(word),
      weight: isAside ? WEIGHTS.aside : 1,
      steps: [step],
      compounds: [whole, ...around(2).map((words) => words.join(''))].filter((joined) => joined !== word).map(stemmer),
      identifiers: whole === word ? [] : [stemmer(whole)],
      initials: [...around(3), ...around(4)]
        .filter((words) => !STOP_WORDS.has(words[0] ?? '') && !STOP_WORDS.has(words.at(-1) ?? ''))
        .map((words) => words.map((part) => part[0]).join('')),
      isOpenEnded: isStarred || isUnspaced(word),
    };
  });
}

function merged(alike: AskedWord[]): AskedWord {
  const all = <Value>(values: (word: AskedWord) => Value[]): Value[] => [...new Set(alike.flatMap(values))];
  const { word = '', stem = '' } = alike[0] ?? {};
  return {
    word,
    stem,
    weight: Math.max(...all(({ weight }) => [weight])) * (1 + WEIGHTS.repetition * Math.log(alike.length)),
    steps: all(({ steps }) => steps),
    compounds: all(({ compounds }) => compounds),
    identifiers: all(({ identifiers }) => identifiers),
    initials: all(({ initials }) => initials),
    isOpenEnded: alike.some(({ isOpenEnded }) => isOpenEnded),
  };
}
