// Profiles a table of millions of rows on each engine, and checks by counters that little of it was read.
import { existsSync, readFileSync, statSync } from 'node:fs';
import { createConnection } from 'mysql2/promise';
import pg from 'pg';
import { expect, onTestFinished, test } from 'vitest';
import { createDatabase, lacksServer } from '../../../test/support/databases.js';
import { found } from '../../../test/support/project.js';
import { LOOKUP_ROWS, MAX_ROWS_READ } from '../../model/profile.js';

const ROWS = 2_000_000;
const PATIENTLY = { timeout: 60_000 };
const SLOW = 300_000;

/** Only the later half has the carrier 'zeppelin', so the first rows can't tell of it. */
const shipments = (numbers: string, filler: string) => `
  CREATE TABLE shipments (id INTEGER PRIMARY KEY, carrier VARCHAR(20), label_hash VARCHAR(40));
  INSERT INTO shipments SELECT n, CASE WHEN n > ${ROWS / 2} THEN 'zeppelin' ELSE 'barge' END, ${filler} FROM ${numbers}`;

async function expectProfile(catalog) {
  await catalog.scan();
  await expect.poll(() => found(catalog, 'zeppelin'), PATIENTLY).toHaveLength(1);
  expect(await found(catalog, 'barge')).toHaveLength(1);
}

const FILES = {
  sqlite: shipments(
    `(WITH RECURSIVE up (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up LIMIT ${ROWS}) SELECT n FROM up)`,
    'hex(randomblob(16))',
  ),
  duckdb: shipments(`range(${ROWS}) up (n)`, 'md5(n::TEXT)'),
};

/** These engines run in this process, so Linux's count of the bytes that it has read includes theirs. */
const bytesRead = () => Number(/rchar: (\d+)/.exec(readFileSync('/proc/self/io', 'utf8'))?.[1]);

test.skipIf(!existsSync('/proc/self/io')).each(Object.keys(FILES))(
  'a profile of %s reads a small part of a large file',
  async (engine) => {
    const { sql, open, target } = await createDatabase(engine);
    await sql(FILES[engine]);
    // The first scan loads the modules, which would count too.
    await (await open({ profile: false })).scan();
    const catalog = await open({ profile: 'match' });
    const before = bytesRead();
    await expectProfile(catalog);
    expect(bytesRead() - before).toBeLessThan(statSync(target).size / 5);
  },
  SLOW,
);

test.skipIf(lacksServer('postgres'))(
  'a profile of PostgreSQL reads few rows, also where row-level security hides nearly all',
  async () => {
    const { sql, open, target, name } = await createDatabase('postgres');
    await sql(`${shipments(`generate_series(1, ${ROWS}) n`, 'md5(n::text)')}; ANALYZE shipments`);
    const client = new pg.Client(target).on('error', () => {});
    await client.connect();
    onTestFinished(() => client.end());
    const rowsRead = async () => {
      // A session has reported its counts by the time that it is gone.
      const others = `SELECT FROM pg_stat_activity WHERE datname = '${name}' AND backend_type = 'client backend' AND pid <> pg_backend_pid()`;
      await expect.poll(async () => (await client.query(others)).rowCount, PATIENTLY).toBe(0);
      const { rows } = await client.query('SELECT seq_tup_read + idx_tup_fetch AS count FROM pg_stat_user_tables');
      return Number(rows[0].count);
    };
    const catalog = await open({ profile: 'match' });
    await expectProfile(catalog);
    await catalog.close();
    const first = await rowsRead();
    expect(first).toBeGreaterThanOrEqual(LOOKUP_ROWS);
    expect(first).toBeLessThanOrEqual(MAX_ROWS_READ);

    await sql(`CREATE ROLE ${name} LOGIN PASSWORD 'test-only'; GRANT SELECT ON shipments TO ${name};
      ALTER TABLE shipments ENABLE ROW LEVEL SECURITY; CREATE POLICY few ON shipments USING (carrier = 'barge' AND id % 2000 = 0)`);
    onTestFinished(() => sql(`DROP OWNED BY ${name}; DROP ROLE ${name}`));
    const filtered = await open({ profile: 'match', url: target.replace('//admin:', `//${name}:`) });
    await filtered.scan();
    await expect
      .poll(async () => (await filtered.getDocument({ path: 'shipments' })).profile?.filtered, PATIENTLY)
      .toBe(true);
    expect([await found(filtered, 'barge'), await found(filtered, 'zeppelin')]).toEqual([['db/public/shipments'], []]);
    await filtered.close();
    expect((await rowsRead()) - first).toBeLessThan(ROWS / 5);
  },
  SLOW,
);

test.each(['mysql', 'oracle-mysql'].filter((engine) => !lacksServer(engine)))(
  'a profile of %s reads few rows',
  async (engine) => {
    const { sql, open, target, name } = await createDatabase(engine);
    const digits = Array.from({ length: 1000 }, (_, at) => `(${at})`);
    await sql(`CREATE TABLE up (n INT); INSERT INTO up VALUES ${digits};
      ${shipments(`(SELECT (a.n * 1000 + b.n) * 1000 + c.n AS n FROM up a, up b, up c WHERE a.n < ${ROWS / 1e6} ORDER BY 1) numbers`, 'NULL')}`);
    const connection = await createConnection({
      uri: target,
      ssl: engine === 'mysql' ? undefined : { rejectUnauthorized: false },
    });
    onTestFinished(() => connection.end());
    // MariaDB has its performance schema off by default, and counts a table's rows elsewhere.
    if (engine === 'mysql') await connection.query('SET GLOBAL userstat = 1');
    const counter =
      engine === 'mysql'
        ? 'rows_read AS n FROM information_schema.table_statistics WHERE table_schema = ? AND table_name = ?'
        : 'count_fetch AS n FROM performance_schema.table_io_waits_summary_by_table WHERE object_schema = ? AND object_name = ?';
    const rowsRead = async () =>
      Number((await connection.query(`SELECT ${counter}`, [name, 'shipments']))[0][0]?.n ?? 0);
    await expectProfile(await open({ profile: 'match' }));
    await expect.poll(rowsRead, PATIENTLY).toBeGreaterThan(LOOKUP_ROWS);
    expect(await rowsRead()).toBeLessThanOrEqual(MAX_ROWS_READ);
  },
  SLOW,
);
