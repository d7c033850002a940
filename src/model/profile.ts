import { stemmer } from 'stemmer';
import * as z from 'zod';
import type { Column, Passage } from './entry.js';
import { stricterChoice } from './restrictions.js';
import { withTraits } from './setting-traits.js';
import { STOP_WORDS } from './terms/stop-words.js';
import { subwordsOf, wordsOf } from './terms/terms.js';

export const profileSetting = withTraits(
  z
    .union([z.boolean(), z.literal('match')], 'must be true, false or match')
    .describe(
      'With `match`, sampled values help to find a table, and show when a question names them. `true` also lists them; `false` reads no rows',
    ),
  { stricter: stricterChoice(false, 'match', true) },
);
export type ProfileMode = z.infer<typeof profileSetting>;

export const SAMPLE_ROWS = 1000;
/** A sample keeps this many characters of a value. A value that long is not a category. */
export const SAMPLE_CHARS = 81;

/**
 * The sampled values of each column. `undefined` stands for a value that is not worth keeping as text, such as bytes.
 */
export type Sample = Map<string, (string | null | undefined)[]>;

const columnProfileSchema = z.object({
  column: z.string(),
  null_share: z.number().optional(),
  values: z.array(z.string()).optional().describe('All that the sample had, where they are few'),
  matched_values: z.array(z.string()).optional().describe('In place of `values`: those that the question names'),
});
export const profileSchema = z.object({
  taken_at: z.string(),
  rows: z.number().describe('In the sample'),
  columns: z.array(columnProfileSchema),
});
export type Profile = z.infer<typeof profileSchema>;

/** Makes a sample from rows whose cells are in the order of `columns`. */
export function sampleOf(columns: Column[], rows: unknown[][]): Sample {
  const cell = (value: unknown): string | null | undefined =>
    value === null || typeof value === 'string' ? value : undefined;
  return new Map(columns.map(({ name }, at) => [name, rows.map((row) => cell(row[at]))]));
}

/** Whether a count has changed by at least this share. Any change from zero counts, and an unknown count never does. */
export function hasMoved(before: number | undefined, now: number | undefined, share: number): boolean {
  return before !== undefined && now !== undefined && now !== before && Math.abs(now - before) >= share * before;
}

export function valuePassages({ columns }: Profile): Passage[] {
  return columns.flatMap(({ column, matched_values, values = matched_values }) =>
    values ? { text: `${column}: ${values.join(', ')} (sampled)` } : [],
  );
}

/**
 * Returns a filter that keeps the values whose words all appear in the question, in the same order and side by side.
 */
export function valuesNamedIn(question: string): (values: string[]) => string[] {
  const spaced = (words: string[]): string => ` ${words.join(' ')} `;
  const stemsOf = (text: string): string[] => subwordsOf(text).map(stemmer);
  let stems: string | undefined;
  const isNamed = (value: string): boolean => {
    const pieces = subwordsOf(value);
    // A code such as IT or A is also a common word, so its spelling must match.
    if (pieces.every((piece) => STOP_WORDS.has(piece) || /^[a-z]$/.test(piece)))
      return pieces.length > 0 && spaced(wordsOf(question)).includes(spaced(wordsOf(value)));
    stems ??= spaced(stemsOf(question));
    return stems.includes(spaced(stemsOf(value)));
  };
  return (values) => (question === '' ? [] : values.filter(isNamed));
}
