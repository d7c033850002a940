import { describe, expect, test } from 'vitest';
import { createDatabase, lacksServer } from '../../../test/support/databases.js';
import { scannedTables } from '../../../test/support/project.js';
import { projectWith, scriptedServer, tool } from '../../../test/support/tools.js';

const SHOP = `CREATE TABLE orders (id INTEGER PRIMARY KEY, status TEXT, total_cents INTEGER);
  CREATE TABLE customers (id INTEGER PRIMARY KEY, email TEXT)`;
const fenced = (sql, language = 'sql') => `# Page\n\n\`\`\`${language}\n${sql}\n\`\`\`\n`;
const about = (resource, ...rows) =>
  `---\nresource: ${resource}\n---\n# Schema\n\n| Column | Type | Description |\n|-|-|-|\n${rows.map((row) => `| ${row} |\n`).join('')}`;

async function drift(catalog) {
  const { issues } = await catalog.validate({ checks: ['drift'] });
  return issues.map(({ path, line, message }) => `${path}:${line} ${message.replace(/ on \d.*?\)/, '')}`);
}

describe('in a fresh catalog', () => {
  test.each([
    ['[x](pinax://shop/main/order)', ':1 shop/main/order does not exist. It may be shop/main/orders now.'],
    [
      '[x](pinax://shop/main/orders#statuss)',
      ':1 There is no column statuss in shop/main/orders. It may be status now.',
    ],
    [
      about('pinax://shop/main/orders', '`total` | INTEGER | Gone'),
      ':8 There is no column total in shop/main/orders. It may be total_cents now.',
    ],
    [
      about('pinax://shop/main/orders', '`status` | integer | Retyped'),
      ':8 The column status of shop/main/orders is TEXT, not integer.',
    ],
  ])('an explicit reference is judged: %s', async (page, issue) => {
    const { catalog } = await scannedTables({ shop: SHOP }, { 'a.md': page });
    expect(await drift(catalog)).toEqual([`docs/a.md${issue}`]);
  });

  test.each([
    fenced('SELECT nonsense FROM orders'),
    fenced('SELECT id FROM invoices'),
    '`orders.nonsense` and `config.yaml`',
    '[x](pinax://elsewhere/main/orders)',
    about('bigquery://project/dataset/orders', '`nonsense` | TEXT | Of another table'),
    about('pinax://shop/main/orders', '`STATUS` | varchar(20) | A loose type', '`total_cents` | int | Another'),
    '---\nstatus: deprecated\n---\n[x](pinax://shop/main/gone)',
  ])('what leaves doubt is no drift: %s', async (page) => {
    const { catalog } = await scannedTables({ shop: SHOP }, { 'a.md': page });
    expect(await drift(catalog)).toEqual([]);
  });

  test('a join with one unknown column still depends on its tables, and one with many does not', async () => {
    const { catalog } = await scannedTables(
      { shop: SHOP },
      {
        'near.md': fenced('SELECT c.email, o.freight FROM orders o JOIN customers c ON c.id = o.id'),
        'far.md': fenced('SELECT c.name, o.freight FROM orders o JOIN customers c ON c.id = o.buyer'),
      },
    );
    const { affects } = await catalog.getImpact({ path: 'customers' });
    expect([affects.map(({ path }) => path), await drift(catalog)]).toEqual([['docs/near.md'], []]);
  });
});

const PAGES = {
  'code.md': 'Mind\n`orders.status`.',
  'query.md': fenced('SELECT id\nFROM orders\nWHERE status = 1'),
  'schema.md': about('pinax://shop/main/orders', '`id` | INTEGER | Its number', '`status` | TEXT | Where it is'),
  'other.md': fenced('SELECT email FROM customers'),
};

test('a renamed column is reported wherever it once resolved, until the pages or the table are mended', async () => {
  const { catalog, project } = await scannedTables({ shop: SHOP }, PAGES);
  expect(await drift(catalog)).toEqual([]);
  project.sql('shop.sqlite', 'ALTER TABLE orders RENAME status TO stage');
  await catalog.scan();
  const message = 'The column status of shop/main/orders was removed. It may be stage now.';
  expect(await drift(catalog)).toEqual(['code.md:2', 'query.md:6', 'schema.md:9'].map((at) => `docs/${at} ${message}`));
  expect((await catalog.search({ query: 'mind' })).results[0].drifted).toBe(true);

  project.write({ 'docs/code.md': 'Mind `orders.stage`.', 'docs/query.md': `\n${PAGES['query.md']}` });
  await catalog.scan();
  expect(await drift(catalog)).toEqual(['query.md:7', 'schema.md:9'].map((at) => `docs/${at} ${message}`));
  project.sql('shop.sqlite', 'ALTER TABLE orders RENAME stage TO status');
  await catalog.scan();
  expect(await drift(catalog)).toEqual([expect.stringContaining('code.md:1 The column stage')]);
});

test.each([
  ['WITH o AS (SELECT * FROM orders)\nSELECT max(status) AS status FROM o', 5],
  ['SELECT o.status\nFROM (SELECT orders.* FROM orders JOIN customers USING (id)) o', 4],
  [
    "{{ config(tags=['a']) }} {# A model #}\nSELECT status, {{ cents('id') }} AS n_{{ unit }} FROM {{ ref('orders') }}",
    5,
  ],
  ["SELECT id FROM {{ source('shop', 'orders') }}\n{% if full %} WHERE status = '{{ s }}' {% endif %}", 5],
  ['SELECT TOP 5 id FROM orders;\n-- Then\nSELECT id FROM orders\nWHERE status = 1', 7],
  [
    "SELECT status FROM {{ ref('orders', v=2) }}\n{% if full %} WHERE id > (SELECT max(id) FROM {{ this }}) {% endif %}",
    4,
  ],
  ['WITH a AS (SELECT status FROM orders) INSERT INTO archive SELECT * FROM a', 4],
  ['SELECT id, ... FROM orders\nWHERE status = <status>', 5],
  ["SELECT id FROM orders WHERE id IN ('it\\'s', 'from Bo\\'s')\nAND status = 1 # from nowhere", 5],
])('a renamed column is found in %s', async (sql, line) => {
  const { catalog, project } = await scannedTables({ shop: SHOP }, { 'a.md': fenced(sql) });
  project.sql('shop.sqlite', 'ALTER TABLE orders RENAME status TO stage');
  await catalog.scan();
  expect(await drift(catalog)).toEqual([expect.stringContaining(`a.md:${line} The column status`)]);
});

test.each([
  fenced('SELECT stage AS status FROM orders ORDER BY status'),
  fenced('WITH s AS (SELECT id, stage AS status FROM orders) SELECT status FROM orders JOIN s USING (id)'),
  fenced('WITH s AS (SELECT *, stage AS status FROM orders), t AS (SELECT * FROM s) SELECT t.status FROM t'),
])('a query may keep the old name as an alias: %s', async (page) => {
  const { catalog, project } = await scannedTables({ shop: SHOP }, { 'a.md': PAGES['query.md'] });
  project.sql('shop.sqlite', 'ALTER TABLE orders RENAME status TO stage');
  await catalog.scan();
  project.write({ 'docs/a.md': page });
  await catalog.scan();
  expect(await drift(catalog)).toEqual([]);
});

test('a table that is gone is reported once for each page', async () => {
  const { catalog, project } = await scannedTables({ shop: SHOP }, PAGES);
  project.sql('shop.sqlite', 'ALTER TABLE orders RENAME TO purchases');
  await catalog.scan();
  const issues = await drift(catalog);
  expect(issues.map((issue) => issue.split(' ')[0])).toEqual(['docs/code.md:2', 'docs/query.md:5', 'docs/schema.md:2']);
  expect(issues[2]).toContain('shop/main/orders was removed. It may be shop/main/purchases now.');
});

test('a source that is down is no drift', async () => {
  const { catalog, project } = await scannedTables({ shop: SHOP }, PAGES);
  project.remove('shop.sqlite');
  expect((await catalog.scan()).failed_sources).toHaveLength(1);
  expect(await drift(catalog)).toEqual([]);
});

test.each([
  ['docs', 'shop'],
  ['shop', 'docs'],
])('links are the same when %s is scanned before %s', async (...order) => {
  const project = projectWith({ shop: { type: 'sqlite', path: 'db' }, docs: { type: 'markdown', path: 'docs' } });
  project.sql('db', SHOP);
  project.write({ 'docs/query.md': PAGES['query.md'], 'docs/code.md': PAGES['code.md'] });
  const catalog = await project.open();
  for (const source of order) await catalog.scan({ sources: [source] });
  const { links } = await catalog.getBacklinks({ path: 'orders' });
  expect(new Set(links.map(({ source, relation }) => `${source} ${relation}`))).toEqual(
    new Set(['docs/code.md mentions', 'docs/query.md reads']),
  );
});

test('a name that fits two sources is bound to neither', async () => {
  const { catalog } = await scannedTables({ shop: SHOP, copy: SHOP }, PAGES);
  for (const path of ['code.md', 'query.md']) expect((await catalog.getLinks({ path })).links).toEqual([]);
});

test('a tool that is gone is drift', async () => {
  const server = scriptedServer({ tools: [tool('forecast')] });
  const project = projectWith({ sky: server.source, docs: { type: 'markdown', path: 'docs' } });
  project.write({ 'docs/a.md': '[yes](pinax://sky/forecast)\n[no](pinax://sky/forecasts)' });
  const catalog = await project.open();
  await catalog.scan();
  expect(await drift(catalog)).toEqual(['docs/a.md:2 sky/forecasts does not exist. It may be sky/forecast now.']);
});

describe.each(['postgres', 'mysql'])('%s', (type) => {
  test.skipIf(lacksServer(type))("the database's own URI binds a page, and a new type is drift", async () => {
    const database = await createDatabase(type);
    await database.sql('CREATE TABLE orders (id integer)');
    const { protocol, host } = new URL(database.target);
    const project = projectWith({ db: database.source, docs: { type: 'markdown', path: 'docs' } });
    project.write({ 'docs/a.md': about(`${protocol}//${host}/${database.name}/orders`, '`id` | integer | Its key') });
    const catalog = await project.open();
    await catalog.scan();
    expect(await drift(catalog)).toEqual([]);
    await database.sql(`ALTER TABLE orders ${type === 'mysql' ? 'MODIFY id' : 'ALTER id TYPE'} bigint`);
    await catalog.scan();
    expect(await drift(catalog)).toEqual([
      expect.stringMatching(/a.md:8 The column id of .* is bigint.*, not integer/),
    ]);
  });
});
