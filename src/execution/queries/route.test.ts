import { expect, test } from 'vitest';
import { catalogOf, lacksServer } from '../../../test/support/databases.js';
import { scannedTables } from '../../../test/support/project.js';

const SHOP = `CREATE TABLE orders (id INTEGER, customer_id INTEGER, total DECIMAL(10, 2), day DATE); CREATE TABLE notes (text TEXT);
  INSERT INTO orders VALUES (1, 1, 0.10, '2024-01-31'), (2, 1, 0.20, '2024-02-01'), (3, 2, 5.00, '2024-02-02')`;
const CRM = `CREATE TABLE "Customers" (id INTEGER, name TEXT, secret TEXT); CREATE TABLE notes (text TEXT);
  INSERT INTO "Customers" VALUES (1, 'Ada', 's'), (2, 'Bo', 's')`;
const JOIN =
  'SELECT c.name, sum(shop.orders.total), max(month(day)) FROM shop.orders JOIN crm.customers c ON c.id = orders.customer_id GROUP BY ALL ORDER BY 1';

const twoFiles = (rest?) => catalogOf({ shop: ['sqlite', SHOP], crm: ['sqlite', CRM, { deny: ['secret'] }] }, rest);

test('the tables decide the source', async () => {
  const { run, failure } = await twoFiles();
  for (const [sql, source] of [
    ['SELECT count(*) FROM orders', 'shop'],
    ['SELECT shop.orders.id FROM shop.orders', 'shop'],
    ['SELECT id FROM crm.main.customers', 'crm'],
    ['SELECT text FROM notes, orders', 'shop'],
    ["WITH notes AS (SELECT 'FROM customers' FROM orders) SELECT * FROM notes -- FROM customers", 'shop'],
    ['WITH orders AS (SELECT * FROM main.orders) SELECT * FROM orders', 'shop'],
    ['SELECT name FROM crm.main.sqlite_schema', 'crm'],
  ])
    expect(await run(sql), sql).toMatchObject({ sources: [source], dialect: 'sqlite' });
  expect(await failure('SELECT * FROM notes')).toMatchObject({
    code: 'ambiguous',
    hint: expect.stringContaining('crm.main.notes, shop.main.notes'),
  });
  expect((await failure('SELECT 1')).code).toBe('ambiguous');
  expect(await failure('SELECT * FROM ordrs')).toMatchObject({
    code: 'not_found',
    hint: expect.stringMatching(/^Did you mean: shop.main.orders\n.*`source`/),
  });
  expect((await failure('DROP TABLE notes')).code).toBe('not_read_only');
  expect((await failure('SELECT * FROM shop.orders', { source: 'shop' })).code).toBe('query_failed');
  expect((await failure('SELECT 1', { source: 'shp' })).hint).toBe('Did you mean "shop"?');
});

test('a name that is a source and a schema is ambiguous', async () => {
  const { failure, run } = await catalogOf({
    shop: ['sqlite', SHOP],
    lake: ['duckdb', 'CREATE SCHEMA shop; CREATE TABLE shop.orders (id INTEGER)'],
  });
  expect(await failure('SELECT * FROM shop.orders')).toMatchObject({
    code: 'ambiguous',
    hint: expect.stringContaining('lake.shop.orders, shop.main.orders'),
  });
  expect((await run('SELECT * FROM lake.shop.orders JOIN shop.main.orders o USING (id)')).sources).toEqual([
    'lake',
    'shop',
  ]);
});

test.each(
  [
    ['sqlite', 'duckdb'],
    ['postgres', 'mysql'],
    ['mysql', 'postgres'],
  ].filter((types) => !types.some(lacksServer)),
)('a join of %s and %s reads only the columns that it needs', async (first, second) => {
  const { run, failure, query } = await catalogOf({ shop: [first, SHOP], crm: [second, CRM, { deny: ['secret'] }] });
  const { rows, ...rest } = await run(JOIN);
  expect(rows.map(([name, total, month]) => [name, Number(total), month])).toEqual([
    ['Ada', 0.3, 2],
    ['Bo', 5, 2],
  ]);
  expect(rest).toMatchObject({ sources: ['shop', 'crm'], dialect: 'duckdb' });
  expect(await query('SELECT count(*) FROM orders, customers WHERE total > ?', { params: [1] })).toEqual([[2]]);
  expect((await failure('SELECT * FROM orders, customers')).code).toBe('forbidden');
  expect((await failure('SELECT nme FROM orders, customers')).hint).toBe('Did you mean: "Customers".name');
  expect((await failure("SELECT 1 FROM orders, customers, read_text('x')")).code).toBe('not_read_only');
});

test('a table past the limit is refused, and can be narrowed as an input', async () => {
  const { failure, query } = await twoFiles({ query: { max_input_rows: 2 } });
  expect(await failure(JOIN)).toMatchObject({ code: 'too_large', hint: expect.stringContaining('inputs') });
  const sql = 'SELECT name, n FROM counts JOIN customers ON id = customer_id ORDER BY n';
  const counts = {
    source: 'shop',
    sql: 'SELECT customer_id, count(*) AS n FROM orders WHERE id > ? GROUP BY 1',
    params: [0],
  };
  expect(await query(sql, { inputs: { counts } })).toEqual([
    ['Bo', 1],
    ['Ada', 2],
  ]);
  expect((await failure(sql, { inputs: { counts: { sql: 'SELECT * FROM orders' } } })).code).toBe('too_large');
  expect((await failure(sql, { inputs: { counts: { sql: 'DELETE FROM orders' } } })).code).toBe('not_read_only');
});

test('a column of mixed types can be selected or cast, but not compared', async () => {
  const { run, query, failure } = await catalogOf({
    a: ['sqlite', "CREATE TABLE mixed (n REAL, m REAL); INSERT INTO mixed VALUES (9, 9), (100, 100), ('', NULL)"],
    b: ['sqlite', 'CREATE TABLE one (x); INSERT INTO one VALUES (NULL)'],
  });
  expect(await failure('SELECT max(n) FROM mixed, one')).toMatchObject({
    message: expect.stringMatching(/orders mixed\.n, .* its mixed types/),
    hint: expect.stringContaining('`inputs`'),
  });
  expect(await query('SELECT n FROM mixed, one')).toEqual([['9'], ['100'], ['']]);
  expect(await query('SELECT max(TRY_CAST(n AS INTEGER)), max(n::VARCHAR) FROM mixed, one')).toEqual([[100, '9']]);
  expect(await run("SELECT max(m), max(coalesce(x, 0)), max(coalesce(x, 'none')) FROM mixed, one")).toMatchObject({
    rows: [[100, 0, 'none']],
    notice: undefined,
  });
});

test.skipIf(lacksServer('postgres'))('decimals and intervals keep their meaning across sources', async () => {
  const { failure, query } = await catalogOf({
    a: [
      'postgres',
      `CREATE TABLE t (amount numeric(12, 2), rate numeric(18, 10), took interval, wide numeric, price money);
      INSERT INTO t VALUES (2500000, 1.0834567891, '9 days', 1.0 / 30000000000, 9), (0, 0, '1 year 2 mons -3 days 04:05:06', 25000000000, 10)`,
    ],
    b: ['sqlite', 'CREATE TABLE one (x); INSERT INTO one VALUES (1)'],
  });
  expect(await query('SELECT max(amount * rate), max(took) FROM t, one')).toEqual([
    ['2708641.972750000000', '1 year 2 months -3 days 04:05:06'],
  ]);
  expect(await query('SELECT max(wide), sum(price) FROM t, one')).toEqual([['25000000000', '19.00']]);
  expect((await failure('SELECT sum(wide) FROM t, one')).hint).toMatch(/no type for t\.wide.*`inputs`/);
});

test('a failure names its input', async () => {
  const { failure } = await twoFiles();
  const inputs = { totals: { source: 'shop', sql: 'SELECT totl FROM orders' } };
  expect(await failure('SELECT * FROM totals', { inputs })).toMatchObject({
    message: expect.stringMatching(/^In the input totals: /),
    hint: 'Did you mean: orders.total',
  });
});

test('the status warns of a `deny` rule that fits nothing', async () => {
  const { catalog } = await catalogOf({ crm: ['sqlite', CRM, { deny: ['customer.secret', 'notes', '*.name'] }] });
  expect((await catalog.getCatalogStatus()).sources[0].warning).toBe(
    'These `deny` rules fit nothing in the catalog: customer.secret.',
  );
});

test('across sources, only real tables are loaded', async () => {
  const { query } = await catalogOf({
    shop: ['duckdb', "CREATE TABLE orders AS SELECT 1 AS id, ['gift'] AS tags"],
    crm: ['sqlite', `${CRM}; CREATE TABLE tags (x)`, { deny: ['tags'] }],
  });
  expect(await query("SELECT name FROM orders JOIN customers USING (id) WHERE 'gift' IN tags")).toEqual([['Ada']]);
  const shadowing =
    'WITH orders AS (SELECT id + 1 AS id FROM orders) SELECT name FROM orders JOIN customers USING (id)';
  expect(await query(shadowing)).toEqual([['Bo']]);
});

test('a hidden table may be named after its source, also in a join', async () => {
  const { query, failure } = await catalogOf({ shop: ['sqlite', SHOP, { hide: ['ord*'] }], crm: ['sqlite', CRM] });
  expect(await query('SELECT count(*) FROM shop.orders')).toEqual([[3]]);
  expect(await query('SELECT max(name) FROM shop.ORDERS o JOIN customers c ON c.id = o.customer_id')).toEqual([['Bo']]);
  expect((await failure('SELECT 1 FROM shop.invoices, customers')).code).toBe('not_found');
});

test('after a rename, the hint is neither the failed name nor a column that only looks like it', async () => {
  const { catalog, project } = await scannedTables({ db: 'CREATE TABLE people (year_of_birth INT, day_of_birth INT)' });
  const hint = () => catalog.runQuery({ sql: 'SELECT year_of_birth FROM people' }).catch((error) => error.hint);
  project.sql('db.sqlite', 'ALTER TABLE people RENAME year_of_birth TO birth_year');
  expect(await hint()).toContain('At the last scan, people had that column.');
  await catalog.scan();
  expect(await hint()).toMatch(/^The column year_of_birth of db\/main\/people was removed .* It may be birth_year now/);
});

test('a page is not suggested for a mistyped table', async () => {
  const { catalog } = await scannedTables({ shop: SHOP }, { 'ordrs1.md': '', 'ordrs2.md': '', 'ordrs3.md': '' });
  await expect(catalog.runQuery({ sql: 'SELECT * FROM ordrs' })).rejects.toMatchObject({
    hint: 'Did you mean: main.orders',
  });
});
