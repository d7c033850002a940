import { expect, test } from 'vitest';
import { verdictOf } from './verdict.js';

const range = (from, to, step = 1) => Array.from({ length: (to - from) / step + 1 }, (_, at) => from + at * step);
const side = (values, extent = 'all') => ({ values: values.map(String), extent, isUnique: false });

test.each([
  ['numbers that reach the last keys', range(1, 50), range(1, 50), 'confirmed'],
  ['a few small numbers, which any serial key has', [1, 2, 3], range(1, 500), 'plausible'],
  ['numbers among sparse keys', [100, 300, 500], range(100, 9000, 100), 'confirmed'],
  ['codes', ['DE', 'FR', 'JP'], ['DE', 'FR', 'JP', 'US'], 'confirmed'],
  ['a few orphans', range(1, 52), range(1, 50), 'confirmed'],
  ['many orphans', range(1, 80), range(1, 50), 'partial'],
  [
    'a few rows with many orphans',
    [...range(7001, 7020), ...range(1, 380).map((n) => (n % 5) + 1)],
    range(1, 5),
    'partial',
  ],
  ['other numbers beside one default', [...range(7001, 7020), ...Array(380).fill(1)], range(1, 5), 'refuted'],
  ['all the keys of a tiny table', range(1, 4), range(1, 4), 'plausible'],
  ['small numbers, where one key is far off', range(1, 4), [...range(1, 50), 9999], 'plausible'],
  ['other numbers', range(7001, 7020), range(1, 50), 'refuted'],
  ['too few values to refute', [7001, 7002], range(1, 50), 'unknown'],
  ['placeholders for null', [0, -1, '', 1], range(1, 50), 'plausible'],
  ['another case, which the engine may ignore', ['de', 'fr', 'jp'], ['DE', 'FR', 'JP'], 'unknown'],
  ['an empty table', [], range(1, 50), 'unknown'],
  ['an empty target', range(1, 50), [], 'unknown'],
])('%s', (_, sampled, target, verdict) => {
  expect(verdictOf(side(sampled), side(target)).verdict).toBe(verdict);
});

test('the first rows of a target refute nothing, but a look-up does', () => {
  const sampled = side(range(7001, 7020));
  expect(verdictOf(sampled, side(range(1, 50), 'some')).verdict).toBe('unknown');
  expect(verdictOf(sampled, side([], 'matching')).verdict).toBe('refuted');
});

const ONCE = range(1, 20);
const TWICE = [...ONCE, ...ONCE];
test.each([
  [side(TWICE), side(ONCE), 'many-to-one'],
  [side(ONCE), side(ONCE), 'one-to-one'],
  [side(ONCE, 'some'), side(ONCE), 'many-to-one'],
  [side(ONCE), side(TWICE), 'one-to-many'],
  [side(TWICE), side(TWICE), 'many-to-many'],
  [side(TWICE), side(ONCE, 'some'), undefined],
])('cardinality claims no more than the rows show, case %#', (sampled, target, cardinality) => {
  expect(verdictOf(sampled, target).cardinality).toBe(cardinality);
});
