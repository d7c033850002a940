// Joins a SQLite table to 5 million rows in PostgreSQL, and compares that with the same join inside PostgreSQL.
import { deepStrictEqual } from 'node:assert';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import pg from 'pg';
import { withDatabase } from '../databases.js';
import { byTurns, configure, PINAX_SCRIPT, run, serve } from '../measure.js';

const ROUNDS = 7;
const CONFIG = ['--config', 'pinax.yaml'];
const ACCOUNTS = 50_000;
const joinOf = (where: string): string =>
  `SELECT a.region, count(*) AS n, sum(b.cents) AS cents FROM ACCOUNTS a JOIN BIG b ON b.account_id = a.id WHERE ${where} GROUP BY 1 ORDER BY 1`;
const QUERIES = {
  'filter on the large side, by its key': joinOf('b.id < 100'),
  'filter on the large side, without an index': joinOf('b.cents = 4242'),
  'keys of 50 accounts, without an index': joinOf("a.region = 'region 7'"),
  'keys of 5,000 accounts, without an index': joinOf('a.id % 10 = 3'),
};

const [server, size = '5000000'] = process.argv.slice(2);
if (!server)
  throw new Error("Give a PostgreSQL superuser's URL, without a database, and optionally the number of rows.");

/** The median milliseconds of each. */
async function timed(works: Record<string, () => unknown>): Promise<Record<string, number>> {
  const timeOf = (work: () => unknown) => async (): Promise<number> => {
    const started = performance.now();
    await work();
    return performance.now() - started;
  };
  const times = await byTurns(ROUNDS, Object.values(works).map(timeOf));
  return Object.fromEntries(Object.keys(works).map((name, at) => [name, Math.round(times[at] ?? 0)]));
}

async function measure(url: string): Promise<void> {
  const postgres = new pg.Client(url);
  await postgres.connect();
  await postgres.query(`
    CREATE TABLE big AS SELECT id, (id * 7919::bigint % ${ACCOUNTS})::int AS account_id, id % 99991 AS cents, md5(id::text) AS note
      FROM generate_series(1, ${Number(size)}) id;
    CREATE TABLE one AS SELECT 1 AS id;
    ALTER TABLE big ADD PRIMARY KEY (id);
    CREATE TABLE accounts AS SELECT id, 'region ' || id % 1000 AS region FROM generate_series(0, ${ACCOUNTS - 1}) id;
    ALTER TABLE accounts ADD PRIMARY KEY (id)`);
  await postgres.query('VACUUM ANALYZE');

  const pinax = { script: PINAX_SCRIPT, home: mkdtempSync(join(tmpdir(), 'pinax-bench-')) };
  configure(pinax, {
    pg: { type: 'postgres', url },
    file: { type: 'sqlite', path: 'small.db' },
  });
  new Database(join(pinax.home, 'small.db'))
    .exec(`CREATE TABLE one AS SELECT 1 AS id; CREATE TABLE accounts (id INTEGER PRIMARY KEY, region TEXT);
      WITH RECURSIVE n (id) AS (SELECT 0 UNION ALL SELECT id + 1 FROM n LIMIT ${ACCOUNTS})
      INSERT INTO accounts SELECT id, 'region ' || (id % 1000) FROM n`)
    .close();
  run(pinax, 'scan', ...CONFIG);
  const running = await serve(pinax, 'serve', ...CONFIG);
  const command = (...args: string[]): string => run(pinax, 'query', '--max-rows', '1000', ...CONFIG, ...args).output;

  const report: Record<string, object> = {};
  for (const [name, sql] of Object.entries(QUERIES)) {
    const inside = sql.replace('ACCOUNTS', 'accounts').replace('BIG', 'big');
    const across = sql.replace('ACCOUNTS', 'file.accounts').replace('BIG', 'pg.big');
    deepStrictEqual(command(across), command(inside, '--source', 'pg'));
    const times = await timed({
      postgres: () => postgres.query(inside),
      startUp: () => command('SELECT 1', '--source', 'pg'),
      startUpAcross: () => command('SELECT count(*) FROM file.one, pg.one p'),
      command: () => command(across),
      server: () => running.call('run_query', { sql: across, max_rows: 1000 }),
    });
    const { postgres: alone = 0, startUp = 0, startUpAcross = 0, command: whole = 0 } = times;
    report[name] = {
      ...times,
      'command / (postgres + startUp)': Number((whole / (alone + startUp)).toFixed(2)),
      'command / (3 × postgres + startUpAcross)': Number((whole / (3 * alone + startUpAcross)).toFixed(2)),
    };
  }
  console.table(report);

  await running.close();
  await postgres.end();
  rmSync(pinax.home, { recursive: true });
}

await withDatabase(server, measure);
