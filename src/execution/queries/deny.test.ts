import { describe, expect, test } from 'vitest';
import { createDatabase, lacksServer, queryable, querying, SQL_ENGINES } from '../../../test/support/databases.js';
import { pinax } from '../../../test/support/program.js';
import { Project } from '../../../test/support/project.js';

const SCHEMA = `CREATE TABLE users (id INTEGER, plan TEXT, mood TEXT); CREATE TABLE payroll (id INTEGER); CREATE TABLE orders (id INTEGER, mood TEXT);
  INSERT INTO users VALUES (1, 'gold', 'gloomy'), (2, 'gold', 'gloomy');
  CREATE VIEW plans AS SELECT id, plan FROM users; CREATE VIEW moods AS SELECT mood AS m FROM users; CREATE VIEW outer_moods AS SELECT m FROM moods;`;
const deny = ['payroll', 'users.mood'];

const ALLOWED = [
  'SELECT id, plan FROM users',
  'SELECT count(*) FROM users',
  'SELECT * FROM orders',
  'SELECT * FROM plans',
  'SELECT o.mood, o.*, u.plan FROM orders o JOIN users u ON u.id = o.id',
  'SELECT * FROM (SELECT id FROM users) x',
  "SELECT id * 2, 'mood' FROM users",
];
const FORBIDDEN = [
  'SELECT count(*) FROM payroll',
  'SELECT mood FROM users',
  'SELECT * FROM users',
  'SELECT u.* FROM users u',
  'SELECT id FROM users ORDER BY MOOD',
  'SELECT m FROM outer_moods',
  'SELECT id FROM users NATURAL JOIN orders',
  'SELECT 1 FROM users JOIN orders USING (mood)',
  'SELECT (SELECT max(mood) FROM plans) FROM users',
  'WITH x AS (SELECT * FROM users) SELECT id FROM x',
  'SELECT 1 FROM orders, (users) WHERE users.mood > 0',
  'SELECT id FROM orders WHERE id IN (SELECT id FROM payroll)',
];
const MORE = {
  sqlite: ['SELECT "mood" FROM \'users\'', 'SELECT * FROM sqlite_stat4', 'SELECT 1 IN payroll'],
  postgres: [
    'SELECT u FROM users u',
    'SELECT to_json(users) FROM users',
    'SELECT u.to_json FROM users u',
    'SELECT c FROM users u(a, b, c)',
    'TABLE users',
    'SELECT most_common_vals FROM pg_stats',
    'SELECT peek()',
    'SELECT * FROM heir',
  ],
  mysql: ['SELECT * FROM mysql.column_stats', 'SELECT peek()', 'SHOW PROCESSLIST', 'SELECT `users`.`mood` FROM users'],
  duckdb: [
    'SELECT u FROM users u',
    'FROM users',
    'SELECT #3 FROM users',
    "SELECT COLUMNS('m.*') FROM users",
    'SUMMARIZE users',
    'SELECT mood.upper() FROM users',
    'SELECT c FROM users u(a, b, c)',
    'SELECT peek()',
  ],
};
const SET_UP = {
  sqlite: '',
  postgres:
    "CREATE FUNCTION peek() RETURNS text STABLE LANGUAGE sql AS 'SELECT max(mood) FROM users'; CREATE TABLE heir () INHERITS (payroll)",
  mysql: 'CREATE FUNCTION peek() RETURNS TEXT RETURN (SELECT max(mood) FROM users)',
  duckdb: 'CREATE MACRO peek() AS (SELECT max(mood) FROM users)',
};

describe.each(SQL_ENGINES)('%s', (type) => {
  test.skipIf(lacksServer(type))('refuses every way to a denied table or column, and no other read', async () => {
    const { failure, sql } = await queryable(type, SCHEMA + SET_UP[type], { deny, exclude: ['**/moods'] });
    await sql('CREATE VIEW unscanned AS SELECT * FROM payroll');
    const forbidden = [
      ...FORBIDDEN.filter((text) => !text.includes('(users)') || ['sqlite', 'mysql'].includes(type)),
      ...MORE[type],
      'SELECT id FROM unscanned',
    ];
    const outcomes = [];
    for (const text of [...ALLOWED, ...forbidden]) outcomes.push([text, (await failure(text))?.code]);
    expect(outcomes).toEqual([
      ...ALLOWED.map((text) => [text, undefined]),
      ...forbidden.map((text) => [text, 'forbidden']),
    ]);
    expect((await failure('SELECT * FROM users')).hint).toMatch(/: id, plan$/);
  });
});

test('a denied column is not profiled, and an older profile of it is not shown', async () => {
  const { open, sql } = await createDatabase('sqlite');
  await sql(SCHEMA);
  const profiled = async (catalog) =>
    (await catalog.getDocument({ path: 'users' })).profile?.columns.map(({ column }) => column);
  const before = await open();
  await before.scan();
  await expect.poll(() => profiled(before)).toEqual(['id', 'plan', 'mood']);
  await before.close();

  const after = await open({ deny });
  expect(await profiled(after)).toEqual(['id', 'plan']);
  await after.scan();
  await expect.poll(async () => (await after.search({ query: 'gold' })).total_matches).toBe(1);
  expect((await after.search({ query: 'gloomy' })).results).toEqual([]);
});

test('`query: false` leaves only the schema', async () => {
  const { catalog } = await queryable('sqlite', SCHEMA, { query: false });
  const { failure } = querying(catalog);
  expect((await failure('SELECT id FROM users')).code).toBe('forbidden');
  expect((await failure('FROM a', { inputs: { a: { sql: 'SELECT id FROM users' } } })).code).toBe('forbidden');
  expect((await catalog.getDocument({ path: 'users' })).columns).toHaveLength(3);
});

describe.each(['postgres', 'mysql'])('status on %s', (type) => {
  test.skipIf(lacksServer(type))('warns only of a login that can write', async () => {
    const { catalog, sql, name, target, open } = await queryable(type);
    const warning = async (opened) => (await opened.getCatalogStatus()).sources[0].warning;
    expect(await warning(catalog)).toMatch(/can write/);
    await sql(
      type === 'mysql'
        ? `CREATE USER ${name} IDENTIFIED BY 'x'; GRANT SELECT, SHOW VIEW ON ${name}.* TO ${name}`
        : `CREATE USER ${name} PASSWORD 'x'; GRANT pg_read_all_data TO ${name}`,
    );
    const reader = await open({ url: target.replace(/\/\/.*@/, `//${name}:x@`) });
    await reader.scan();
    expect([await warning(reader), await querying(reader).query('SELECT count(*) FROM t')]).toEqual([undefined, [[0]]]);
    await sql(`DROP USER ${name}`);
  });
});

describe.each([...SQL_ENGINES, 'oracle-mysql'].filter((type) => !lacksServer(type)))('on %s', (type) => {
  test('`deny` follows a generated column, in queries and in profiles', async () => {
    const stored = type === 'postgres' ? 'STORED' : '';
    const { catalog, failure, project } = await queryable(
      type,
      `CREATE TABLE users (id INTEGER, "the mood" TEXT, loud TEXT GENERATED ALWAYS AS (upper("the mood")) ${stored},
        twice INTEGER GENERATED ALWAYS AS (id * 2) ${stored});
       INSERT INTO users (id, "the mood") VALUES (1, 'gloomy'), (1, 'gloomy'); CREATE VIEW shouts AS SELECT loud FROM users`,
      { deny: ['users.the mood'], profile: true },
    );
    for (const sql of ['SELECT loud FROM users', 'SELECT * FROM shouts'])
      expect((await failure(sql))?.code, sql).toBe('forbidden');
    expect(await failure('SELECT id, twice FROM users')).toBeUndefined();
    await pinax(project, 'scan', '--config', 'pinax.yaml');
    expect((await catalog.getDocument({ path: 'users' })).profile.columns.map(({ column }) => column)).toEqual([
      'id',
      'twice',
    ]);
    expect((await catalog.getContext({ question: 'users' })).text).toMatch(/loud \w+ \[denied\]/);
  });

  test.each([{ exclude: ['payroll'] }, { include: ['orders', 'totals', 'tmp_*'] }])(
    '%j stops a query from naming a table, and `hide` does not',
    async (globs) => {
      const { catalog, failure } = await queryable(
        type,
        `CREATE TABLE payroll (pay INTEGER); CREATE TABLE orders (id INTEGER); CREATE TABLE tmp_load (id INTEGER);
         CREATE VIEW totals AS SELECT sum(pay) AS total FROM payroll`,
        { ...globs, hide: ['tmp_*'] },
      );
      expect((await catalog.export()).entries.map(({ title }) => title)).toEqual(['orders', 'totals']);
      const describing =
        { sqlite: 'PRAGMA table_info(payroll)', postgres: 'TABLE pg_stats' }[type] ?? 'DESCRIBE payroll';
      for (const sql of ['SELECT count(*) FROM payroll', 'SELECT (SELECT 1 FROM payroll) FROM orders', describing])
        expect((await failure(sql))?.code, sql).toBe('forbidden');
      for (const table of [
        'orders',
        'totals',
        'tmp_load',
        type === 'sqlite' ? 'sqlite_schema' : 'information_schema.tables',
      ])
        expect(await failure(`SELECT count(*) FROM ${table}`), table).toBeUndefined();
    },
  );
});

test.skipIf(lacksServer('postgres'))('`exclude` covers partitions, and not a namesake in another schema', async () => {
  const { failure } = await queryable(
    'postgres',
    `CREATE SCHEMA archive; CREATE TABLE archive.orders (id int) PARTITION BY LIST (id); CREATE TABLE old PARTITION OF archive.orders DEFAULT;
     CREATE TABLE orders (id int)`,
    { exclude: ['archive'] },
  );
  expect(await failure('TABLE orders')).toBeUndefined();
  for (const sql of ['TABLE archive.orders', 'TABLE old']) expect((await failure(sql))?.code, sql).toBe('forbidden');
});

test("the catalog's own file is neither cataloged nor queried", async () => {
  const catalog = await new Project({
    'pinax.yaml': 'store: own.db\nsources: { db: { type: sqlite, path: own.db } }',
  }).open();
  expect(await catalog.scan()).toMatchObject({
    total: 0,
    failed_sources: [{ message: expect.stringContaining('own store') }],
  });
  expect((await querying(catalog, { source: 'db' }).failure('SELECT body FROM texts')).code).toBe('forbidden');
});
