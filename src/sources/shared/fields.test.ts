import { expect, test } from 'vitest';
import { columnsOf, foldMaps, isIdKey, merge } from './fields.js';

const sample = (holders) => ({
  documents: 1000,
  fields: new Map(Object.entries(holders).map(([field, count]) => [field, new Map([['string', count]])])),
});
const first = merge(undefined, sample({ common: 500, rare: 1 }), false).statistics;
const outcome = ({ statistics, hasChanged }) => [columnsOf(statistics).map(({ name }) => name), hasChanged];

test('a rare field that is missed stays, and a common one goes', () => {
  expect(outcome(merge(first, sample({ common: 480 }), false))).toEqual([['common', 'rare'], false]);
  expect(outcome(merge(first, sample({ rare: 2 }), false))).toEqual([['rare'], true]);
});

test('a sample of the whole collection leaves no doubt', () => {
  expect(outcome(merge(first, sample({ common: 500 }), true))).toEqual([['common'], true]);
});

test('a new field is news only if the earlier sample could not have missed it', () => {
  expect(merge(first, sample({ common: 500, other: 2 }), false).hasChanged).toBe(false);
  expect(merge(first, sample({ common: 500, other: 300 }), false).hasChanged).toBe(true);
});

test('a name with a year in it is no id', () => {
  const ids = ['17', '2030-01-01', 'user_12345', 'someone@example.com'];
  expect(['revenue2023', 'revenue_2024', 'iso3166', ...ids].filter(isIdKey)).toEqual(ids);
});

test('an object with many numbered keys is a map, and stays one when few are seen', () => {
  const users = (many) =>
    Array.from({ length: many }, (_, at) => [
      [`by.user_${at}`, 9],
      [`by.user_${at}.n`, 9],
    ]).flat();
  const names = ({ fields }) => [...fields.keys()];
  const folded = foldMaps(sample({ by: 900, ...Object.fromEntries(users(40)), 'address.line1': 5 }), undefined);
  expect(names(folded)).toEqual(['by', 'by.*', 'by.*.n', 'address.line1']);
  const known = merge(undefined, folded, false).statistics;
  expect(names(foldMaps(sample(Object.fromEntries(users(2))), known))).toEqual(['by.*', 'by.*.n']);
});
