import { expect, test } from 'vitest';
import { DUCKDB } from '../adapters/duckdb/dialect.js';
import { MYSQL } from '../sources/mysql/dialect.js';
import { POSTGRES } from '../sources/postgres/dialect.js';
import { SQLITE } from '../sources/sqlite/dialect.js';
import { analyze } from './analyze.js';
import { standardTokens } from './tokens.js';

async function analysed(sql, dialects = [POSTGRES, MYSQL, SQLITE, DUCKDB]) {
  const analysis = await analyze(sql, dialects);
  const nameOf = (at) => analysis.tables[at].names.join('.');
  const spelled = ({ name, holders }) => `${holders.flat().map(nameOf).join('|')}.${name}`;
  return { ...analysis, spelled, tables: analysis.tables.map((_, at) => nameOf(at)) };
}

/** Each column after the tables that may hold it, the nearest first. A doubtful one is left out. */
async function uses(sql, dialects?) {
  const { tables, columns, spelled } = await analysed(sql, dialects);
  const named = columns.filter(({ isDoubtful }) => !isDoubtful).map(spelled);
  return [tables.join(' '), [...new Set(named)].sort().join(' ')];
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
  ["SELECT paid FROM t PIVOT (sum(a) FOR b IN ('paid'))", 't', 't.a t.b'],
  ['WITH RECURSIVE v AS (SELECT k FROM w), w AS (SELECT a k FROM t) SELECT k FROM v', 't', 't.a'],
  ['WITH t AS (SELECT a FROM t) SELECT a FROM t', 't', 't.a'],
])('%s', async (sql, tables, columns) => {
  expect(await uses(sql)).toEqual([tables, columns]);
});

test.each([
  ['tsql', 'SELECT TOP 5 [a b] FROM t', 't', 't.a b'],
  ['postgresql', 'SELECT TOP 5 a FROM t', 't', 't.a'],
  ['bigquery', 'SELECT a FROM my-proj.sales.orders', 'my-proj.sales.orders', 'my-proj.sales.orders.a'],
  ['duckdb', 'FROM a.b.c.d SELECT e', 'a.b.c.d', 'a.b.c.d.e'],
  ['duckdb', "SELECT list_transform(l, x -> x.f + k), [y FOR y IN m] FROM t WHERE 'a' IN n", 't', 't.k t.l t.m t.n'],
  ['postgresql', 'SELECT to_json(x.*) FROM t x', 't', 't.*'],
  ['postgresql', 'SELECT normalize(a, NFC), CONVERT(varchar, b, 101) FROM t', 't', 't.a t.b'],
  ['postgresql', 'SELECT a[1:b] FROM t WHERE c BETWEEN @from AND :to FETCH FIRST @n ROWS ONLY', 't', 't.a t.b t.c'],
  ['sqlite', "SELECT a FROM t WHERE b = ?1 AND c = '@d'", 't', 't.a t.b t.c'],
  ['bigquery', 'SELECT * EXCEPT (a) FROM t', 't', 't.* t.a'],
  ['postgresql', 'SELECT s.t.a, (t.r).f FROM s.t', 's.t', 's.t.a s.t.r'],
  ['postgresql', 'SELECT v.c FROM ((t JOIN u ON t.a = u.a) JOIN v USING (b))', 't u v', 't.a t|u.b u.a v.b v.c'],
  ['postgresql', 'SELECT e, l.n FROM t, unnest(t.a) e, LATERAL (SELECT t.b AS n) l', 't', 't.a t.b'],
  ['mysql', 'SELECT timestampdiff(YEAR, a, b), @@port FROM t, dual', 't', 't.a t.b'],
])('in %s: %s', async (grammar, sql, tables, columns) => {
  expect(await uses(sql, [{ grammar, tokenize: standardTokens }])).toEqual([tables, columns]);
});

test('each column has its clause and its line, also when it is named through a subquery', async () => {
  const { columns, spelled } = await analysed(`WITH w AS (SELECT id, paid_at AS paid FROM t) -- 😀
    SELECT u.a FROM w JOIN u ON u.t_id = w.id
    WHERE paid IS NULL GROUP BY u.b
    HAVING sum(u.c) > 0 ORDER BY u.d`);
  expect(columns.map((column) => `${column.line} ${column.clause} ${spelled(column)}`).sort()).toEqual([
    '1 select t.id',
    '1 select t.paid_at',
    '2 join t.id',
    '2 join u.t_id',
    '2 select u.a',
    '3 group u.b',
    '3 where t.paid_at',
    '4 having u.c',
    '4 order u.d',
  ]);
});

test.each([
  ['SELECT 1 FROM t JOIN u ON t.a = u.b AND t.c = t.d AND t.e = u.f + 1', ['t.a = u.b']],
  ['SELECT 1 FROM t JOIN u USING (id)', ['t.id = u.id']],
  ['SELECT t.x = u.x FROM t, u WHERE (t.a = u.b)', ['t.a = u.b']],
  ['SELECT 1 FROM t WHERE t.a IN (SELECT u.b FROM u)', ['t.a = u.b']],
  ['SELECT 1 FROM t e JOIN t m ON e.boss = m.id', ['t.boss = t.id']],
  ['WITH w AS (SELECT a AS k FROM t), v AS (SELECT * FROM w) SELECT 1 FROM v JOIN u ON k = u.b', ['t.a = u.b']],
])('the joins of %s', async (sql, expected) => {
  const { joins, spelled } = await analysed(sql);
  expect(joins.map((pair) => pair.map(spelled).join(' = '))).toEqual(expected);
});

test.each([
  ['SELECT a, b + c AS d, 1 AS e FROM t', ['a = t.a', 'd < t.b t.c', 'e <']],
  ['WITH w (k) AS (SELECT a * 2 FROM t), v AS (SELECT * FROM w) SELECT k AS n FROM v', ['n < t.a']],
  ['SELECT a FROM t UNION ALL SELECT b FROM u', ['a = t.a u.b']],
  ['SELECT x.a FROM (SELECT * FROM t UNION ALL SELECT * FROM u) x', ['a = t|u.a']],
  ['SELECT t.*, (SELECT max(u.b) FROM u) AS m FROM t', ['* = t.*', 'm < u.b']],
  ['SELECT * EXCLUDE (a) FROM (SELECT a, b FROM t)', ['b = t.b']],
  ['CREATE VIEW v (n) AS SELECT a FROM t', ['n = t.a']],
])('the lineage of %s', async (sql, expected) => {
  const { outputs, spelled } = await analysed(sql, [DUCKDB]);
  const told = outputs.map(({ name, origins, isDirect }) =>
    [name, isDirect ? '=' : '<', ...origins.map(spelled)].join(' '),
  );
  expect(told).toEqual(expected);
});

test('strings that a column is compared with', async () => {
  const sql = "SELECT 1 FROM t WHERE a = 'it\\'s' AND 'y' = b AND c IN ('p', 'q') AND lower(d) = 'z' # or 'e'";
  const { comparisons } = await analysed(sql, [MYSQL]);
  expect(comparisons.map(({ column, values }) => [column.name, ...values])).toEqual([
    ['a', "it's"],
    ['b', 'y'],
    ['c', 'p', 'q'],
  ]);
});

test.each([
  ['a fragment', 'SELECT a FROM t WHERE'],
  ['a write', 'DELETE FROM t'],
  ['a write inside a query', 'WITH d AS (DELETE FROM t RETURNING a) SELECT a FROM d'],
  ['two statements', 'SELECT a FROM t; SELECT b FROM u'],
  ['what the parser misreads', 'SELECT * FROM (TABLE t) x'],
  ['deep nesting', `SELECT ${'('.repeat(5000)}a${')'.repeat(5000)} FROM t`],
  ['a text past the limit', `SELECT a FROM t${' '.repeat(200_000)}`],
])('%s is unknown, and not without tables', async (_, sql) => {
  expect(await analyze(sql, [POSTGRES])).toBeUndefined();
});
