// Takes in a large `pg_stat_statements` while a server answers requests, and compares that with a tenth as many statements.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Database from 'better-sqlite3';
import pg from 'pg';
import { rowsAt, withDatabase } from './databases.js';
import { configure, median, PINAX_SCRIPT, run, serveHttp } from './measure.js';

const SIZES = [10_000, 100_000];
const TABLES = 200;
const COLUMNS = 'amount status region created_at quantity price owner channel rating weight'.split(' ');
const BASELINE_REQUESTS = 150;
const PAUSE_MS = 50;

const [server] = process.argv.slice(2);
if (!server)
  throw new Error(
    "Give a superuser's URL, without a database, of a PostgreSQL with `pg_stat_statements.max = 130000`.",
  );

async function execute(database: string, texts: Iterable<string>): Promise<void> {
  const client = new pg.Client(database);
  await client.connect();
  try {
    for (const text of texts) await client.query(text);
  } finally {
    await client.end();
  }
}

/** Each number gives another combination of two tables, a selected column and a filtered one. */
function* workload(size: number): Iterable<string> {
  for (let at = 0; at < size; at++) {
    const [table, rest] = [at % TABLES, Math.floor(at / TABLES)];
    const [selected, filtered] = [rest, Math.floor(rest / 10)].map((digit) => COLUMNS[digit % 10]);
    const other = (table + 1 + Math.floor(rest / 100)) % TABLES;
    // PostgreSQL 18 would take statements that differ only in the tables behind their aliases for one.
    const [a, b] = [`ledger_${table}`, `ledger_${other}`];
    yield `SELECT ${b}.${selected}, count(*) FROM ${a} JOIN ${b} ON ${b}.id = ${a}.parent
      WHERE ${a}.deleted_at IS NULL AND ${a}.${filtered} > ${at} GROUP BY 1 ORDER BY 2 DESC LIMIT 10`;
  }
}

async function post(url: string, operation: string, input: object): Promise<number> {
  const started = performance.now();
  const response = await fetch(new URL(`/api/${operation}`, url), {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(input),
  });
  const text = await response.text();
  if (!response.ok) throw new Error(`${operation} failed: ${text}`);
  return performance.now() - started;
}

async function searchWhile(url: string, goesOn: (count: number) => boolean): Promise<number[]> {
  const times: number[] = [];
  while (goesOn(times.length)) {
    const query = `${COLUMNS[times.length % COLUMNS.length]} of ledger ${times.length % TABLES}`;
    times.push(await post(url, 'search', { query }));
    await sleep(PAUSE_MS);
  }
  return times;
}

async function measure(database: string, size: number): Promise<Record<string, number>> {
  const columns = COLUMNS.map((name) => `${name} int`).join();
  await execute(database, [
    'CREATE EXTENSION pg_stat_statements',
    ...Array.from(
      { length: TABLES },
      (_, at) => `CREATE TABLE ledger_${at} (id int PRIMARY KEY, parent int, deleted_at date, ${columns})`,
    ),
  ]);
  const pinax = { script: PINAX_SCRIPT, home: mkdtempSync(join(tmpdir(), 'pinax-bench-')) };
  configure(pinax, { db: { type: 'postgres', url: database, history: true } }, { sync: { database_secs: 86_400 } });
  run(pinax, 'scan', '--config', 'pinax.yaml');
  const { url, child } = await serveHttp(pinax);
  try {
    await post(url, 'scan', {});
    await execute(database, workload(size));
    await searchWhile(url, (count) => count < 20);
    const before = await searchWhile(url, (count) => count < BASELINE_REQUESTS);

    // One request can't wait that long, so the scan is started and its end is read from the store.
    const store = new Database(join(pinax.home, '.pinax/catalog.db'), { readonly: true });
    const count = (rows: string): number => Number(store.prepare(`SELECT count(*) FROM ${rows}`).pluck().get());
    const [done, started] = [`jobs WHERE task = 'history' AND state IN ('completed', 'failed')`, performance.now()];
    const doneBefore = count(done);
    post(url, 'scan', {}).catch(() => {});
    const during = await searchWhile(url, () => count(done) === doneBefore);
    const seconds = (performance.now() - started) / 1000;
    const stored = count('known_queries');
    store.close();
    if (stored !== size) throw new Error(`Only ${stored} of ${size} statements were stored.`);
    return {
      stored,
      seconds,
      'seconds of the next scan': (await post(url, 'scan', {})) / 1000,
      'peak MiB': Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'))?.[1]) / 1024,
      'searches during': during.length,
      'median ms before': median(before),
      'median ms during': median(during),
      'p95 ms before': percentile95(before),
      'p95 ms during': percentile95(during),
      'slowest ms during': Math.max(...during),
    };
  } finally {
    child.kill();
    await rowsAt(
      database,
      'SELECT pg_stat_statements_reset(0, oid, 0) FROM pg_database WHERE datname = current_database()',
    );
    rmSync(pinax.home, { recursive: true, force: true });
  }
}

function percentile95(values: number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length * 0.95)] ?? Number.NaN;
}

const results: Record<string, number>[] = [];
for (const size of SIZES) results.push(await withDatabase(server, (url) => measure(url, size)));
const [few = {}, many = {}] = results;
const ratio = (a?: number, b?: number): string => (Number(a) / Number(b)).toFixed(2);
console.log(`| Statements | ${SIZES.join(' | ')} |\n| --- | --- | --- |`);
for (const name of Object.keys(few))
  console.log(`| ${name} | ${results.map((result) => Number(result[name]?.toFixed(1))).join(' | ')} |`);
console.log(`\nPeak memory, many to few: ${ratio(many['peak MiB'], few['peak MiB'])}`);
for (const figure of ['median', 'p95'])
  console.log(
    `Search, ${figure}, during to before: ${ratio(many[`${figure} ms during`], many[`${figure} ms before`])}`,
  );
