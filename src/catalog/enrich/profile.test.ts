import { expect, test } from 'vitest';
import { profileOf } from './profile.js';

const profile = (column, values, table = 'things') =>
  profileOf(table, new Map([[column, [...values, ...values]]])).columns[0];

test('keeps the share of nulls and the values of a category', () => {
  expect(profile('status', ['b', 'a', 'a', null])).toEqual({ column: 'status', null_share: 0.25, values: ['a', 'b'] });
  expect(profile('name', ['Rock', 'Jazz'], 'genres').values).toEqual(['Jazz', 'Rock']);
  expect(profile('shipping_day', ['2030-01-01']).values).toEqual(['2030-01-01']);
});

test.each([
  ['FirstName', ['x']],
  ['billing.postal_code', ['x']],
  ['APIKey', ['x']],
  ['passwordhash', ['x']],
  ['dateofbirth', ['x']],
  ['ship_name', ['x']],
  ['name.first', ['x']],
  ['address2', ['x']],
  ['name', ['x'], 'app_users'],
  ['name', ['x'], 'encounters'],
  ['condition', ['x'], 'encounters'],
  ['pw', ['x']],
  ['note', ['fine', 'someone@example.com']],
  ['note', ['+1 (555) 010-0199']],
  ['note', ['192.0.2.1']],
  ['note', ['sk_live_abcdefghij0123456789']],
  ['note', ['x'.repeat(81)]],
  ['note', [...'abcdefghijklmnopqrstu']],
  ['note', ['a', undefined]],
])('keeps no value of %s with %j', (column, values, table) => {
  expect(profile(column, values, table).values).toBeUndefined();
});
