import { expect, test } from 'vitest';
import { looseTokens, withoutComments } from './tokens.js';
import { usesIn } from './uses.js';

/** Each column after the tables that may hold it, the nearest first. A doubtful one is left out. */
function uses(sql: string) {
  const { tables, columns } = usesIn(withoutComments(looseTokens(sql)));
  const nameOf = (at) => tables[at].names.join('.');
  const named = columns.flatMap(({ name, holders, isDoubtful }) =>
    isDoubtful ? [] : `${holders.flat().map(nameOf).join('|')}.${name}`,
  );
  return [tables.map((_, at) => nameOf(at)).join(' '), [...new Set(named)].sort().join(' ')];
}

test.each([
  ['SELECT a, t.b FROM t WHERE c > 1 ORDER BY d DESC', 't', 't.a t.b t.c t.d'],
  ['SELECT * FROM s.t', 's.t', 's.t.*'],
  ['SELECT count(*) FROM t', 't', ''],
  ['SELECT x.a, b FROM t AS x JOIN u y ON y.id = x.u_id', 't u', 't.a t.u_id t|u.b u.id'],
  ['SELECT "a b" FROM "my table" -- , c FROM u', 'my table', 'my table.a b'],
  ["SELECT 'FROM u', a::numeric, CAST(b AS text) FROM t", 't', 't.a t.b'],
  ['SELECT extract(year FROM born) FROM t', 't', 't.born'],
  ['SELECT sum(a) AS total FROM t ORDER BY total', 't', 't.a'],
  ['WITH w AS (SELECT a FROM t) SELECT w.a FROM w', 't', 't.a'],
  ['SELECT a FROM t WHERE EXISTS (SELECT 1 FROM u WHERE b = t.c)', 't u', 't.a t.c u|t.b'],
  ['SELECT a FROM t UNION SELECT b FROM u', 't u', 't.a u.b'],
  ['SELECT a FROM t WHERE b = @b AND c = :c AND d = $1', 't', 't.a t.b t.c t.d'],
  ['SELECT a FROM t WHERE b IS DISTINCT FROM c', 't', 't.a t.b t.c'],
  ['SELECT sum(a) OVER w FROM t WINDOW w AS (PARTITION BY b), v AS (ORDER BY c)', 't', 't.a t.b t.c'],
  ['SELECT date(a), count(*) FROM t GROUP BY date ORDER BY count', 't', 't.a'],
  ["SELECT a AS 'x y', b zone FROM t ORDER BY `x y`, zone", 't', 't.a t.b'],
  ['SELECT date_format(a, "%Y"), "paid" AS kind FROM t', 't', 't.a'],
  ['SELECT a AT TIME ZONE b, c::timestamp with time zone d FROM t WHERE e SIMILAR TO f', 't', 't.a t.b t.c t.e t.f'],
  ["SELECT a + INTERVAL '1' YEAR TO MONTH FROM t WHERE b > timestamp with time zone '2030-01-01'", 't', 't.a t.b'],
  ['SELECT SQL_NO_CACHE a FROM t FORCE INDEX (i) STRAIGHT_JOIN u ON t.b = u.c', 't u', 't.b t|u.a u.c'],
  ['SELECT a FROM t INDEXED BY i UNION ALL BY NAME SELECT b FROM u', 't u', 't.a u.b'],
  ["SELECT paid FROM t PIVOT (sum(a) FOR b IN ('paid'))", 't', ''],
  ['WITH RECURSIVE v AS (SELECT k FROM w), w AS (SELECT a k FROM t) SELECT k FROM v', 't', 't.a'],
  ['WITH t AS (SELECT a FROM t) SELECT a FROM t', 't', 't.a'],
])('%s', (sql, tables, columns) => {
  expect(uses(sql)).toEqual([tables, columns]);
});
