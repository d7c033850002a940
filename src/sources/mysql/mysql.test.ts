import { describe, expect, onTestFinished, test } from 'vitest';
import { catalogOf, lacksServer, queryable } from '../../../test/support/databases.js';

const NUMBERS = 'WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 900) SELECT i FROM n';

test.skipIf(lacksServer('oracle-mysql'))(
  "MySQL's warning that it cut a value comes with the rows, however they end",
  async () => {
    const { run } = await catalogOf({
      db: ['oracle-mysql', `CREATE TABLE t (id INT); INSERT INTO t ${NUMBERS}`],
      other: ['sqlite', 'CREATE TABLE one (x); INSERT INTO one VALUES (1)'],
    });
    const cut = [{ code: 'engine', message: expect.stringMatching(/cut by GROUP_CONCAT.*1260/) }];
    const sql = 'SELECT group_concat(id) AS ids FROM t';
    expect((await run(sql)).warnings).toEqual(cut);
    expect((await run('FROM part, one', { inputs: { part: { sql } } })).warnings).toEqual(cut);
    const endless = await run(`SELECT (${sql}) FROM t a, t b, t c LIMIT 500000000`, { max_rows: 2 });
    expect(endless).toMatchObject({ truncated: true, warnings: cut });
    expect((await run('SELECT 1 FROM t')).warnings).toEqual([]);
  },
);

// Unless it is told otherwise, MySQL lists a table's columns by name.
test.each(['mysql', 'oracle-mysql'].filter((engine) => !lacksServer(engine)))(
  "on %s, a refusal lists the usable columns in the table's order",
  async (engine) => {
    const { failure } = await queryable(engine, 'CREATE TABLE t (z INT, secret INT, a INT)', { deny: ['secret'] });
    expect((await failure('SELECT * FROM t')).hint).toMatch(/: z\b.* a\b/);
  },
);

describe.skipIf(lacksServer('spare-mysql'))('MariaDB', () => {
  test('says that it stopped a recursion', async () => {
    const { run } = await queryable('spare-mysql');
    expect(await run(`SELECT count(*) FROM (${NUMBERS.replace('900', '5000')}) q`)).toMatchObject({
      rows: [[1001]],
      warnings: [{ code: 'engine', message: expect.stringContaining('max_recursive_iterations') }],
    });
  });

  test('that calls itself Vitess has a warning in the status', async () => {
    const { catalog } = await queryable('spare-mysql');
    expect((await catalog.getCatalogStatus()).sources[0].warning).toContain('ignores the read-only setting');
  });
});

// These tests change global settings, so they have servers that no other file uses.
describe.each(['spare-mysql', 'spare-oracle-mysql'].filter((engine) => !lacksServer(engine)))('%s', (engine) => {
  async function withGlobal(setting, content) {
    const database = await queryable(engine, content, { deny: ['secret'] });
    await database.query('SELECT 1');
    await database.sql(`SET GLOBAL ${setting}`);
    onTestFinished(() => database.sql(`SET GLOBAL ${setting.split(' ')[0]} = DEFAULT`));
    await database.query('SELECT 1');
    return database;
  }
  const ORDERS = String.raw`CREATE TABLE orders (state VARCHAR(9), secret INT); INSERT INTO orders VALUES ('paid', 1), ('a\\', 1)`;

  test.each(['ANSI_QUOTES', 'ANSI'])('with %s takes double quotes for a name, and so does the guard', async (mode) => {
    const { query, failure } = await withGlobal(`sql_mode = '${mode}'`, ORDERS);
    expect(await query(`SELECT count(*) FROM "orders" WHERE "state" = 'paid'`)).toEqual([[1]]);
    expect((await failure('SELECT "secret" FROM orders')).code).toBe('forbidden');
    expect((await failure(String.raw`SELECT 1 AS "a\", sleep(1) -- "`)).code).toBe('not_read_only');
  });

  test('with NO_BACKSLASH_ESCAPES ends a string after a backslash, and so does the guard', async () => {
    const { query, failure } = await withGlobal("sql_mode = 'NO_BACKSLASH_ESCAPES'", ORDERS);
    expect(await query(String.raw`SELECT count(*), "x" FROM orders WHERE state = 'a\'`)).toEqual([[1, 'x']]);
    expect((await failure(String.raw`SELECT 'a\', secret FROM orders -- '`)).code).toBe('forbidden');
  });

  test('keeps its other modes', async () => {
    const { query } = await withGlobal("sql_mode = 'NO_UNSIGNED_SUBTRACTION'", ORDERS);
    expect(await query('SELECT CAST(0 AS UNSIGNED) - 1')).toEqual([[-1]]);
  });

  test('outside UTC gives instants to a query across sources, and days as it counts them', async () => {
    const content =
      "SET time_zone = '+00:00'; CREATE TABLE t (at TIMESTAMP); INSERT INTO t VALUES ('2024-03-05 20:00')";
    const { query } = await withGlobal("time_zone = '+08:00'", content);
    const inputs = { part: { source: 'db', sql: 'SELECT * FROM t' } };
    expect(await query({ source: undefined, sql: 'SELECT "at", "at"::DATE FROM part', inputs })).toEqual([
      ['2024-03-05 20:00:00+00', '2024-03-06'],
    ]);
  });
});
