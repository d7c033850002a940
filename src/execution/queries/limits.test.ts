import { createConnection } from 'mysql2/promise';
import pg from 'pg';
import { describe, expect, onTestFinished, test } from 'vitest';
import { lacksServer, queryable, SQL_ENGINES } from '../../../test/support/databases.js';

const THOUSAND = `CREATE TABLE t (id INTEGER); INSERT INTO t VALUES ${Array.from({ length: 1000 }, (_, at) => `(${at})`)}`;
const ENDLESS = 'FROM t a, t b, t c, t d';
const RUNAWAY = `SELECT sum(a.id + b.id * c.id % (d.id + 1)) AS runaway ${ENDLESS}`;

/** How many of the test's statements its server is running. */
async function watcher(type, target) {
  const client = type === 'mysql' ? await createConnection(target) : new pg.Client(target);
  await client.connect();
  onTestFinished(() => client.end());
  return async () =>
    type === 'mysql'
      ? (
          await client.query(
            "SELECT 1 FROM information_schema.processlist WHERE db = DATABASE() AND info LIKE '%t d%' AND id <> CONNECTION_ID()",
          )
        )[0].length
      : (
          await client.query(
            "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'pinax' AND state = 'active'",
          )
        ).rowCount;
}

describe.each(SQL_ENGINES)('%s', (type) => {
  const skip = lacksServer(type);

  test.skipIf(skip)('stops at the row limit, and says so', async () => {
    const { run } = await queryable(type, THOUSAND);
    for (const limit of ['', 'LIMIT 999999999999']) {
      const result = await run(`SELECT a.id ${ENDLESS} ${limit}`);
      expect([result.rows.length, result.truncated, result.notice]).toEqual([
        200,
        true,
        'There are more rows, past `max_rows`.',
      ]);
    }
    const whole = await run('SELECT id FROM t', { max_rows: 1000 });
    expect([whole.rows.length, whole.truncated]).toEqual([1000, false]);
  });

  test.skipIf(skip)('cuts a huge cell, and a result of many large ones', async () => {
    const { run } = await queryable(type, THOUSAND);
    const text = type === 'sqlite' ? "printf('%.*c', 3000000, 'x')" : "repeat('x', 3000000)";
    expect(await run(`SELECT ${text}`, { max_cell_chars: 100 })).toMatchObject({
      rows: [[`${'x'.repeat(100)}…[cut from 3,000,000 characters]`]],
      truncated: true,
    });
    const { rows, notice } = await run(`SELECT ${text.replace('3000000', '3000')} FROM t`);
    expect([rows.length, notice]).toEqual([166, 'There are more rows, past the limit of 500,000 characters.']);
  });

  test.skipIf(skip)('stops a runaway query, and answers others meanwhile', async () => {
    const { catalog, failure, query } = await queryable(type, THOUSAND);
    expect((await failure(RUNAWAY, { timeout_secs: 0.3 })).code).toBe('timeout');
    const cancel = new AbortController();
    const running = catalog
      .runQuery({ sql: RUNAWAY, timeout_secs: 3600 }, { signal: cancel.signal })
      .catch((error) => error.code);
    expect(await query('SELECT count(*) FROM t')).toEqual([[1000]]);
    cancel.abort();
    expect(await running).toBe('cancelled');
  });
});

describe.each(['postgres', 'mysql'])('the %s server', (type) => {
  test.skipIf(lacksServer(type))('stops what was cancelled', async () => {
    const { catalog, target } = await queryable(type, THOUSAND);
    const running = await watcher(type, target);
    const outcome = catalog.runQuery({ sql: RUNAWAY, timeout_secs: 3600 }).catch((error) => error.code);
    await expect.poll(running).toBe(1);
    await catalog.close();
    expect(await outcome).toBe('cancelled');
    await expect.poll(running).toBe(0);
  });

  test.skipIf(lacksServer(type))('may drop an idle connection', async () => {
    const { query, sql } = await queryable(type);
    const idOf = async () =>
      (await query(type === 'mysql' ? 'SELECT CONNECTION_ID()' : 'SELECT pg_backend_pid()'))[0][0];
    const id = await idOf();
    expect(await idOf()).toBe(id);
    await sql(type === 'mysql' ? `KILL ${id}` : `SELECT pg_terminate_backend(${id}, 5000)`);
    expect(await idOf()).not.toBe(id);
  });
});

test('past twenty queries at once, the rest are refused', async () => {
  const { failure } = await queryable('duckdb');
  const outcomes = await Promise.all(Array.from({ length: 22 }, () => failure('SELECT 1')));
  expect(outcomes.flatMap((error) => error?.code ?? [])).toEqual(['busy', 'busy']);
});
