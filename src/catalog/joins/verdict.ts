// Judges a candidate join by comparing a sample of its table's values with the target's.
import type { Cardinality, JoinCheck } from '../../model/joins/inferred-join.js';

/** With this share of the sampled values in the target, the join fits. Without declared keys, some orphans are usual. */
const FITTING_SHARE = 0.9;
/** Below this share, the join is refuted. In between, the rows decide nothing. */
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

export function verdictOf(sampled: KeyValues, target: KeyValues): Pick<JoinCheck, 'verdict' | 'cardinality'> {
  const keys = new Set(target.values);
  const distinct = [...new Set(sampled.values)].filter((value) => keys.has(value) || !PLACEHOLDERS.has(value));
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
  const share = distinct.filter((value) => folded.has(fold(value))).length / distinct.length;
  const isRefuted = share < REFUTING_SHARE && distinct.length >= MIN_VALUES && target.extent !== 'some';
  return { verdict: isRefuted ? 'refuted' : 'unknown' };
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
  const [lowest = 0, highest = 0] = [keys[0], keys.at(-1)];
  const density = keys.length / (highest - Math.min(lowest, 1) + 1);
  if (density ** found.length < NEGLIGIBLE_CHANCE) return true;
  // Unrelated numbers would seldom end just where the keys do.
  const reachesLastKeys = Math.max(...numbers) >= (keys[Math.floor(0.9 * (keys.length - 1))] ?? 0);
  return reachesLastKeys && found.length >= Math.min(MANY_VALUES, keys.length / 2);
}

function cardinalityOf(found: Set<string>, sampled: KeyValues, target: KeyValues): Cardinality | undefined {
  const repeats = ({ values }: KeyValues): boolean => values.filter((value) => found.has(value)).length > found.size;
  // A few rows, or the first rows of many, may lack a repeat by chance.
  const isOne = sampled.isUnique || (sampled.extent === 'all' && found.size >= MANY_VALUES && !repeats(sampled));
  if (repeats(target)) return isOne ? 'one-to-many' : 'many-to-many';
  if (target.extent === 'some' && !target.isUnique) return undefined;
  return isOne ? 'one-to-one' : 'many-to-one';
}
