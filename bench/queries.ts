import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { createConnection } from 'mysql2/promise';
import { rowsAt } from './databases.js';
import { configure, jsonLines, median, type Program, run, serve } from './measure.js';
import { figure, printRatio, printRow } from './report.js';

const ROUNDS = 500;
const LARGE = 12_000_000;

interface GoldQuery {
  db: string;
  sql: string;
  rows: number;
}

export async function goldQueries(pinax: Program, data: string): Promise<void> {
  const all = jsonLines<GoldQuery>(join(data, 'retrieval/ask/queries.jsonl'));
  const sources = all.map(({ db }) => [
    db,
    { type: 'sqlite', path: resolve(data, `retrieval/ask/databases/${db}.sqlite`), profile: false },
  ]);
  configure(pinax, Object.fromEntries(sources));
  const server = await serve(pinax, 'serve');
  let right = 0;
  for (const { db, sql, rows } of all) {
    const { text } = await server.call('run_query', { source: db, sql, max_rows: 10_000 });
    if (text.split('\n').length - 2 === rows) right++;
    else console.error(`Not ${rows} rows: ${sql}`);
  }
  await server.close();
  printRow("Spider's gold queries with the stated rows", `${right}`, '', '', `all ${all.length}`, right === all.length);
}

/** `postgres` is the URL of an empty database, and `mysqlServer` a superuser's URL without one. */
export async function serverQueries(
  pinax: Program,
  dbhub: Program,
  data: string,
  { postgres, mysqlServer }: { postgres: string; mysqlServer: string },
): Promise<void> {
  // The scripts would otherwise drop and create a database of their own.
  const script = (engine: string): string =>
    readFileSync(join(data, `chinook/${engine}.sql`), 'utf8').split(/^(?:\\c|USE) .*/m)[1] ?? '';
  const maria = await createConnection({ uri: mysqlServer, multipleStatements: true });
  try {
    await maria.query(`CREATE OR REPLACE DATABASE pinax_chinook; USE pinax_chinook; ${script('mysql')}`);
    await rowsAt(
      postgres,
      `${script('postgres')}; CREATE UNLOGGED TABLE large AS SELECT n, md5(n::text) FROM generate_series(1, ${LARGE}) n`,
    );
    configure(pinax, {
      pg: { type: 'postgres', url: `${postgres}?sslmode=disable` },
      maria: { type: 'mysql', url: `${mysqlServer}/pinax_chinook` },
      lite: { type: 'sqlite', path: resolve(data, 'chinook/chinook.sqlite') },
    });
    run(pinax, 'scan', '--config', 'pinax.yaml');
    joinAcrossSources(pinax);
    await besideDbhub(pinax, dbhub, postgres);
    memory(pinax);
  } finally {
    await maria.query('DROP DATABASE IF EXISTS pinax_chinook');
    await maria.end();
  }
}

function query(pinax: Program, sql: string, ...flags: string[]): ReturnType<typeof run> {
  return run(pinax, 'query', sql, '--config', 'pinax.yaml', ...flags);
}

function joinAcrossSources(pinax: Program): void {
  const rowsOf = (sql: string, ...flags: string[]): unknown[] =>
    JSON.parse(query(pinax, sql, '--json', '--max-rows', '1000', ...flags).output).rows;
  const spread = rowsOf(
    `SELECT c.Country, g.Name, sum(l.unit_price * l.quantity), max(i.invoice_date) FROM pg.invoice_line l JOIN pg.invoice i USING (invoice_id)
     JOIN maria.Customer c ON c.CustomerId = i.customer_id JOIN lite.Track t ON t.TrackId = l.track_id JOIN lite.Genre g USING (GenreId)
     GROUP BY 1, 2 ORDER BY 1, 2`,
  );
  // Each column keeps its own engine's order, and MariaDB's ignores case.
  const single = rowsOf(
    `SELECT c.country, g.name, sum(l.unit_price * l.quantity), max(i.invoice_date) FROM invoice_line l JOIN invoice i USING (invoice_id)
     JOIN customer c USING (customer_id) JOIN track t USING (track_id) JOIN genre g USING (genre_id)
     GROUP BY 1, 2 ORDER BY lower(c.country) COLLATE "C", g.name COLLATE "C"`,
    '--source',
    'pg',
  );
  const isEqual = single.length > 0 && isDeepStrictEqual(spread, single);
  printRow(
    'A join over three engines',
    `${spread.length} rows`,
    `PostgreSQL alone: ${single.length}`,
    isEqual ? 'equal' : 'unequal',
    'equal',
    isEqual,
  );
}

async function besideDbhub(pinax: Program, dbhub: Program, url: string): Promise<void> {
  mkdirSync(dbhub.home, { recursive: true });
  const ours = await serve(pinax, 'serve', '--config', 'pinax.yaml', '--max-result-tokens', '100000');
  const theirs = await serve(dbhub, '--transport', 'stdio', '--dsn', `${url}?sslmode=disable`);
  await ours.call('scan', {});
  const both = async (sql: string): Promise<Record<'our' | 'their', { ms: number; text: string }>> => ({
    our: await ours.call('run_query', { sql, source: 'pg', max_rows: 1000 }),
    their: await theirs.call('execute_sql', { sql }),
  });
  const rounds: Awaited<ReturnType<typeof both>>[] = [];
  while (rounds.length < ROUNDS) rounds.push(await both('select 1'));
  const p50 = (side: 'our' | 'their'): number => median(rounds.map((round) => round[side].ms));
  printRatio('`select 1` over MCP, p50', 'ms', p50('our'), ['DBHub', p50('their')], 1);
  const { our, their } = await both('select * from track limit 1000');
  if (!our.text.includes('[1,000 rows from pg')) throw new Error('It did not return 1,000 rows.');
  printRatio('1,000 rows of `track`', 'tokens', countTokens(our.text), ['DBHub', countTokens(their.text)], 0.4);
  await Promise.all([ours.close(), theirs.close()]);
}

function memory(pinax: Program): void {
  const small = query(pinax, 'SELECT * FROM large LIMIT 200');
  const large = query(pinax, 'SELECT * FROM large');
  if (large.output.trim().split('\n').length !== 201) throw new Error('It did not return 200 rows.');
  printRatio('The first 200 of 12 million rows, peak memory', 'MiB', large.peakMiB, ['200 rows', small.peakMiB], 1.1);
  const [tenth, all] = [`LIMIT ${LARGE / 10}`, ''].map((limit) =>
    query(pinax, `SELECT * FROM large ${limit}`, '--out', 'large.csv'),
  );
  rmSync(join(pinax.home, 'large.csv'));
  printRatio(
    `All of them to a file in ${figure(all?.seconds ?? 0)} s, peak memory`,
    'MiB',
    all?.peakMiB ?? 0,
    ['a tenth', tenth?.peakMiB ?? 0],
    1.5,
  );
}
