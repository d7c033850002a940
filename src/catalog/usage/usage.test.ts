import { expect, onTestFinished, test, vi } from 'vitest';
import { found, Project, under } from '../../../test/support/project.js';
import { App } from '../../app/app.js';
import { loadConfig } from '../../app/config/file.js';
import { LOCAL_USER } from '../../model/caller.js';
import { HALF_LIFE_MS } from '../../model/usage.js';
import { recordStatements } from './record.js';

const filler = Array.from({ length: 60 }, (_, at) => `filler${at} TEXT`);
const SHOP = `
  CREATE TABLE party (id INTEGER PRIMARY KEY, name TEXT, area TEXT, ssn TEXT);
  CREATE TABLE customer (id INTEGER PRIMARY KEY, login TEXT);
  CREATE TABLE orders (id INTEGER PRIMARY KEY, ${filler}, customer_id INTEGER, total REAL, fx REAL, voided TEXT, kind TEXT);
  CREATE TABLE sales_a (id INTEGER PRIMARY KEY, amount REAL);
  CREATE TABLE sales_b (id INTEGER PRIMARY KEY, amount REAL);
  CREATE VIEW big_orders AS SELECT id, total FROM orders;`;
const JOINED = 'FROM orders o JOIN party p ON p.id = o.customer_id';
const REPORTS = ['p.name', 'p.area', 'p.id', 'p.name, p.area'].map(
  (columns) =>
    `SELECT ${columns}, sum(o.total * o.fx) ${JOINED} WHERE o.voided IS NULL AND o.kind <> 'test' GROUP BY 1`,
);

async function shop({ files = [], settings = '' } = {}) {
  const project = new Project({
    ...under('queries', Object.fromEntries([...files, '-- empty'].map((sql, at) => [`q${at}.sql`, sql]))),
    'pinax.yaml': `sources:\n  shop: { type: sqlite, path: shop.sqlite, ${settings} }\n  reports: { type: sql, path: queries }\n`,
  });
  project.sql('shop.sqlite', SHOP);
  const catalog = await project.open();
  await catalog.scan();
  const app = await App.open(loadConfig(project.path('pinax.yaml')));
  onTestFinished(() => app.close());
  const { dialect } = app.config.sources[0];
  return {
    project,
    catalog,
    app,
    ran: (origin, statements, calls = 1) =>
      recordStatements(
        app.store,
        { source: 'shop', dialect, origin },
        statements.map((sql) => ({ sql, calls })),
      ),
    context: async (question, max_tokens = 2000) => (await catalog.getContext({ question, max_tokens })).text,
    observed: async (table) =>
      ((await catalog.getDocument({ path: `shop/main/${table}` })).joins ?? []).filter(
        ({ origin }) => origin === 'queries',
      ),
    usage: async (table) => (await catalog.getDocument({ path: `shop/main/${table}` })).usage,
  };
}

test('known queries bring a table that no word names, the columns that they need, and their join', async () => {
  const { ran, context } = await shop();
  const before = await context('order totals by customer', 200);
  expect(before).toContain('join orders.customer_id = customer.id (inferred)');
  expect(before).not.toMatch(/party|fx/);
  await ran('history', REPORTS);
  const after = await context('order totals by customer', 200);
  expect(after).toContain('join orders.customer_id = party.id (observed)');
  expect(after).toContain('fx REAL');
  expect(after).not.toContain('= customer.id');
});

test('a usual filter has its value if files agree on it, and never from history', async () => {
  const fromFiles = await (await shop({ files: REPORTS })).context('orders');
  expect(fromFiles).toMatch(/voided( TEXT)? \[most queries: IS NULL\], kind( TEXT)? \[most queries: <> 'test'\]/);
  const { ran, context } = await shop();
  await ran('history', REPORTS);
  expect(await context('orders')).toContain('[most queries: <> ?]');
});

test.each([
  ['few queries have', ['SELECT total FROM orders WHERE voided IS NULL']],
  ['lies under OR', REPORTS.map((sql) => sql.replace(' AND ', ' OR '))],
  ['looks up one row', ['total', 'fx', 'kind', 'voided'].map((column) => `SELECT ${column} FROM orders WHERE id = 1`)],
  [
    'finds rows without a match',
    ['p.name', 'p.area', 'p.id'].map(
      (column) =>
        `SELECT ${column} FROM party p LEFT JOIN orders o ON o.customer_id = p.id WHERE o.customer_id IS NULL`,
    ),
  ],
  ['keeps the rows that fail it', REPORTS.map((sql) => sql.replace(' JOIN', ' LEFT JOIN').replace('WHERE', 'AND'))],
  ['compares two columns', REPORTS.map((sql) => sql.replace(/WHERE.*GROUP/, 'WHERE o.fx > p.id + 1 GROUP'))],
])('a condition that %s is no usual filter', async (_, files) => {
  expect((await (await shop({ files })).usage('orders')).filters).toEqual([]);
});

test('a usual range keeps its operator', async () => {
  const files = ['fx > 1', 'fx BETWEEN 1 AND 2', 'fx < 3'].map(
    (range) => `SELECT id FROM orders WHERE total > 0 AND ${range}`,
  );
  expect((await (await shop({ files })).usage('orders')).filters).toMatchObject([
    { column: 'fx', condition: 'in a range' },
    { column: 'total', condition: '> 0' },
  ]);
});

test('an equality that need not hold is no join', async () => {
  const conditions = ['p.id = o.customer_id OR p.name = o.kind', 'NOT (p.area = o.kind)'];
  const { observed } = await shop({ files: conditions.map((on) => `SELECT p.id FROM orders o JOIN party p ON ${on}`) });
  expect(await observed('orders')).toEqual([]);
});

test('a table that a file fills comes before its inputs, and files leave room for tables', async () => {
  const filling = '-- Sales amount\nINSERT INTO sales_b (amount) SELECT amount FROM sales_a';
  const { catalog, context } = await shop({ files: [filling, filling, filling, filling] });
  expect(await found(catalog, 'sales amount', { kinds: ['table'], limit: 1 })).toEqual(['shop/main/sales_b']);
  expect((await context('sales amount')).match(/\[SQL file/g)).toHaveLength(2);
});

test('totals that are joined on a label make no join of their tables, and those joined on a key do', async () => {
  const totals = (by) => `SELECT t.n FROM (SELECT ${by} AS k, count(*) n FROM orders GROUP BY 1) t JOIN party p`;
  const { observed } = await shop({
    files: [`${totals('kind')} ON t.k = p.area`, `${totals('customer_id')} ON t.k = p.id`],
  });
  expect(await observed('orders')).toMatchObject([{ columns: ['customer_id'], target: 'shop/main/party' }]);
});

test('a guessed lookup stays beside the joins that queries make, however rare it is', async () => {
  const others = REPORTS.map((sql) =>
    sql.replace('p.id = o.customer_id', 'p.id = o.fx JOIN customer c ON c.login = p.name'),
  );
  const files = [
    ...others,
    ...filler.map((column) => `SELECT ${column.split(' ')[0]} FROM orders`),
    'SELECT 1 FROM orders o JOIN customer c ON c.id = o.total',
  ];
  const text = await (await shop({ files })).context('orders by customer and party', 250);
  expect(text).toContain('join orders.total = customer.id (observed)');
  expect(text).toContain('join orders.customer_id = customer.id (inferred)');
});

test('of two tables alike, the one in use comes first', async () => {
  const { catalog, ran } = await shop();
  expect(await found(catalog, 'sales', { limit: 2 })).toEqual(['shop/main/sales_a', 'shop/main/sales_b']);
  await ran('history', ['SELECT amount FROM sales_b']);
  expect(await found(catalog, 'sales', { limit: 2 })).toEqual(['shop/main/sales_b', 'shop/main/sales_a']);
});

test('a search keeps to its filter when queries bring other tables', async () => {
  const { catalog } = await shop({ files: REPORTS });
  expect(await found(catalog, 'order totals', { limit: 20 })).toContain('shop/main/party');
  expect(await found(catalog, 'order totals', { types: ['view'] })).toEqual(['shop/main/big_orders']);
});

test('a query that fits is the example, if there is room', async () => {
  const { ran, context } = await shop();
  await ran('history', REPORTS);
  expect(await context('total of orders by party name')).toMatch(
    /# A similar query, from the database's history.*\n {2}SELECT .*p\.name/,
  );
  expect(await context('total of orders by party name', 120)).not.toContain('similar query');
  expect(await context('sales amount')).not.toContain('similar query');
});

test('a query that does not join its tables is no example', async () => {
  const { ran, context } = await shop();
  await ran('pinax', ['SELECT p.name, sum(o.total) FROM orders o, party p GROUP BY p.name']);
  expect(await context('total of orders by party name')).not.toContain('similar query');
});

test('an application that runs variants of one query a million times does not drown an analyst', async () => {
  const { ran, context } = await shop();
  await ran(
    'history',
    filler.flatMap((column) =>
      ['id', 'kind'].map((by) => `SELECT ${column.split(' ')[0]} FROM orders WHERE ${by} = 1`),
    ),
    1e6,
  );
  await ran('history', REPORTS.slice(0, 1));
  const text = await context('order totals', 200);
  expect(text).toContain('party.id (observed)');
  expect(text).toContain('fx REAL');
});

test('queries through Pinax make a join only if three agree, and displace no other', async () => {
  const { ran, observed, context } = await shop();
  await ran('pinax', REPORTS.slice(0, 2), 1000);
  expect(await observed('orders')).toEqual([]);
  await ran('pinax', REPORTS.slice(2));
  expect(await observed('orders')).toMatchObject([
    { target: 'shop/main/party', reason: expect.stringMatching(/^4 known/) },
  ]);
  expect(await context('order totals by customer')).toContain('= customer.id (inferred)');
});

test('history fades, and a file does not', async () => {
  const { ran, usage, observed } = await shop({ files: ['SELECT 1 FROM sales_a a JOIN sales_b b ON a.id = b.id'] });
  await ran('history', REPORTS);
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 3 * HALF_LIFE_MS });
  onTestFinished(() => vi.useRealTimers());
  expect([await observed('orders'), (await usage('orders')).filters]).toEqual([[], []]);
  expect(await observed('sales_a')).toHaveLength(1);
});

test('a join or an example with a renamed column is no longer shown', async () => {
  const { project, catalog, ran, context } = await shop();
  await ran('pinax', REPORTS);
  expect(await context('total of orders by party name')).toMatch(/observed.*similar query/s);
  project.sql('shop.sqlite', 'ALTER TABLE orders RENAME customer_id TO payer');
  await catalog.scan();
  expect(await context('total of orders by party name')).not.toMatch(/customer_id|observed/);
  expect((await catalog.getImpact({ path: 'orders', column: 'customer_id' })).queries).toHaveLength(4);
});

test('`impact` lists the statements that read a column, also through `*` and views', async () => {
  const { catalog, ran } = await shop();
  await ran(
    'history',
    [
      'SELECT total FROM orders WHERE id = 7',
      'SELECT * FROM orders WHERE fx > total',
      'SELECT fx FROM orders',
      'SELECT total FROM big_orders',
    ],
    3,
  );
  const { queries } = await catalog.getImpact({ path: 'orders', column: 'total' });
  expect(queries.map(({ sql, calls, via }) => [sql, calls, via]).sort()).toEqual([
    ['SELECT * FROM orders WHERE fx > total', 3, undefined],
    ['SELECT total FROM big_orders', 3, 'shop/main/big_orders'],
    ['SELECT total FROM orders WHERE id = ?', 3, undefined],
  ]);
});

test('`impact` lists the writes and the routine reads of an application, which are no usage', async () => {
  const { catalog, ran, usage } = await shop();
  const statements = [
    "DELETE FROM party WHERE area = 'Zebra'",
    "INSERT INTO party (name) VALUES ('Zebra') ON CONFLICT (id) DO UPDATE SET area = 'Zebra'",
    "SELECT 1 FROM party WHERE area = 'Zebra'",
    "UPDATE party SET area = 'Zebra' WHERE id = 1",
  ];
  await ran('history', [...statements, 'DELETE FROM party WHERE id = 1']);
  const { queries } = await catalog.getImpact({ path: 'party', column: 'area' });
  expect(queries.map(({ sql }) => sql).sort()).toEqual(statements.map((sql) => sql.replace(/'Zebra'|1/g, '?')));
  expect(await usage('party')).toBeUndefined();
});

test('a caller learns nothing from the files of a source that it does not see', async () => {
  const { app } = await shop({ files: REPORTS });
  const answers = (caller) =>
    Promise.all([
      app.run('get_context', { question: 'total of orders by party name' }, caller),
      app.run('get_document', { path: 'orders' }, caller),
    ]).then(JSON.stringify);
  const learnt = /observed|most queries|used_with|reports\//;
  expect(await answers(LOCAL_USER)).toMatch(learnt);
  expect(await answers({ name: 'guest', role: 'query', sources: ['shop'] })).not.toMatch(learnt);
});

test.each([
  ['deny: [party.ssn]', /ssn/],
  ['exclude: [party]', /party/],
  ['deny: [party]', /party/],
])('with "%s", usage says nothing of it', async (settings, hidden) => {
  const { catalog, ran, usage, observed } = await shop({ settings });
  await ran(
    'history',
    REPORTS.map((sql) => sql.replace('p.id = o.customer_id', 'p.ssn = o.kind')),
  );
  const { queries } = await catalog.getImpact({ path: 'orders' });
  expect(queries).toHaveLength(4);
  if (settings.includes('ssn'))
    expect((await catalog.getImpact({ path: 'party', column: 'ssn' })).queries).toBeUndefined();
  expect(JSON.stringify([await usage('orders'), await observed('orders'), queries])).not.toMatch(hidden);
});

test('a bare `SELECT *` from history depends on every column, and is no usage', async () => {
  const { catalog, ran } = await shop();
  await ran('history', ['SELECT * FROM sales_a', 'SELECT id FROM big_orders']);
  expect((await catalog.getImpact({ path: 'sales_a', column: 'amount' })).queries).toMatchObject([
    { sql: 'SELECT * FROM sales_a' },
  ]);
  expect((await catalog.getDocument({ path: 'sales_a' })).usage).toBeUndefined();
  // The view has this column, but the query on the view does not read it.
  expect((await catalog.getImpact({ path: 'main.orders', column: 'total' })).queries).toBeUndefined();
});
