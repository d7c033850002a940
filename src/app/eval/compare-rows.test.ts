import { expect, test } from 'vitest';
import { standardTokens } from '../../sql/tokens.js';
import { differenceOf, sortColumns } from './compare-rows.js';

const table = (json: string) => {
  const rows = JSON.parse(json);
  return { columns: ['name', 'total', 'more'].slice(0, rows[0]?.length).map((name) => ({ name })), rows };
};

test.each([
  ['', '[["a",1],["b",2]]', '[[2,"b"],[1,"a"]]', undefined],
  ['', '[[5],[0.3]]', '[["5.00"],[0.30000000000000004]]', undefined],
  ['', '[["9007199254740993"]]', '[["9007199254740992"]]', /values/],
  ['', '[["007"]]', '[[7]]', /values/],
  ['', '[[null]]', '[["null"]]', /values/],
  ['', '[[1],[1],[2]]', '[[1],[2],[2]]', /values/],
  ['', '[["a",1],["b",2]]', '[["a",2],["b",1]]', /values/],
  ['', '[["a"]]', '[["a",1]]', /2 columns/],
  ['', '[["a"]]', '[]', /0 rows/],
  ['ORDER BY total', '[["a",1],["b",2]]', '[["b",2],["a",1]]', /order/],
  ['ORDER BY t.total DESC LIMIT 3', '[["c",2],["a",1],["b",1]]', '[[2,"c"],[1,"b"],[1,"a"]]', undefined],
  ['ORDER BY 2, "name"', '[["a",1],["b",1]]', '[["b",1],["a",1]]', /order/],
  ['ORDER BY total(x)', '[["a",1],["b",1]]', '[["b",1],["a",1]]', /order/],
  ["WHERE x IN (SELECT 1 ORDER BY 1) AND y = 'ORDER BY'", '[["a"],["b"]]', '[["b"],["a"]]', undefined],
])('after %j, %s against %s gives %s', (ending, wanted, given, difference) => {
  const sortedBy = sortColumns(standardTokens(`SELECT * FROM t ${ending}`), table(wanted));
  expect(differenceOf(table(wanted), table(given), sortedBy)).toEqual(difference && expect.stringMatching(difference));
});
