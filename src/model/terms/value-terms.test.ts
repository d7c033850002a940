import { expect, test } from 'vitest';
import { valuesNamedIn } from './value-terms.js';

const isNamed = (question, value, count, table = 'things') => {
  const others = Array.from({ length: count - 1 }, (_, at) => `Filler ${at}`);
  return valuesNamedIn(question)([value, ...others], { table, column: 'name', count }).includes(value);
};

test.each([
  ['sales in sao paulo', 'São Paulo'],
  ['orders from Lodz', 'Łódź'],
  ['how many refunds were there?', 'refunded'],
  ['tickets in progress', 'in_progress'],
  ['payments by paypal', 'PayPal'],
  ['who bought rock and roll?', 'Rock & Roll'],
  ['customers in Gambia', 'The Gambia'],
  ['customers in Korea', 'Korea, Republic of'],
  ['invoices to Acme', 'Acme Inc.'],
  ['customers in the US', 'US'],
  ['who wrote Money?', 'Money'],
  ['money', 'Money'],
  ['東京都の顧客', '東京都'],
])('"%s" names %s, among few values or many', (question, value) => {
  expect([isNamed(question, value, 3), isNamed(question, value, 500)]).toEqual([true, true]);
});

test.each([
  ['how many orders are there?', 'Order was damaged'],
  ['customers in York', 'New York'],
  ['york has new customers', 'New York'],
  ['tell us the total', 'US'],
  ['is it a good grade?', 'A'],
])('"%s" does not name %s', (question, value) => {
  expect([isNamed(question, value, 3), isNamed(question, value, 500)]).toEqual([false, false]);
});

test.each([
  ['tickets of low priority', 'Low'],
  ['Money spent by each customer', 'Money'],
  ['List the sales. Time is in UTC.', 'Time'],
  ['how many AAC tracks?', 'AAC audio file'],
])('"%s" names %s only among few values', (question, value) => {
  expect([isNamed(question, value, 3), isNamed(question, value, 500)]).toEqual([true, false]);
});

test("a name may leave out its table's own word", () => {
  expect(isNamed('sales in Seattle', 'Seattle Store', 3, 'stores')).toBe(true);
  expect(isNamed('sales in Seattle', 'Seattle Store', 3, 'albums')).toBe(false);
});
