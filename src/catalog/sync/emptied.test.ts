import { expect, test } from 'vitest';
import { scannedTables } from '../../../test/support/project.js';

const ORDERS = 'CREATE TABLE orders (id INTEGER, total INTEGER)';
const PAGE = { 'revenue.md': 'Sum up `orders.total`.' };
const drifted = async (catalog) => (await catalog.validate({ checks: ['drift'] })).issues.map(({ path }) => path);

test('a folder or a database that was full and is now empty is stale, until someone confirms it', async () => {
  const { catalog, project } = await scannedTables({ shop: ORDERS }, PAGE);
  project.remove('docs/revenue.md');
  project.write({ 'shop.sqlite': '' });
  const { total, failed_sources } = await catalog.scan();
  expect([total, failed_sources.map(({ message }) => /--source \w+ --allow-empty/.exec(message)?.[0])]).toEqual([
    2,
    ['--source docs --allow-empty', '--source shop --allow-empty'],
  ]);
  expect((await catalog.getCatalogStatus()).status).toBe('stale');
  expect((await catalog.refreshCollectionSchema({ path: 'orders', wait: true })).status).toBe('failed');

  expect(await catalog.scan({ sources: ['docs'], allow_empty: true })).toMatchObject({
    deleted: 1,
    failed_sources: [],
  });
  project.sql('shop.sqlite', ORDERS);
  expect(await catalog.scan()).toMatchObject({ total: 1, unchanged: 1, failed_sources: [] });
});

test('globs that leave everything out need no confirmation', async () => {
  const { project } = await scannedTables({ shop: ORDERS });
  project.write({ 'pinax.yaml': 'sources: { shop: { type: sqlite, path: shop.sqlite, exclude: [orders] } }' });
  expect(await (await project.open()).scan()).toMatchObject({ deleted: 1, failed_sources: [] });
});

test.each([
  ['is deleted', (project) => project.remove('docs/revenue.md')],
  ['is emptied', (project) => project.write({ 'docs/revenue.md': '' })],
])('drift comes back with a page that %s for a while', async (_, takeAway) => {
  const { catalog, project } = await scannedTables({ shop: ORDERS }, { ...PAGE, 'other.md': '' });
  takeAway(project);
  await catalog.scan();
  project.sql('shop.sqlite', 'ALTER TABLE orders DROP total');
  await catalog.scan();
  expect(await drifted(catalog)).toEqual([]);
  project.write({ 'docs/revenue.md': PAGE['revenue.md'] });
  await catalog.scan();
  expect(await drifted(catalog)).toEqual(['docs/revenue.md']);
});
