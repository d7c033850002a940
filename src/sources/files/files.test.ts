import { mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { DuckDBInstance } from '@duckdb/node-api';
import { expect, onTestFinished, test } from 'vitest';
import * as z from 'zod';
import { LIMITS, openFiles, workbook } from '../../../test/support/files.js';
import { Project, settled, under } from '../../../test/support/project.js';
import { FileReader } from './file-reader.js';
import { filesSettings } from './settings.js';

const ONE = 'a\n1\n';
const PEOPLE = 'id,name,email\n1,Ann,ann@example.com\n2,Bob,bob@example.com\n';

async function scanned(files, settings = '', prepare = async (_: Project) => {}) {
  const project = new Project({
    ...under('data', files),
    'pinax.yaml': `sources:\n  data: { type: files, path: data, ${settings} }\n`,
  });
  await prepare(project);
  const catalog = await project.open();
  const scan = await catalog.scan();
  const query = (sql) => catalog.runQuery({ sql, source: 'data' });
  const rows = async (sql) => (await query(sql)).rows;
  const names = async () =>
    (await rows("SELECT table_schema || '.' || table_name FROM information_schema.tables ORDER BY 1")).flat();
  return { project, catalog, scan, query, rows, names };
}

/** Runs COPY statements, in which `DATA` stands for the source's folder. */
const copying = (sql) => async (project) => {
  mkdirSync(project.path('data'), { recursive: true });
  const instance = await DuckDBInstance.create();
  onTestFinished(() => instance.closeSync());
  await (await instance.connect()).run(sql.replaceAll('DATA', project.path('data')));
};

test('each file and sheet has a name of its own', async () => {
  const sheet = { rows: [['a'], [1]] };
  const { names, scan, rows } = await scanned(
    {
      'Price List (old).csv': ONE,
      'orders.csv': ONE,
      'orders.tsv': ONE,
      'b[1].csv': 'a\n2\n',
      'b1.csv': ONE,
      'eu/north/stores.csv': ONE,
      'temp/json.csv': ONE,
      'eu north.xlsx': workbook({ 'Q1 plan': sheet, Q2: sheet }),
      'single.xlsx': workbook({ Sheet1: sheet, Sheet2: { rows: [] } }),
      '~$single.xlsx': 'lock',
      'node_modules/x/stray.csv': ONE,
      'lake/_delta_log/0.json': '{}',
      'lake/part-0.parquet': '',
    },
    'profile: false',
  );
  expect(await names()).toEqual([
    'eu_north.stores',
    'eu_north_xlsx.q1_plan',
    'eu_north_xlsx.q2',
    'main.b1',
    'main.b_1',
    'main.orders_csv',
    'main.orders_tsv',
    'main.price_list_old',
    'main.single',
    'temp_.json_',
  ]);
  expect(scan).toMatchObject({ total: 10, problems: [] });
  expect(await rows('SELECT a FROM b_1 UNION ALL SELECT a FROM eu_north_xlsx.q2')).toEqual([[2], [1]]);
});

test('files are one table only if their names, columns and rows say so', async () => {
  const { names, query, rows } = await scanned(
    {
      'sales_2026-01.csv': 'id,n,day\n1,1,03/01/2026\n',
      'sales_2026-02.csv': 'Title\n\nn;id;day;shop\n2,5;2;23/02/2026;x\n',
      'sales_2026-03.csv': Buffer.from('\ufeffid,n,day\n3,3,01/03/2026\n', 'utf16le'),
      'sales_2026.csv': 'id,n,day\n9,9,01/01/2026\n',
      'report_2025.csv': 'land,n\nDE,1\n',
      'report_2026.csv': 'shop,n\nx,1\n',
      'people_20260101.csv': PEOPLE,
      'people_20260201.csv': `${PEOPLE}3,Cy,\n`,
      'stock_2025.csv': 'sku,n\na,1\nb,2\n',
      'stock_2026.csv': 'sku,n\na,3\nb,4\n',
      'table1.csv': ONE,
      'table2.csv': 'a\n2\n',
      'log/2025/12/events.jsonl': '{"a":1}',
      'log/2026/01/events.jsonl': '{"a":2}',
      'kept_2025.csv': ONE,
      'kept_2026.csv': 'a\n2\n',
    },
    "profile: false, files: { 'kept*': { series: false } }",
  );
  const apart =
    'kept_2025 kept_2026 people_20260101 people_20260201 report_2025 report_2026 sales sales_2026 stock table1 table2';
  expect(await names()).toEqual(['log.events', ...apart.split(' ').map((name) => `main.${name}`)]);
  expect(await query('FROM sales ORDER BY id')).toMatchObject({
    rows: [
      [1, '1.0', '2026-01-03', null, 'sales_2026-01.csv'],
      [2, '2.5', '2026-02-23', 'x', 'sales_2026-02.csv'],
      [3, '3.0', '2026-03-01', null, 'sales_2026-03.csv'],
    ],
    warnings: [{ message: expect.stringContaining('shop is missing from 2 files') }],
  });
  expect((await query('SELECT sum(n) FROM stock')).warnings[0].message).toContain('snapshots');
  expect(await rows('SELECT filename FROM log.events WHERE a = 2')).toEqual([['log/2026/01/events.jsonl']]);
});

test('a file answers to its own name when it has become part of a series', async () => {
  const { project, catalog, rows } = await scanned({ 's_2025.csv': 'a,pay\n1,5\n' }, 'deny: [s.pay]');
  project.write({ 'data/s_2026.csv': 'a,pay\n2,6\n' });
  expect((await catalog.scan()).total).toBe(1);
  expect((await catalog.runQuery({ sql: 'SELECT a FROM s_2025' })).rows).toEqual([[1]]);
  expect(await rows('SELECT sum(a) FROM s')).toEqual([[3]]);
  await expect(rows('SELECT pay FROM s_2025')).rejects.toMatchObject({ code: 'forbidden' });
});

test("Spark's JSON is read, and its CSV without a header is reported", async () => {
  const { rows, query } = await scanned({
    'events/part-00000-c000.json': '{"a":1}',
    'events/package.json': '{"a":2}',
    'names/part-00000.csv': 'a,x\nb,y\n',
    'names/part-00001.csv': 'c,z\nd,w\n',
  });
  expect(await rows('FROM events')).toEqual([[1]]);
  expect((await query('FROM names.part_00000')).warnings[0].message).toContain('`header_rows`');
});

test('each file of a series loses its own title and totals', async () => {
  const month = (...ids) => `Orders\n\nid,name,n\n${ids.map((id) => `${id},x,1\n\n`).join('')}Total,,${ids.length}\n`;
  const files = { 'o_2026-01.csv': month(1, 2), 'o_2026-02.csv': month(3), 'o_2026-03.csv': month(4, 5, 6) };
  const { rows } = await scanned(files);
  expect((await rows('SELECT id FROM o ORDER BY id')).flat()).toEqual([1, 2, 3, 4, 5, 6]);
  expect(await rows("SELECT sum(id) FROM o WHERE filename = 'o_2026-03.csv' AND id > 4")).toEqual([[11]]);
});

test('a partitioned folder and a folder of parts are each one table', async () => {
  const { catalog, names, rows } = await scanned(
    { 'visits/month=01/a.csv': ONE, 'visits/month=12/b.csv': 'a\n2\n' },
    '',
    async (project) => {
      mkdirSync(project.path('data/wide'), { recursive: true });
      await copying(`COPY (FROM (VALUES (2025, 'a/b', {'x': 1}), (2026, NULL, {'x': 2})) t(year, shop, inner_))
          TO 'DATA/events' (FORMAT parquet, PARTITION_BY (year, shop));
        COPY (SELECT 1 AS a, 1 AS b) TO 'DATA/wide/part-00000-9f3a.snappy.parquet';
        COPY (SELECT 2.5 AS b, 2 AS a, DATE '2026-01-01' AS c) TO 'DATA/wide/part-00001-77c1.snappy.parquet'`)(project);
    },
  );
  expect(await names()).toEqual(['main.events', 'main.visits', 'main.wide']);
  expect(await catalog.getDocument({ path: 'data/main/events' })).toMatchObject({
    partition_key: ['year', 'shop'],
    columns: [
      { name: 'inner_' },
      { name: 'inner_.x', nested: true },
      { name: 'year', type: 'BIGINT' },
      { name: 'shop' },
    ],
  });
  expect(await rows('SELECT year, shop, inner_.x FROM events ORDER BY 1')).toEqual([
    [2025, 'a/b', 1],
    [2026, null, 2],
  ]);
  const [[, plan]] = await rows('EXPLAIN (FORMAT json) SELECT max(inner_.x) FROM events WHERE year = 2026');
  expect(plan).toContain('"Scanning Files": "1/2"');
  expect(await rows('SELECT a FROM visits WHERE month = 1')).toEqual([[1]]);
  expect(await rows('FROM wide ORDER BY a')).toEqual([
    [1, '1.0', null],
    [2, '2.5', '2026-01-01'],
  ]);
});

test('a query reads files as they are now, and leaves nothing beside them', async () => {
  const { project, rows } = await scanned({ 't.csv': 'a,b\n1,2\n' });
  expect(await rows('SELECT a FROM t')).toEqual([[1]]);
  project.write({ 'data/t.csv': 'b;a\n3;1,5\n4;2\n', 'data/new.csv': Buffer.from('\ufeffa\né\n', 'utf16le') });
  expect(await rows('SELECT sum(t.a), max(new.a) FROM t, new')).toEqual([['3.5', 'é']]);
  expect(readdirSync(project.path('data'))).toEqual(['new.csv', 't.csv']);
});

test('a file that changes while it is read fails the query', async () => {
  const project = new Project({ 't.csv': 'a\n1\n2\n' });
  const database = openFiles(project.root);
  const { rows } = database.run({ sql: 'FROM t' }, LIMITS);
  expect((await rows.next()).value).toEqual([1]);
  project.write({ 't.csv': 'a\n3\n4\n5\n' });
  await expect(rows.return()).rejects.toThrow('t.csv changed while it was read');
});

test('closing waits for a sample that has begun', async () => {
  const { root } = new Project({ 't.csv': ONE });
  const reader = new FileReader(z.object(filesSettings).parse({ path: root }), 'data');
  let closed: Promise<void> | undefined;
  const sampled = reader.withDuckdb(root, async (connection) => {
    closed = reader.close();
    await setImmediate();
    return (await connection.runAndReadAll('SELECT 1')).getRows();
  });
  expect(await sampled).toEqual([[1]]);
  await closed;
});

test('an ambiguous column is reported by the scan, in context and by a query that reads it', async () => {
  const { catalog, scan, query } = await scanned({ 'orders.csv': 'id,day\n1,03/04/2026\n' });
  expect(scan.problems).toEqual([
    { path: 'data/main/orders', severity: 'warning', message: expect.stringContaining('`date_order`') },
  ]);
  expect((await catalog.getContext({ question: 'orders' })).text).toContain('`date_order`');
  expect((await query('SELECT max(day) FROM orders')).warnings[0].message).toContain('`date_order`');
  expect((await query('SELECT id FROM orders')).warnings ?? []).toEqual([]);
});

test('a query reaches no file but through a table', async () => {
  const { project, rows, names } = await scanned(
    { 'people.csv': PEOPLE, 'secret.csv': ONE, 'notes.txt': 'x' },
    'exclude: [secret.csv], deny: [people.email]',
    async (project) => {
      project.write({ 'outside/far.csv': ONE });
      symlinkSync(project.path('outside/far.csv'), project.path('data/link.csv'));
      symlinkSync(project.path('data/secret.csv'), project.path('data/near.csv'));
      symlinkSync(project.path('outside'), project.path('data/linked'));
    },
  );
  expect(await names()).toEqual(['main.people']);
  const stem = project.path('data/people');
  const files = [`'${stem}.csv'`, `"${stem}".csv`, 'people.csv', `read_csv('${stem}.csv')`, `glob('${stem}*')`];
  for (const file of [...files, `read_text('${project.path('data/notes.txt')}')`, `query_table('${stem}.csv')`])
    await expect(rows(`SELECT 1 FROM people, ${file} f`), file).rejects.toMatchObject({ code: 'not_read_only' });
  for (const sql of [`COPY people TO '${stem}.csv'`, `ATTACH '${stem}.db'`, 'SET enable_external_access = true'])
    await expect(rows(sql), sql).rejects.toMatchObject({ code: 'not_read_only' });
  for (const table of ['link', 'near', 'linked.far'])
    await expect(rows(`FROM ${table}`)).rejects.toThrow('does not exist');
  for (const table of ['secret', 'memory.main.secret', 'people', 'memory.people'])
    await expect(rows(`FROM ${table}`), table).rejects.toMatchObject({ code: 'forbidden' });
});

test('globs name a table or its files', async () => {
  const files = {
    'a.csv': ONE,
    'b.csv': ONE,
    'c.jsonl': '{"a":1}',
    's_2025.csv': ONE,
    's_2026.csv': 'a\n2\n',
    'tmp/d.csv': ONE,
  };
  const { scan, rows } = await scanned(files, "include: ['*.csv', '!b'], exclude: [s_2025], hide: [tmp]");
  expect(scan.total).toBe(2);
  expect(await rows('SELECT s.a FROM a, s, tmp.d')).toEqual([[2]]);
  for (const table of ['b', 'c']) await expect(rows(`FROM ${table}`)).rejects.toMatchObject({ code: 'forbidden' });
});

test('deny holds under every name that a column comes to have', async () => {
  const { catalog, rows } = await scanned(
    {
      'staff.csv': 'id,pay,pay\n1,Gold,Gold\n2,Gold,Gold\n',
      'staff.tsv': 'id\tpay\n1\tGold\n2\tGold\n',
      'bonus_2025.csv': 'id,tier\n1,Gold\n2,Gold\n',
      'bonus_2026.csv': 'id,tier\n3,Gold\n4,Gold\n',
      'shifted.csv':
        'id,name,pin,city\n1,Al, Jr,Gold,Rome\n2,Bo, Jr,Gold,Rome\n3,Cy,Gold,Rome\n4,Di,Gold,Rome\n5,Ed,Gold,Rome\n',
      'users.jsonl': '{"id":1,"card":{"pin":"Gold"}}\n{"id":2,"card":{"pin":"Gold"}}',
      'payroll.xlsx': workbook({ A: { rows: [['tier'], ['Gold'], ['Gold']] }, B: { rows: [['a'], [1]] } }),
      'grades.xlsx': workbook({ Last: { rows: [['tier'], ['Gold'], ['Gold']] } }),
    },
    "profile: true, deny: [grades.last.tier, staff.pay, bonus_2025.tier, '*.pin', payroll.xlsx]",
  );
  for (const read of [
    'pay FROM staff_tsv',
    'pay_2 FROM staff_csv',
    'tier FROM bonus',
    'card FROM users',
    '1 FROM payroll.a',
    'tier FROM grades',
    'city FROM shifted',
    'column_5 FROM shifted',
  ])
    await expect(rows(`SELECT ${read}`), read).rejects.toMatchObject({ code: 'forbidden' });
  expect(await rows('SELECT max(name) FROM shifted')).toEqual([['Ed']]);
  expect(await rows('SELECT count(s.id) FROM staff_csv s, bonus, users')).toEqual([[16]]);
  await settled(catalog);
  for (const path of [
    'main/staff_csv',
    'main/staff_tsv',
    'main/bonus',
    'main/users',
    'payroll/a',
    'main/grades',
    'main/shifted',
  ])
    expect(JSON.stringify(await catalog.getDocument({ path: `data/${path}` })), path).not.toContain('Gold');
});

test('files are profiled, and joined to each other and to a database', async () => {
  const project = new Project({
    'data/customers.csv': 'id;country\n1;Japan\n2;Peru\n3;Japan\n',
    'data/orders.csv': 'id,customer_id,total\n1,1,0.10\n2,1,0.20\n3,2,5.00\n',
    'pinax.yaml': 'sources:\n  data: { type: files, path: data }\n  crm: { type: sqlite, path: crm.sqlite }\n',
  });
  project.sql('crm.sqlite', 'CREATE TABLE vips (customer_id INT); INSERT INTO vips VALUES (1)');
  const catalog = await project.open();
  await catalog.scan();
  await settled(catalog);
  const { text } = await catalog.getContext({ question: 'total of orders in Japan' });
  expect(text).toContain("'Japan'");
  expect(text).toMatch(/join.*orders\.customer_id = customers\.id/);
  const sql = 'SELECT sum(total) FROM data.main.orders JOIN crm.main.vips USING (customer_id)';
  expect((await catalog.runQuery({ sql })).rows).toEqual([['0.30']]);
  const inputs = { names: { source: 'data', sql: 'SELECT country COLLATE nocase AS country FROM customers' } };
  const counted = await catalog.runQuery({ sql: "SELECT count(*) FROM names WHERE country = 'JAPAN'", inputs });
  expect(counted.rows).toEqual([[2]]);
});
