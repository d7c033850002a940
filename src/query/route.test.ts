import { expect, test } from 'vitest';
import { createDatabase, lacksServer, querying } from '../../test/support/databases.js';
import { Project } from '../../test/support/project.js';

const SHOP = `CREATE TABLE orders (id INTEGER, customer_id INTEGER, total DECIMAL(10, 2), day DATE); CREATE TABLE notes (text TEXT);
  INSERT INTO orders VALUES (1, 1, 0.10, '2024-01-31'), (2, 1, 0.20, '2024-02-01'), (3, 2, 5.00, '2024-02-02')`;
const CRM = `CREATE TABLE "Customers" (id INTEGER, name TEXT, secret TEXT); CREATE TABLE notes (text TEXT);
  INSERT INTO "Customers" VALUES (1, 'Ada', 's'), (2, 'Bo', 's')`;
const JOIN =
  'SELECT c.name, sum(shop.orders.total), max(month(day)) FROM shop.orders JOIN crm.customers c ON c.id = orders.customer_id GROUP BY ALL ORDER BY 1';

async function catalogOf(databases, rest = {}) {
  const sources = {};
  for (const [name, [type, content, settings]] of Object.entries(databases)) {
    const { sql, source } = await createDatabase(type);
    await sql(content);
    sources[name] = { ...source, ...settings };
  }
  const catalog = await new Project({ 'pinax.yaml': JSON.stringify({ sources, ...rest }) }).open();
  await catalog.scan();
  return querying(catalog);
}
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
    hint: 'Did you mean: shop.main.orders',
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
