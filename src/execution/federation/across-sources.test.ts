import { Decimal128, Long } from 'mongodb';
import { describe, expect, test } from 'vitest';
import { catalogOf, createMongoDatabase, lacksServer, querying } from '../../../test/support/databases.js';
import { Project } from '../../../test/support/project.js';

const ONE = ['sqlite', 'CREATE TABLE one (x); INSERT INTO one VALUES (1)'];
const ordersOf = (type) =>
  `CREATE TABLE orders (id INTEGER, status ${type}, total INTEGER);
   INSERT INTO orders VALUES (1, 'paid', 5), (2, 'Paid', 7), (3, 'PAID', 10), (4, 'open', 100)`;
const CASELESS = [
  ['sqlite', ordersOf('TEXT COLLATE NOCASE')],
  ['duckdb', ordersOf('TEXT COLLATE NOCASE')],
  ['postgres', `CREATE EXTENSION citext; ${ordersOf('citext')}`],
  ['mysql', ordersOf('VARCHAR(9)')],
  ['oracle-mysql', ordersOf('VARCHAR(9)')],
].filter(([engine]) => !lacksServer(engine));

describe.each(CASELESS)('a column of %s that ignores case', (engine, content) => {
  const LABELS =
    "CREATE TABLE labels (name TEXT, folded TEXT COLLATE NOCASE); INSERT INTO labels VALUES ('pAID', 'pAID')";
  const open = () => catalogOf({ shop: [engine, content], plan: ['sqlite', LABELS] });

  test('does so in every way of comparing it', async () => {
    const { query } = await open();
    for (const condition of [
      "status = 'paid'",
      'status = name',
      'status = folded',
      'status IN (SELECT name FROM labels)',
      "EXISTS (FROM labels l WHERE l.name = o.status AND l.folded > 'a')",
      "status LIKE 'pa%'",
      // SQLite drops a collation at any function, and PostgreSQL makes text of citext.
      ...(engine === 'sqlite' ? [] : ["coalesce(status, '') = 'paid'"]),
      ...(['sqlite', 'postgres'].includes(engine) ? [] : ["trim(status) || '' = 'paid'"]),
      "status BETWEEN 'p' AND 'q'",
      "CASE status WHEN 'paid' THEN true END",
      "status = ANY (['paid'])",
      "list_contains(['paid'], status)",
      "status IS NOT DISTINCT FROM 'paid'",
    ])
      expect(await query(`SELECT sum(total) FROM orders o, labels WHERE ${condition}`), condition).toEqual([[22]]);
    expect(await query('SELECT sum(total) FROM orders, labels WHERE status = ?', { params: ['paid'] })).toEqual([[22]]);
    expect(await query('SELECT count(*) FROM (SELECT status FROM orders EXCEPT SELECT name FROM labels)')).toEqual([
      [1],
    ]);
    expect(await query('SELECT count(*) FROM (SELECT status FROM orders UNION SELECT name FROM labels)')).toEqual([
      [2],
    ]);
    const inputs = { part: { source: 'shop', sql: 'SELECT status AS s, total FROM orders; -- all' } };
    expect(await query("SELECT sum(total) FROM part WHERE s = 'paid'", { inputs })).toEqual([[22]]);
  });

  test('keeps each spelling, and takes a COLLATE', async () => {
    const { query } = await open();
    expect((await query("SELECT status FROM orders, labels WHERE status = 'paid' ORDER BY id")).flat()).toEqual([
      'paid',
      'Paid',
      'PAID',
    ]);
    expect(await query(`SELECT sum(total) FROM orders, labels WHERE status COLLATE "binary" = 'paid'`)).toEqual([[5]]);
  });
});

test.skipIf(lacksServer('mysql'))(
  'what would lose a collation on its way is refused, with ways out that work',
  async () => {
    const { failure, query } = await catalogOf({ shop: ['mysql', ordersOf('VARCHAR(9)')], other: ONE });
    const counted = (part) => `SELECT count(DISTINCT ${part}) FROM orders, one`;
    for (const sql of [counted("split_part(status, '-', 1)"), 'SELECT mode(status) FROM orders, one'])
      expect(await failure(sql), sql).toMatchObject({
        code: 'query_failed',
        message: expect.stringMatching(/orders\.status.*the collation utf8mb4/),
        hint: expect.stringMatching(/`inputs`.*COLLATE/),
      });
    expect(await query(counted("split_part(status, '-', 1) COLLATE nocase"))).toEqual([[2]]);
    expect(await query(counted("lower(split_part(status, '-', 1))"))).toEqual([[2]]);
  },
);

test("SQLite's LIKE ignores case, and its dates compare as text", async () => {
  const { query, failure } = await catalogOf({
    a: [
      'sqlite',
      "CREATE TABLE t (name TEXT, made DATETIME); INSERT INTO t VALUES ('Ada', '2024-01-31 00:00:00'), ('é', '2024-01-01 00:00:00')",
    ],
    b: ONE,
  });
  const count = (condition) => `SELECT count(*) FROM t, one WHERE ${condition}`;
  expect(await query(count("name <> 'é' AND name LIKE 'a%' AND name NOT LIKE 'É_'"))).toEqual([[1]]);
  expect(await query(count("made <= '2024-01-31'"))).toEqual([[1]]);
  expect(await query(count("made >= '2024-01-31' AND month(made) = 1"))).toEqual([[1]]);
  expect((await failure(count("made <= '2024-01-31' AND month(made) = 1"))).message).toContain('dates kept as text');
  expect(await query(count("made <= DATE '2024-01-31' AND month(made) = 1"))).toEqual([[2]]);
});

test('text that is not UTF-8 keeps its bytes apart, and the result says so', async () => {
  const { run } = await catalogOf({
    a: [
      'sqlite',
      "CREATE TABLE people (name TEXT); INSERT INTO people VALUES (CAST(x'4dfc6c6c6572' AS TEXT)), (CAST(x'4df66c6c6572' AS TEXT)), ('\ufffd')",
    ],
    b: ONE,
  });
  const warnings = [{ code: 'lossy_value', message: expect.stringContaining('name has text that is not UTF-8') }];
  expect(await run('SELECT name FROM people ORDER BY name;')).toMatchObject({
    rows: [['M\\xf6ller'], ['M\\xfcller'], ['\ufffd']],
    warnings,
  });
  expect(await run('SELECT count(DISTINCT name) FROM people, one')).toMatchObject({ rows: [[3]], warnings });
  expect((await run('SELECT max(name) FROM people')).warnings).toEqual([]);
});

test.skipIf(lacksServer('postgres'))("PostgreSQL's types meet those of other sources", async () => {
  const uuid = 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11';
  const { query, failure, run } = await catalogOf({
    crm: [
      'postgres',
      `CREATE TYPE mood AS ENUM ('sad', 'ok', 'happy');
       CREATE TABLE t (segment char(10), id uuid, nums int[], tags text[] COLLATE "en-x-icu", grid int[], mood mood, ip inet, data jsonb, name text COLLATE "en-x-icu");
       INSERT INTO t VALUES ('RETAIL', '${uuid}', '{9,100}', '{b,"a,c",Z}', '{{1,2},{3,4}}', 'ok', '10.0.0.1', '{"n": 9}', 'Zed'),
         ('RETAIL', NULL, '{20}', '{b}', NULL, 'happy', NULL, '{"n": 100}', 'ada')`,
    ],
    plan: ['sqlite', `CREATE TABLE u (segment TEXT, id TEXT); INSERT INTO u VALUES ('RETAIL', upper('${uuid}'))`],
  });
  expect(await query('SELECT count(*) FROM t JOIN u USING (segment)')).toEqual([[2]]);
  expect(await query('SELECT count(*) FROM t JOIN u USING (id)')).toEqual([[1]]);
  expect(await query('SELECT nums[1], grid[2][1], 100 = ANY (nums) FROM t, u ORDER BY 1')).toEqual([
    [9, 3, true],
    [20, null, false],
  ]);
  expect(await query('SELECT tag, count(*) FROM t, u, unnest(tags) x (tag) GROUP BY 1 ORDER BY 1')).toEqual([
    ['a,c', 1],
    ['b', 2],
    ['Z', 1],
  ]);
  expect(await run('SELECT mood FROM t, u WHERE mood > ? ORDER BY mood', { params: ['sad'] })).toMatchObject({
    columns: [{ type: 'VARCHAR' }],
    rows: [['ok'], ['happy']],
  });
  expect((await query("SELECT name FROM t, u ORDER BY name || '!'")).flat()).toEqual(['ada', 'Zed']);
  expect(await query("SELECT max((data->>'n')::INT), count(*) FILTER (ip::TEXT LIKE '10.%') FROM t, u")).toEqual([
    [100, 1],
  ]);
  for (const sql of [
    'SELECT max(data.n) FROM t, u',
    'SELECT 1 FROM t JOIN u ON ip = u.id',
    "SELECT 1 FROM t, u ORDER BY coalesce(mood, 'ok')",
  ])
    expect((await failure(sql))?.hint, sql).toContain('`inputs`');
});

test.skipIf(lacksServer('mysql'))('an order that no collation of DuckDB has is kept beside a join', async () => {
  const { query } = await catalogOf({
    a: [
      'mysql',
      "CREATE TABLE users (email VARCHAR(20), mood ENUM('sad', 'ok')); INSERT INTO users VALUES ('a_b', 'ok'), ('ab', 'sad')",
    ],
    b: ['sqlite', "CREATE TABLE seen (email TEXT, mood TEXT); INSERT INTO seen VALUES ('a_b', 'ok'), ('ab', 'sad')"],
  });
  expect((await query('SELECT u.email FROM users u JOIN seen USING (email) ORDER BY 1')).flat()).toEqual(['ab', 'a_b']);
  expect((await query('SELECT u.mood FROM users u JOIN seen USING (mood) ORDER BY 1')).flat()).toEqual(['sad', 'ok']);
});

describe.skipIf(lacksServer('postgres') || lacksServer('oracle-mysql'))('instants', () => {
  // The MySQL server's own zone is Berlin's, in which 02:30 came twice on that day.
  const PAYMENTS = `SET time_zone = '+00:00'; CREATE TABLE payments (id int, paid_at timestamp);
    INSERT INTO payments VALUES (1, '2024-10-27 00:30'), (2, '2024-10-27 01:30')`;
  const ORDERS = `CREATE TABLE orders (id int, placed_at timestamptz); INSERT INTO orders VALUES (1, '2024-10-27 00:30+00'), (2, '2024-10-27 01:30+00');
    DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET TimeZone = ''America/New_York''', current_database()); END $$`;
  const open = () => catalogOf({ shop: ['postgres', ORDERS], pay: ['oracle-mysql', PAYMENTS] });

  test('are the same instants, whatever the zones of their servers', async () => {
    const { run } = await open();
    expect(
      await run(
        'SELECT paid_at, paid_at - placed_at, paid_at = placed_at FROM orders JOIN payments USING (id) ORDER BY id',
      ),
    ).toMatchObject({
      rows: [
        ['2024-10-27 00:30:00+00', '00:00:00', true],
        ['2024-10-27 01:30:00+00', '00:00:00', true],
      ],
      warnings: [],
    });
  });

  test("fall on their own engine's days, or the result says why not", async () => {
    const { run } = await open();
    expect(await run('SELECT DISTINCT placed_at::DATE FROM orders, payments')).toMatchObject({
      rows: [['2024-10-26']],
      notice: expect.stringContaining('America/New_York'),
    });
    expect((await run('SELECT placed_at::DATE, paid_at::DATE FROM orders, payments')).warnings).toEqual([
      { code: 'engines_differ', message: expect.stringMatching(/read in UTC.*orders\.placed_at in America/) },
    ]);
  });
});

describe.skipIf(lacksServer('mongodb'))('MongoDB', () => {
  async function events(documents, options = {}, deny = []) {
    const { db, target } = await createMongoDatabase();
    await (await db.createCollection('events', options)).insertMany(documents);
    const catalog = await new Project({
      'pinax.yaml': `sources: { db: { type: mongodb, url: "${target}", deny: [${deny}] } }`,
    }).open();
    await catalog.scan();
    return querying(catalog);
  }

  test('has nested fields of their own types', async () => {
    const big = Long.fromString('9007199254740993');
    const { query, failure } = await events([
      {
        _id: 1,
        meta: { n: 9, country: 'US', at: new Date('2024-01-31T00:00:00Z'), mixed: 9 },
        lines: [{ price: Decimal128.fromString('0.10') }],
        tags: ['a'],
      },
      { _id: 2, meta: { n: 100, id: big, mixed: 'x' }, lines: [{ price: Decimal128.fromString('0.2') }, {}], tags: [] },
      { _id: 3, meta: { n: 20.5, country: 'DE' } },
    ]);
    expect(await query('SELECT max(meta.n), sum(meta.n), max(meta.id) FROM events')).toEqual([
      [100, 129.5, String(big)],
    ]);
    expect(
      await query(
        "SELECT _id FROM events WHERE meta.country = 'US' AND meta.at = '2024-01-31' AND list_contains(tags, 'a')",
      ),
    ).toEqual([[1]]);
    expect((await query('SELECT _id FROM events ORDER BY meta.country')).flat()).toEqual([2, 3, 1]);
    expect(await query('SELECT sum(line.price) FROM events, unnest(lines) x (line)')).toEqual([['0.30']]);
    expect(await query("SELECT meta->>'country' FROM events WHERE _id = 1")).toEqual([['US']]);
    expect(await query('SELECT meta FROM events WHERE _id = 3')).toEqual([['{"n":20.5,"country":"DE"}']]);
    for (const sql of [
      'SELECT max(meta.mixed) FROM events',
      'SELECT _id FROM events ORDER BY tags',
      'SELECT count(DISTINCT meta) FROM events',
    ])
      expect((await failure(sql))?.hint, sql).toContain('`inputs`');
  });

  test('compares each type as a pipeline does', async () => {
    const { ObjectId, UUID, Binary } = await import('mongodb');
    const fields = {
      int: [9, 100, 20],
      long: ['9007199254740993', '9', '9007199254740992'].map((digits) => Long.fromString(digits)),
      double: [9.5, 100, 1e21],
      decimal: ['9.5', '100', '20.25'].map((digits) => Decimal128.fromString(digits)),
      string: ['b', 'Z', 'b'],
      bool: [true, false, true],
      date: ['2024-10-01', '2023-12-31', '2024-02-29'].map((day) => new Date(day)),
      objectId: ['b', 'a', '1'].map((digit) => new ObjectId(digit.repeat(24))),
      uuid: ['b', 'a', '1'].map((digit) => new UUID(digit.repeat(32))),
      binData: ['b', 'a', 'c'].map((text) => new Binary(Buffer.from(text))),
    };
    const valuesAt = (at) =>
      Object.fromEntries(Object.entries(fields).map(([name, values]) => [name, values[at] ?? null]));
    const { query } = await events([0, 1, 2, 3].map((at) => ({ _id: at, ...valuesAt(at), meta: valuesAt(at) })));
    for (const field of Object.keys(fields).flatMap((name) => (name === 'binData' ? name : [name, `meta.${name}`]))) {
      const pipeline = (...stages) => query({ collection: 'events', pipeline: stages });
      const column = field.replace(/\w+/g, '"$&"');
      expect(await query(`SELECT _id FROM events ORDER BY ${column}, _id`), field).toEqual(
        await pipeline({ $sort: { [field]: 1, _id: 1 } }, { $project: { _id: 1 } }),
      );
      expect(await query(`SELECT min(_id), count(*) FROM events GROUP BY ${column} ORDER BY 1`), field).toEqual(
        await pipeline(
          { $group: { _id: `$${field}`, first: { $min: '$_id' }, n: { $sum: 1 } } },
          { $sort: { first: 1 } },
          { $unset: '_id' },
        ),
      );
    }
  });

  test('gives no whole documents under a rule for a field that no sample has shown', async () => {
    const { failure, query } = await events([{ _id: 1 }], {}, ['ssn']);
    expect((await failure({ collection: 'events' })).code).toBe('forbidden');
    expect(await query('SELECT _id FROM events')).toEqual([[1]]);
  });

  test("follows a collection's collation", async () => {
    const { query } = await events(
      ['paid', 'PAID', 'open', 'Zed'].map((status, at) => ({ _id: at, status })),
      { collation: { locale: 'en', strength: 2 } },
    );
    expect(await query("SELECT count(*) FROM events WHERE status = 'Paid'")).toEqual([[2]]);
    expect((await query('SELECT _id FROM events ORDER BY status, _id')).flat()).toEqual([2, 0, 1, 3]);
  });
});
