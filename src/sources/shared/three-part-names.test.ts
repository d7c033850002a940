import { DuckDBInstance } from '@duckdb/node-api';
import { expect, onTestFinished, test } from 'vitest';
import { DUCKDB } from '../../adapters/duckdb/dialect.js';
import { sourceGlobs } from '../../model/globs.js';
import { type Engine, RelationalSource, relationKey } from './relational.js';
import { sampleQuery } from './sample-query.js';

const DECOMPOSED = 'cafe\u0301';
const CONTENT = `
  ATTACH ':memory:' AS hive; CREATE SCHEMA hive.sales; CREATE TABLE hive.sales.orders AS SELECT 'old' AS state;
  ATTACH ':memory:' AS ice; CREATE SCHEMA ice.sales; CREATE TABLE ice.sales.orders AS SELECT 'new' AS state, 1 AS legacy_id;
  CREATE TABLE ice.sales."a/${DECOMPOSED}" AS SELECT 'latte' AS drink`;

/** An engine whose tables are named by catalog, schema and table. Two of them differ only in their catalog. */
async function openSource(globs = {}) {
  const instance = await DuckDBInstance.create();
  const connection = await instance.connect();
  await connection.run(CONTENT);
  const rows = async (sql: string) => (await connection.runAndReadAll(sql)).getRowsJson();
  const tables = () =>
    rows(`SELECT [database_name, schema_name, table_name], list(column_name ORDER BY column_index)
      FROM duckdb_columns() WHERE NOT internal GROUP BY 1 ORDER BY 1`);
  const legacyKey = { columns: ['legacy_id'], target: ['hive', 'sales', 'orders'], target_columns: ['id'] };
  const engine: Engine = {
    name: 'lake',
    list: async () => ({
      relations: (await tables()).map(([names, columns]) => ({ names, version: String(columns), hasSample: true })),
    }),
    describe: async (wanted) =>
      (await tables())
        .filter(([names]) => wanted.map(relationKey).includes(relationKey(names)))
        .map(([names, columns]) => ({
          names,
          type: 'table',
          columns: columns.map((name) => ({ name, type: 'text', nullable: true })),
          primary_key: [],
          indexes: [],
          foreign_keys: columns.includes('legacy_id') ? [legacyKey] : [],
        })),
    sample: (names, columns) => rows(sampleQuery(DUCKDB, names, columns, (column) => column)),
    async close() {
      connection.closeSync();
      instance.closeSync();
    },
  };
  const context = { name: 'lake', ...sourceGlobs('lake', { include: [], exclude: [], ...globs }) };
  const source = new RelationalSource(engine, context);
  onTestFinished(() => source.close());
  return { source, items: (await source.survey()).items };
}

test('each part of a name is a part of its path, in the listing and in a foreign key', async () => {
  const { source, items } = await openSource();
  expect(items.map(({ path }) => path)).toEqual([
    'lake/hive/sales/orders',
    'lake/ice/sales/a%2Fcafé',
    'lake/ice/sales/orders',
  ]);
  const [{ entry }, ...others] = await source.read([items[2]]);
  expect(others).toEqual([]);
  expect(entry).toMatchObject({ path: 'lake/ice/sales/orders', title: 'orders' });
  expect(JSON.parse(entry.json.metadata)).toEqual({ engine: 'lake', schema: 'sales' });
  expect(JSON.parse(entry.json.references)).toMatchObject([{ expected: 'lake/hive/sales/orders' }]);
});

test('a sample comes from the table that the engine listed, however that is spelled', async () => {
  const { source, items } = await openSource();
  const sample = async (item, name) => (await source.sample(item, [{ name, type: 'text', nullable: true }])).get(name);
  expect(await sample(items[0], 'state')).toEqual(['old']);
  expect(await sample(items[1], 'drink')).toEqual(['latte']);
  expect(await sample(items[2], 'state')).toEqual(['new']);
});

test('a glob can name a catalog', async () => {
  const { items } = await openSource({ exclude: ['ice/**'] });
  expect(items.map(({ path }) => path)).toEqual(['lake/hive/sales/orders']);
});

test.each(['orders', '{"schema":"sales","name":"orders"}'])(
  'a job queued with the locator %s is still read',
  async (locator) => {
    const { source, items } = await openSource();
    expect(await source.read([{ ...items[0], locator }])).toMatchObject([{ path: 'lake/hive/sales/orders' }]);
  },
);
