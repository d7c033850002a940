// Judges a candidate join by comparing a sample of its table's values with the target's.
import { type Cardinality, type JoinCheck, rowsFit } from '../../model/joins/inferred-join.js';

/** With this share of the sampled values in the target, the join fits. Without declared keys, some orphans are usual. */
const FITTING_SHARE = 0.9;
/** Below this share of both the values and the rows, the join is refuted. */
const REFUTING_SHARE = 0.5;
/** Fewer distinct values than this can neither refute a join nor rule out chance. */
const MIN_VALUES = 3;
/** This many values are taken to show how a column is spread, and whether it repeats. */
const MANY_VALUES = 10;
/** Text this long, such as a UUID, does not match by chance. Neither does a number beyond any table's serial ids. */
const DISTINCTIVE = { chars: 16, number: 2 ** 31 };
const NEGLIGIBLE_CHANCE = 0.001;
/** What applications write in place of null. */
const PLACEHOLDERS = new Set(['', '0', '-1']);

/** The values of a join's columns in one table, without nulls. Those of several columns are one text. */
export interface KeyValues {
  values: string[];
  /** `matching` means all of the rows that have one of the sampled values. */
  extent: 'all' | 'matching' | 'some';
  /** Whether a declared key keeps them from repeating. */
  isUnique: boolean;
}

export type Verdict = Pick<JoinCheck, 'verdict' | 'cardinality'>;

export function verdictOf(sampled: KeyValues, target: KeyValues): Verdict {
  const keys = new Set(target.values);
  const counts = (value: string): boolean => keys.has(value) || !PLACEHOLDERS.has(value);
  const distinct = [...new Set(sampled.values)].filter(counts);
  const isTargetEmpty = keys.size === 0 && target.extent !== 'matching';
  if (distinct.length === 0 || isTargetEmpty) return { verdict: 'unknown' };

  const found = distinct.filter((value) => keys.has(value));
  if (found.length >= FITTING_SHARE * distinct.length)
    return {
      verdict: isBeyondChance(found, target) ? 'confirmed' : 'plausible',
      cardinality: cardinalityOf(new Set(found), sampled, target),
    };
  // The engine may take `us` for `US`, or `007` for 7, so such values don't count against the join.
  const folded = new Set(target.values.map(fold));
  const near = new Set(distinct.filter((value) => folded.has(fold(value))));
  if (target.extent === 'some' || distinct.length < MIN_VALUES) return { verdict: 'unknown' };
  if (near.size >= FITTING_SHARE * distinct.length) return { verdict: 'unknown' };
  // A few orphaned rows can have more distinct values than all the other rows.
  const rows = sampled.values.filter(counts);
  const fitsMostRows =
    near.size >= MIN_VALUES && rows.filter((value) => near.has(value)).length >= REFUTING_SHARE * rows.length;
  return { verdict: fitsMostRows || near.size >= REFUTING_SHARE * distinct.length ? 'partial' : 'refuted' };
}

/** The first rows are the oldest, so they are the likeliest to point at deleted rows, or to be older than the column. */
export function verdictOfBoth(first: Verdict, later: Verdict): Verdict {
  return first.verdict === 'unknown' || later.verdict === 'partial' || rowsFit(later) ? later : first;
}

function fold(value: string): string {
  return value
    .normalize('NFD')
    .toLowerCase()
    .replace(/\p{M}|\s|\b0+(?=\d)/gu, '');
}

/** Every table with serial ids has 1, 2 and 3, so finding small numbers in one proves little. */
function isBeyondChance(found: string[], target: KeyValues): boolean {
  const numbers = found.map(Number);
  if (numbers.some(Number.isNaN))
    return found.length >= MIN_VALUES || found.some(({ length }) => length >= DISTINCTIVE.chars);
  if (numbers.every((number) => number >= DISTINCTIVE.number)) return true;
  if (target.extent !== 'all' || found.length < MIN_VALUES) return false;

  const keys = [...new Set(target.values.map(Number))].filter(Number.isFinite).sort((a, b) => a - b);
  // Keys above the values say nothing of chance. One key of 9999 does not make 1, 2 and 3 rare.
  const highest = Math.max(...numbers);
  const density = keys.filter((key) => key <= highest).length / (highest - Math.min(keys[0] ?? 0, 1) + 1);
  if (density ** found.length < NEGLIGIBLE_CHANCE) return true;
  // Unrelated numbers would seldom end just where the keys do.
  const reachesLastKeys = highest >= (keys[Math.floor(0.9 * (keys.length - 1))] ?? 0);
  return reachesLastKeys && found.length >= MANY_VALUES;
}

function cardinalityOf(found: Set<string>, sampled: KeyValues, target: KeyValues): Cardinality | undefined {
  const repeats = ({ values }: KeyValues): boolean => values.filter((value) => found.has(value)).length > found.size;
  // A few rows, or the first rows of many, may lack a repeat by chance.
  const isOne = sampled.isUnique || (sampled.extent === 'all' && found.size >= MANY_VALUES && !repeats(sampled));
  if (repeats(target)) return isOne ? 'one-to-many' : 'many-to-many';
  if (target.extent === 'some' && !target.isUnique) return undefined;
  return isOne ? 'one-to-one' : 'many-to-one';
}
