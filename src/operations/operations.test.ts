import { expect, onTestFinished, test } from 'vitest';
import { shop } from '../../test/support/program.js';
import { found, scannedDocs } from '../../test/support/project.js';
import { App } from '../app/app.js';
import { loadConfig } from '../app/config/file.js';

async function scannedShop() {
  const catalog = await shop().open();
  await catalog.scan();
  return catalog;
}
const pathsOf = (items) => items.map(({ path }) => path);

test("an entry's changes are found by the ending of its path", async () => {
  const catalog = await scannedShop();
  const changed = async (path) => pathsOf((await catalog.getChanges({ path })).changes);
  expect(await changed('main.orders')).toEqual(['shop/main/orders']);
  expect(await changed('metrics/revenue.md')).toEqual(['handbook/metrics/revenue.md']);
  await expect(changed('nothing')).rejects.toMatchObject({ code: 'not_found' });
});

test('the example answers its questions, and is valid', async () => {
  const catalog = await scannedShop();
  expect((await found(catalog, 'When does an order count as revenue?'))[0]).toBe('handbook/metrics/revenue.md');
  for (const query of ['revenue', 'What is Revenue?'])
    expect((await found(catalog, query, { kinds: ['document'] }))[0]).toBe('handbook/metrics/revenue.md');
  expect((await found(catalog, 'AOV'))[0]).toBe('handbook/metrics/average-order-value.md');
  expect(await found(catalog, 'products in an order', { limit: 2 })).toContain('shop/main/order_lines');
  expect((await catalog.validate({ strict: true })).issues).toEqual([]);
});

test('a path can be given by its ending', async () => {
  const catalog = await scannedShop();
  const pathFor = async (path) => (await catalog.getDocument({ path })).path;
  for (const typed of ['orders', 'main.orders', 'shop.orders', 'Shop.Main.Orders', 'pinax://shop/main/orders'])
    expect(await pathFor(typed)).toBe('shop/main/orders');
  for (const typed of ['orders.md', 'tables/orders', './handbook/tables/orders.md'])
    expect(await pathFor(typed)).toBe('handbook/tables/orders.md');
  await expect(pathFor('index.md')).rejects.toMatchObject({
    code: 'ambiguous',
    hint: expect.stringContaining('handbook/metrics/index.md'),
  });
  await expect(pathFor('custmers')).rejects.toMatchObject({
    code: 'not_found',
    hint: 'Did you mean: shop/main/customers',
  });
});

test('a long body comes in pieces that join up, with no character halved', async () => {
  const body = `# T\n${'a😀'.repeat(20)}`;
  const { catalog } = await scannedDocs({ 'a.md': body });
  const pieces = [];
  for (let offset = 0; offset !== undefined; ) {
    const result = await catalog.getDocument({ path: 'a.md', max_chars: 6, offset });
    pieces.push(result.body);
    offset = result.next_offset;
  }
  expect(pieces.join('')).toBe(body);
  expect(pieces.every((piece) => piece.isWellFormed())).toBe(true);
  expect(await catalog.getDocument({ path: 'a.md', include: ['headings'] })).toMatchObject({
    body: undefined,
    headings: [{ title: 'T' }],
  });
});

test('a section runs to the next heading of the same or a higher level', async () => {
  const { catalog } = await scannedDocs({
    'a.md': '# Top\n## Set *up*\none\n```\n# code\n```\n### Deep\ntwo\n## Set up\nthree\n# End',
  });
  const content = async (heading) => (await catalog.getSection({ path: 'a.md', heading })).content;
  for (const heading of ['Set up', '## set UP', '#set-up'])
    expect(await content(heading)).toBe('## Set *up*\none\n```\n# code\n```\n### Deep\ntwo');
  expect(await content('set-up-1')).toBe('## Set up\nthree');
  await expect(content('Deap')).rejects.toMatchObject({ code: 'not_found', hint: 'Did you mean "Deep"?' });
});

test('browsing lists sources, folders and schemas', async () => {
  const catalog = await scannedShop();
  expect((await catalog.browse()).folders).toMatchObject([
    { path: 'handbook/', entry_count: 12 },
    { path: 'shop/', entry_count: 5 },
  ]);
  const metrics = await catalog.browse({ path: 'metrics', limit: 2 });
  expect(metrics).toMatchObject({
    path: 'handbook/metrics/',
    summary: expect.stringMatching(/^The figures that we report/),
    next_cursor: '2',
  });
  expect(metrics.entries).toMatchObject([
    { title: 'Active customers', status: 'draft' },
    { title: 'Average order value' },
  ]);
  expect((await catalog.browse({ path: 'shop' })).entries).toEqual([]);
  expect((await catalog.browse({ path: 'shop', depth: 2 })).entries).toHaveLength(5);
  await expect(catalog.browse({ path: 'metrcs' })).rejects.toMatchObject({ hint: 'Did you mean: handbook/metrics' });
});

test('metadata is filtered and selected', async () => {
  const catalog = await scannedShop();
  expect(
    await catalog.queryMetadata({
      filters: ['type=Metric', 'tags=finance', 'status=stable'],
      select: ['owner', 'absent'],
      limit: 1,
      cursor: '1',
    }),
  ).toMatchObject({
    results: [{ path: 'handbook/metrics/revenue.md', fields: { owner: 'finance', absent: null } }],
    total_matches: 2,
    truncated: false,
  });
  expect(pathsOf((await catalog.queryMetadata({ filters: ['type=view'] })).results)).toEqual([
    'shop/main/monthly_revenue',
  ]);
});

test('a walk is breadth first, and has every edge among its nodes', async () => {
  const { catalog } = await scannedDocs({
    'a.md': '[[b]] [[c]] [[b]] [[none]]',
    'b.md': '[[d]] ![[c]]',
    'c.md': '[[a]]',
    'd.md': '',
  });
  const walk = async (input) => {
    const { nodes, edges, truncated } = await catalog.traverse(input);
    return [
      nodes.map(({ title, depth }) => title + depth).join(' '),
      edges.map(({ source, target }) => source[5] + target[5]).join(' '),
      truncated,
    ];
  };
  expect(await walk({ start: 'a' })).toEqual(['a0 b1 c1 d2', 'ab ac bd bc ca', false]);
  expect(await walk({ start: 'a', max_depth: 1 })).toEqual(['a0 b1 c1', 'ab ac bc ca', false]);
  expect(await walk({ start: 'a', max_nodes: 2 })).toEqual(['a0 b1', 'ab', true]);
  expect(await walk({ start: 'd', direction: 'in', max_depth: 2 })).toEqual(['d0 b1 a2', 'ab bd', false]);
  expect(await walk({ start: 'c', direction: 'both', relations: ['embeds'] })).toEqual(['c0 b1', 'bc', false]);
});

test('the graph joins documents and tables', async () => {
  const { nodes } = await (await scannedShop()).traverse({
    start: 'orders.md',
    relations: ['resource', 'foreign_key'],
  });
  expect(pathsOf(nodes)).toEqual(['handbook/tables/orders.md', 'shop/main/orders', 'shop/main/customers']);
});

test('a caller sees only its sources, and scans only as an admin', async () => {
  const app = await App.open(loadConfig(shop().path('pinax.yaml')));
  onTestFinished(() => app.close());
  await app.run('scan', {}, { name: 'admin', role: 'admin' });
  const reader = { name: 'reader', role: 'read', sources: ['shop'] };
  const calls = {
    search: { query: 'orders revenue' },
    browse: {},
    get_backlinks: { path: 'orders' },
    traverse: { start: 'orders', direction: 'both' },
    export: {},
    query_metadata: {},
    get_catalog_status: {},
  };
  for (const [name, input] of Object.entries(calls)) {
    const answer = JSON.stringify(await app.run(name, input, reader));
    expect(answer).toContain('shop');
    expect(answer).not.toContain('handbook');
  }
  await expect(app.run('search', { query: 'x', sources: ['handbook'] }, reader)).rejects.toMatchObject({
    code: 'not_found',
    hint: 'Choose from: shop.',
  });
  await expect(app.run('scan', {}, reader)).rejects.toMatchObject({ code: 'forbidden' });
});
