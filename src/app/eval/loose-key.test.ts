import { expect, test } from 'vitest';
import { standardTokens } from '../../sql/tokens.js';
import { looseKey } from './loose-key.js';

const keyOf = (sql: string) => looseKey(standardTokens(sql));
const SQL = 'SELECT city, sum(total) FROM orders JOIN city ON city.id = orders.city_id GROUP BY 1 ORDER BY 2';

test.each([
  'SELECT c.city, sum(o.total) FROM main.orders o JOIN city c ON c.id = o.city_id GROUP BY 1 ORDER BY 2',
  'SELECT city, sum(total) AS "Spent" FROM orders AS a INNER JOIN city AS b ON b.id = a.city_id GROUP BY 1 ORDER BY "Spent" ASC;',
])('%s is the same statement', (sql) => expect(keyOf(sql)).toBe(keyOf(SQL)));

test.each([
  ['total', 'tax'],
  ['FROM orders', 'FROM returns'],
  ['JOIN', 'LEFT JOIN'],
])('a statement is another with %s changed to %s', (from, to) =>
  expect(keyOf(SQL.replace(from, to))).not.toBe(keyOf(SQL)),
);
