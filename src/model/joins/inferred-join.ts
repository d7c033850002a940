// Joins that nobody declared. `candidates.ts` proposes them from names and keys, `catalog/joins/` checks them on rows
// where those may be read, and `infer.ts` decides from both.
import * as z from 'zod';
import type { ForeignKey, TableSchema } from '../entry.js';

export const INFERRED_JOIN = 'inferred_join';

/** Where a join comes from, weakest first. A foreign key that is declared overrules them all. */
export const joinOriginSchema = z.enum(['names', 'rows', 'keys']);
export const confidenceSchema = z.enum(['high', 'low']);
export const cardinalitySchema = z.enum(['many-to-one', 'one-to-one', 'one-to-many', 'many-to-many']);
export type Cardinality = z.infer<typeof cardinalitySchema>;

export interface Table {
  path: string;
  title: string;
  table: Pick<TableSchema, 'columns' | 'primary_key' | 'foreign_keys' | 'indexes' | 'definition'>;
  /** What rows have shown of its candidates, by `joinKey`. */
  checks?: JoinChecks;
}

export interface Join extends ForeignKey {
  source: string;
  reason: string;
}

export interface InferredJoin extends Join {
  /** Whether it is guessed from names, checked on rows, or follows from declared keys. */
  origin: z.infer<typeof joinOriginSchema>;
  confidence: z.infer<typeof confidenceSchema>;
  /** Known only from rows. */
  cardinality?: Cardinality;
}

/** A join that names suggest. */
export interface Candidate extends Join {
  /**
   * - `likely`: the names are enough.
   * - `doubtful`: it is listed, with low confidence until rows confirm it.
   * - `hint`: it is not even listed until rows confirm it.
   * - `role`: a hint that needs only plausible rows, since a role such as manager is held by too few to prove more.
   */
  strength: 'likely' | 'doubtful' | 'hint' | 'role';
}

/** What a sample of rows says of a candidate. It holds no values. */
export interface JoinCheck {
  /** `plausible` means that the values were found, but are small numbers that many keys would have. */
  verdict: 'confirmed' | 'plausible' | 'refuted' | 'unknown';
  cardinality?: Cardinality;
  /** When each table had last been profiled, in milliseconds since 1970. A later profile means that rows may have changed. */
  profiledAt: { source: number; target: number };
  /** Whether the verdict rests on so many rows that a few more would not change it. */
  isSettled?: boolean;
}

export type JoinChecks = Record<string, JoinCheck>;

/** Whether the sampled values were found in the target. */
export function rowsFit({ verdict }: Partial<JoinCheck>): boolean {
  return verdict === 'confirmed' || verdict === 'plausible';
}

/** Tells a join from the others of its table. */
export function joinKey({ columns, target, target_columns }: ForeignKey): string {
  return JSON.stringify([columns, target, target_columns]);
}
