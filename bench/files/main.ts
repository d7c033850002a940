// Reads a table that was saved in many ways, and compares large files with bare DuckDB. The argument scales the large
// inputs: with 0.1, the Parquet file has 200 MB.
import { mkdirSync, mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { DuckDBInstance } from '@duckdb/node-api';
import { configure, median, PINAX_SCRIPT, type Program, run, serve } from '../measure.js';
import { figure, printHeader, printRatio, printRow } from '../report.js';
import { SAVED_FORMS } from './saved-forms.js';

const SCALE = Number(process.argv[2] ?? 1);
/** These many rows make 2 GB of Parquet. */
const PARQUET_ROWS = Math.round(88_000_000 * SCALE);
const CSV_ROWS = Math.round(5_000_000 * SCALE);
const FILES = Math.round(5000 * SCALE);
const RUNS = 5;

const ORDERS = (rows: number): string => `SELECT i AS id, (hash(i) % 1000000)::INT AS customer_id,
  'region ' || hash(i, 1) % 20 AS region, DATE '2020-01-01' + (hash(i, 2) % 2000)::INT AS day,
  (hash(i, 3) % 10000000 / 100)::DECIMAL(18, 2) AS amount, hash(i, 4) AS reference FROM range(${rows}) t(i)`;
const AGGREGATE = (table: string): string =>
  `SELECT region, count(*), sum(amount), max(day), max(customer_id) FROM ${table} GROUP BY region ORDER BY region`;

const root = mkdtempSync(join(tmpdir(), 'pinax-bench-'));

/** A catalog of its own, whose one source is the folder `data`. */
function project(name: string, settings: object = {}): Program & { data: string } {
  const program = { script: PINAX_SCRIPT, home: join(root, name) };
  configure(program, { data: { type: 'files', path: 'data', ...settings } });
  mkdirSync(join(program.home, 'data'));
  return { ...program, data: join(program.home, 'data') };
}

/** Opens a database for the one statement, as Pinax does. */
async function onDuckdb(sql: string): Promise<{ ms: number; rows: unknown[][] }> {
  const started = performance.now();
  const instance = await DuckDBInstance.create(undefined, { temp_directory: join(root, 'spill') });
  const rows = (await (await instance.connect()).runAndReadAll(sql)).getRowsJson();
  instance.closeSync();
  return { ms: performance.now() - started, rows };
}

async function savedForms(): Promise<void> {
  const program = project('forms');
  // Nothing in such a file says what its encoding is, so it is refused until `encoding` is set.
  const windows1252: [string, Buffer] = ['t.csv', Buffer.from('id;name\n1;Zoë\n', 'latin1')];
  const forms = [...Object.values(SAVED_FORMS), windows1252];
  for (const [at, [name, content]] of forms.entries()) {
    mkdirSync(join(program.data, `form_${at}`));
    writeFileSync(join(program.data, `form_${at}`, name), content);
  }
  run(program, 'scan');
  const server = await serve(program, 'serve', '--structured', '--config', 'pinax.yaml');
  const results: ({ columns: unknown; rows: unknown } | undefined)[] = [];
  for (const at of forms.keys()) {
    const answer = await server.call('run_query', { sql: `SELECT * FROM form_${at}.t` }).catch(() => undefined);
    const { columns, rows } = Object(answer?.structured);
    results.push(rows && { columns, rows });
  }
  await server.close();
  const right = results.filter((result) => result && isDeepStrictEqual(result, results[0])).length;
  const refused = results.filter((result) => !result).length;
  const counts = `${right} right, ${refused} refused, ${forms.length - right - refused} misread`;
  printRow(
    `One table, saved in ${forms.length} ways`,
    counts,
    'the clean file',
    '',
    'all right',
    right === forms.length,
  );
}

async function largeFile(format: 'parquet' | 'csv', rows: number): Promise<void> {
  const program = project(format, { profile: false });
  const file = join(program.data, `orders.${format}`);
  await onDuckdb(`COPY (${ORDERS(rows)}) TO '${file}'`);
  const label = `${format === 'csv' ? 'CSV' : 'Parquet'} of ${figure(statSync(file).size / 1e9)} GB`;
  const scan = run(program, 'scan');
  printRow(`${label}: first scan`, `${figure(scan.seconds)} s, ${figure(scan.peakMiB)} MiB`, '', '', '');

  const server = await serve(program, 'serve', '--structured', '--config', 'pinax.yaml');
  const [ours, theirs]: [number[], number[]] = [[], []];
  // The first round warms both up.
  for (let round = 0; round <= RUNS; round++) {
    const answer = await server.call('run_query', { sql: AGGREGATE('orders') });
    const bare = await onDuckdb(AGGREGATE(`'${file}'`));
    if (!answer.text.includes(String(bare.rows[0]?.[1]))) throw new Error(`The answers differ: ${answer.text}`);
    ours.push(answer.ms);
    theirs.push(bare.ms);
  }
  await server.close();
  const [mine, bare] = [median(ours.slice(1)), median(theirs.slice(1))];
  if (format === 'parquet') printRatio(`${label}: an aggregate through MCP`, 'ms', mine, ['DuckDB', bare], 1.2);
  else
    printRow(
      `${label}: an aggregate through MCP`,
      `${figure(mine)} ms`,
      `DuckDB: ${figure(bare)} ms`,
      `${figure(mine / bare)}×`,
      '',
    );
  printRow(
    `${label}: the same as a command`,
    `${figure(run(program, 'query', AGGREGATE('orders')).seconds)} s`,
    '',
    '',
    '',
  );
  rmSync(file);
}

function manyFiles(): void {
  const program = project('many', { profile: false });
  const nameOf = (at: number): string =>
    `table_${[...String(at)].map((digit) => 'bcdfghjklm'[Number(digit)]).join('')}`;
  for (let at = 0; at < FILES; at++) writeFileSync(join(program.data, `${nameOf(at)}.csv`), `id,amount\n${at},1.50\n`);
  const commands = {
    'first scan': ['scan'],
    'scan with no change': ['scan'],
    'a query of one': ['query', `FROM ${nameOf(0)}`],
  };
  for (const [label, args] of Object.entries(commands))
    printRow(`${figure(FILES)} CSV files: ${label}`, `${figure(run(program, ...args).seconds)} s`, '', '', '');
}

try {
  printHeader();
  await savedForms();
  await largeFile('parquet', PARQUET_ROWS);
  await largeFile('csv', CSV_ROWS);
  manyFiles();
} finally {
  rmSync(root, { recursive: true, force: true });
}
