import { mkdirSync } from 'node:fs';
import pg from 'pg';
import { configure, median, type Program, run, serve } from './measure.js';
import { printRatio, printRow } from './report.js';

const TABLES = 2000;
const COLUMNS = 20;
/** The most objects that DBHub returns at once. */
const DBHUB_LIMIT = 1000;

function tableDdl(at: number): string {
  const name = (number: number): string => `s${Math.floor(number / DBHUB_LIMIT)}.table_${number}`;
  const columns = Array.from(
    { length: COLUMNS - 2 },
    (_, column) => `field_${at}_${column} ${['integer', 'varchar(50)', 'date'][column % 3]}`,
  );
  return `CREATE SCHEMA IF NOT EXISTS s${Math.floor(at / DBHUB_LIMIT)};
    CREATE TABLE ${name(at)} (id integer PRIMARY KEY, parent_id integer REFERENCES ${name(Math.max(0, at - 1))}, ${columns});
    CREATE INDEX ON ${name(at)} (parent_id);
    COMMENT ON TABLE ${name(at)} IS 'Generated table ${at}'; COMMENT ON COLUMN ${name(at)}.parent_id IS 'The row above';`;
}

/** `url` is a superuser's URL of an empty database, on a server that has loaded `pg_stat_statements`. */
export async function schemas(pinax: Program, dbhub: Program, url: string): Promise<void> {
  // Counting from another database keeps these statements out of the count.
  const admin = new pg.Client(new URL('/postgres', url).href);
  await admin.connect();
  await admin.query('CREATE EXTENSION IF NOT EXISTS pg_stat_statements');
  const database = new pg.Client(url);
  await database.connect();

  const grow = async (from: number, to: number): Promise<void> => {
    for (let at = from; at < to; at += 50)
      await database.query(Array.from({ length: 50 }, (_, next) => tableDdl(at + next)).join(''));
    await database.query('ANALYZE pg_class, pg_attribute, pg_constraint, pg_index, pg_description, pg_depend, pg_type');
  };
  const counted = async <Result>(work: () => Promise<Result> | Result): Promise<[Result, number]> => {
    await admin.query('SELECT pg_stat_statements_reset()');
    const result = await work();
    const { rows } = await admin.query(
      'SELECT sum(calls) AS calls FROM pg_stat_statements JOIN pg_database ON oid = dbid WHERE datname = $1',
      [database.database],
    );
    return [result, Number(rows[0].calls)];
  };
  const scan = (): { seconds: number; output: string } => run(pinax, 'scan', '--json', '--config', 'pinax.yaml');
  const firstScan = (): number => {
    configure(pinax, { db: { type: 'postgres', url } });
    return scan().seconds;
  };

  try {
    await grow(0, TABLES);
    mkdirSync(dbhub.home, { recursive: true });
    const peer = await serve(dbhub, '--transport', 'stdio', '--dsn', `${url}?sslmode=disable`);
    const [theirMs, theirQueries] = await counted(async () => {
      let ms = 0;
      for (const schema of ['s0', 's1'])
        ms += (
          await peer.call('search_objects', { object_type: 'table', schema, detail_level: 'full', limit: DBHUB_LIMIT })
        ).ms;
      return ms;
    });
    const seconds = median([firstScan(), firstScan(), firstScan()]);
    const [, queries] = await counted(firstScan);
    printRatio('Read 2,000 tables', 's', seconds, ['DBHub', theirMs / 1000], 0.2);
    printRow('The same, queries', `${queries}`, `DBHub: ${theirQueries}`, '', '50', queries <= 50);
    const [, idleQueries] = await counted(scan);
    printRow('Refresh with nothing changed, queries', `${idleQueries}`, '', '', '3', idleQueries <= 3);

    const ours = await serve(pinax, 'serve', '--config', 'pinax.yaml');
    await ours.call('scan', {});
    const times: [ours: number, theirs: number][] = [];
    for (const table of [17, 980, 1843]) {
      const column = `field_${table}_7`;
      const answers = [
        await ours.call('search', { query: column }),
        await peer.call('search_objects', { object_type: 'column', pattern: column }),
      ] as const;
      if (!answers[0].text.split('\n')[0]?.includes(`table_${table} `) || !answers[1].text.includes(`table_${table}`))
        throw new Error(`${column} was not found.`);
      times.push([answers[0].ms, answers[1].ms]);
    }
    await Promise.all([ours.close(), peer.close()]);
    printRatio(
      'Find a column over MCP',
      'ms',
      median(times.map(([ms]) => ms)),
      ['DBHub', median(times.map(([, ms]) => ms))],
      0.01,
    );

    await grow(TABLES, TABLES * 10);
    printRatio('Read 20,000 tables', 's', firstScan(), ['2,000 tables', seconds], 12);
  } finally {
    await database.end();
    await admin.end();
  }
}
