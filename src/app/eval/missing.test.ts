import { expect, test } from 'vitest';
import { missingFrom } from './missing.js';

const TEXT = `db/main/orders [~5 rows] See db/main/items
  id INT PK, net DECIMAL(9, 2) (price, tax and (old) fees), state {'a, paid b', …}, "Order Day" DATE, buyer_id INT, … 3 more columns
db/main/orders_old
  tax INT
db/main/buyers
  id INT PK, name
join orders.buyer_id = main.buyers.id (inferred)`;

test('only what the text lists counts, and not what it mentions', () => {
  const of = (table: string, column: string) => ({ path: `db/main/${table}`, column });
  const missing = missingFrom(TEXT, {
    tables: ['db/main/orders', 'db/main/buyers', 'db/main/items'],
    columns: [
      ...['id', 'net', 'tax', 'paid', 'Order Day', 'buyer'].map((name) => of('orders', name)),
      of('items', 'id'),
    ],
    joins: [
      [of('buyers', 'id'), of('orders', 'buyer_id')],
      [of('buyers', 'id'), of('orders', 'id')],
    ],
  });
  expect(missing).toEqual({
    tables: ['db/main/items'],
    columns: ['db/main/orders#tax', 'db/main/orders#paid', 'db/main/orders#buyer'],
    joins: ['buyers.id = orders.id'],
  });
});
