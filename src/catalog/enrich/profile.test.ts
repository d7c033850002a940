import { expect, test } from 'vitest';
import { LOOKUP_ROWS } from '../../model/profile.js';
import { profileOf } from './profile.js';

const profile = (column, values, table = 'things') =>
  profileOf({ name: table, columns: [column] }, new Map([[column, [...values, ...values]]])).columns[0];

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
  expect(Object.keys(profile(column, values, table))).toEqual(['column', 'null_share']);
});

/** The values that are kept of the first of these columns, which has each value once. */
const names = (table, columns, values) =>
  profileOf({ name: table, columns }, new Map([[columns[0], values]])).columns[0].unlisted_values;

test.each([
  ['genres', ['name'], ['Jazz', 'Rock']],
  ['country', ['country'], ['Chad', 'Peru']],
  ['film', ['title'], ['Alien', 'Heat']],
  ['currencies', ['code'], ['EUR', 'JPY']],
  ['customer_types', ['name'], ['Retail', 'Wholesale']],
  ['stores', ['name', 'email'], ['Airport', 'Harbour']],
  ['customers', ['country_name'], ['Chad', 'Peru']],
])('keeps the names in %s %j', (table, columns, values) => {
  expect(names(table, columns, values)).toEqual(values);
});

test.each([
  ['customers', ['name'], ['Xa Yb', 'Zc Wd']],
  ['kunden', ['name', 'email'], ['Xa Yb', 'Zc Wd']],
  ['crew', ['name'], ['Maria Silva', 'Zc Wd']],
  ['crew', ['name'], ['Silva, Maria', 'Wd, Zc']],
  ['projects', ['manager_name'], ['Xa Yb', 'Zc Wd']],
  ['tickets', ['title'], ['My card was stolen', 'Cancel my plan']],
  ['coupons', ['code'], ['FREE', 'HALF']],
  ['products', ['description'], ['A red one', 'A blue one']],
  ['settings', ['value'], ['hunter', 'swordfish']],
  ['lists', ['name'], ['one@example.com', 'Other']],
])('keeps no name in %s %j with %j', (table, columns, values) => {
  expect(names(table, columns, values)).toBeUndefined();
});

test('of a large table, keeps the frequent values of a category, and not its rare ones or its names', () => {
  const rows = (value) => Array.from({ length: LOOKUP_ROWS }, (_, at) => value(at));
  const kept = names(
    'shipments',
    ['depot'],
    rows((at) => (at < 50 ? `Rare ${at}` : `Depot ${at % 30}`)),
  );
  expect(kept).toEqual(Array.from({ length: 30 }, (_, at) => `Depot ${at}`).sort());
  expect(
    names(
      'shipments',
      ['depot'],
      rows((at) => `Depot ${at % 2000}`),
    ),
  ).toHaveLength(1000);
  expect(
    names(
      'products',
      ['name'],
      rows((at) => `Widget ${at}`),
    ),
  ).toBeUndefined();
});

test('keeps at most 10,000 names of a table, and serves its short columns first', () => {
  const column = (count) => Array.from({ length: 9000 }, (_, at) => `Name ${at % count}`);
  const sample = new Map(Object.entries({ name: column(9000), title: column(8000), brand: column(100) }));
  const { columns } = profileOf({ name: 'products', columns: [...sample.keys()] }, sample);
  expect(columns.map(({ unlisted_values }) => unlisted_values.length)).toEqual([1900, 8000, 100]);
});

test('a small sample of a large collection is not taken for a lookup', () => {
  const table = { name: 'products', columns: ['name'], rows: 5_000_000 };
  expect(profileOf(table, new Map([['name', ['Anvil', 'Rope']]])).columns).toEqual([{ column: 'name', null_share: 0 }]);
});
