import { expect, test } from 'vitest';
import { shortType, withoutRepetition } from './brevity.js';

test.each([
  ['timestamp(6) without time zone', 'timestamp'],
  ['timestamp with time zone[]', 'timestamptz[]'],
  ['character varying(255)', 'varchar'],
  ['character(2)', 'char(2)'],
  ['numeric(12,2)', 'numeric(12,2)'],
])('the type %s is shown as %s', (type, short) => {
  expect(shortType(type)).toBe(short);
});

test.each([
  ['customerid', 'Customer identification number. Foreign key to Customer.CustomerID.', undefined],
  ['order_date', 'The date of the order.', undefined],
  ['order_date', 'The date of the order, in UTC.', 'The date of the order, in UTC.'],
  ['shipto', 'Where the goods go. Foreign key to Address.AddressID.', 'Where the goods go.'],
])('of %s, the comment "%s" leaves %s', (name, description, left) => {
  expect(withoutRepetition({ name, description, isKey: true }, 'orders')).toBe(left);
});
