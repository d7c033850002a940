import { expect, test } from 'vitest';
import { isRepeat } from './repeats.js';

const about = ['shop/main/orders#total'];
const repeats = (a: string, b: string) => isRepeat({ text: a, about }, { text: b, about });

test.each([
  ['total is in cents', 'Total is in cents!'],
  ['total is in cents', 'The `orders.total` column is stored in cents.'],
  ['In cents', 'Note: values are in cents'],
  ['金額は円です。', '金額は円です'],
])('%j repeats %j', (a, b) => expect(repeats(a, b)).toBe(true));

test.each([
  ['total is in cents', 'total is in dollars'],
  ['total is in cents', 'total is not in cents'],
  ['total is in cents', "total isn't in cents"],
  ['total is in cents', 'total was in cents'],
  ['total is in cents', 'total is in cents, with tax'],
  ['divide by 100', 'divide by 1000'],
  ['a rate of 1.5', 'a rate of 15'],
  ['unknown is -1', 'unknown is 1'],
  ['keep total > 0', 'keep total >= 0'],
  ['keep total = 0', 'keep total != 0'],
  ['it is in €', 'it is in $'],
  ["paid is 'p'", "paid is 'P'"],
  ['net includes tax', 'tax includes net'],
  ['金額は円です', '金額はドルです'],
])('%j does not repeat %j', (a, b) => expect(repeats(a, b)).toBe(false));

test('the same words about another column are no repeat', () => {
  expect(isRepeat({ text: 'In cents', about: ['shop/main/orders#tax'] }, { text: 'In cents', about })).toBe(false);
});

test('a saved question is repeated only with the same SQL and words', () => {
  const saved = {
    text: 'Net',
    about,
    question: 'How many are paid?',
    sql: "SELECT count(*) FROM orders WHERE s = 'p'",
  };
  expect(isRepeat({ ...saved, sql: "select COUNT(*)\nfrom orders where s='p';" }, saved)).toBe(true);
  expect(isRepeat({ ...saved, text: 'Gross' }, saved)).toBe(false);
  expect(isRepeat({ ...saved, sql: saved.sql.replace("'p'", "'P'") }, saved)).toBe(false);
});
