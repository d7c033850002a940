import * as z from 'zod';
import type { Column, Passage } from './entry.js';
import { hasInvalidText } from './invalid-text.js';
import { stricterChoice } from './restrictions.js';
import { withTraits } from './setting-traits.js';

export const profileSetting = withTraits(
  z
    .union([z.boolean(), z.literal('match')], 'must be true, false or match')
    .describe(
      'With `match`, sampled values help to find a table, and show when a question names them. `true` also lists those of a column with few; `false` reads no rows',
    ),
  { stricter: stricterChoice(false, 'match', true) },
);
export type ProfileMode = z.infer<typeof profileSetting>;

export const SAMPLE_ROWS = 1000;
/** The columns that hold names or categories are read this far. A table with more rows is not taken for a lookup. */
export const LOOKUP_ROWS = 10_000;
/** A first sample, a larger one, and the last rows. */
export const MAX_ROWS_READ = SAMPLE_ROWS + LOOKUP_ROWS + SAMPLE_ROWS;
/** A join check reads no more keys than this from either of its two tables. That comes on top of their profiles. */
export const MAX_KEYS_READ = SAMPLE_ROWS + LOOKUP_ROWS;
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
  matched_values: z.array(z.string()).optional().describe('Those that the question names'),
});
export const profileSchema = z.object({
  taken_at: z.string(),
  rows: z.number().describe('In the sample'),
  filtered: z.boolean().optional().describe('Row-level security applied, so even a small sample may lack rows'),
  columns: z.array(columnProfileSchema),
});

export interface ColumnProfile extends z.infer<typeof columnProfileSchema> {
  /** In place of `values`: names, or the most frequent of many values. A caller gets only those that its question names. */
  unlisted_values?: string[];
}

export interface Profile extends z.infer<typeof profileSchema> {
  columns: ColumnProfile[];
  /** By column, whether a value occurs twice in the first sample. It serves warnings, and is shown to no caller. */
  repeats?: Record<string, boolean>;
}

/** What an engine may use to keep a read of a table short. */
export interface SampleOptions {
  /** The default is `SAMPLE_ROWS`. */
  rows?: number;
  primaryKey?: string[];
  hasRowSecurity?: boolean;
}

/** More values of a table that is larger than its first sample. */
export interface LargerSample {
  /** The first `LOOKUP_ROWS` rows. */
  first: Sample;
  /** Values from further on, if the table is larger still: its last rows, or the engine's statistics. */
  later?: Sample;
}

/** Makes a sample from rows whose cells are in the order of `columns`. */
export function sampleOf(columns: Column[], rows: unknown[][]): Sample {
  const cell = (value: unknown): string | null | undefined =>
    value === null || (typeof value === 'string' && !hasInvalidText(value)) ? value : undefined;
  return new Map(columns.map(({ name }, at) => [name, rows.map((row) => cell(row[at]))]));
}

/** A column whose values the sample does not keep whole is left out. */
export function repeatsIn(sample: Sample): Record<string, boolean> {
  return Object.fromEntries(
    [...sample].flatMap(([column, cells]) => {
      const filled = cells.filter((cell) => cell !== null);
      const isWhole = filled.every((cell) => cell !== undefined && cell.length < SAMPLE_CHARS);
      const seen = new Set<string | undefined>();
      return isWhole && filled.length > 0 ? [[column, filled.some((cell, at) => seen.add(cell).size <= at)]] : [];
    }),
  );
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
