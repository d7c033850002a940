import { describe, expect, test } from 'vitest';
import { couchbaseStandIn, flavor } from '../../../test/support/couchbase.js';
import { found, Project } from '../../../test/support/project.js';
import { profileOf } from '../../catalog/enrich/profile.js';
import { SAMPLE_VALUES, sampleFrom } from './flavors.js';
import { readReply } from './service.js';

const text = (documents, samples) => ({ type: 'string', '#docs': documents, samples });
const ORDERS = [
  flavor({
    '~meta': { type: 'object' },
    status: text(10, ['paid', 'refunded']),
    note: { type: ['null', 'string'], '#docs': [1, 4], samples: [[null], ['a', 'b', 'c', 'd']] },
    lines: {
      type: 'array',
      '#docs': 10,
      items: [{ type: 'object', '#docs': 64, properties: { qty: { type: 'number' } } }],
    },
    byId: { type: 'object', '#docs': 2, properties: { 'Dictionary(string-to-Object)': { type: 'object' } } },
  }),
  flavor({ status: text(30, ['paid']) }, 30),
];
const open = (url, settings = {}) =>
  new Project({ 'pinax.yaml': JSON.stringify({ sources: { cb: { type: 'couchbase', url, ...settings } } }) }).open();

async function scanned(settings?) {
  const server = await couchbaseStandIn();
  server.collections
    .set('shop/sales/orders', { count: 40, flavors: ORDERS })
    .set('shop/_default/_default', { count: 0, flavors: [] });
  server.indexes.push({
    name: 'by_status',
    bucket_id: 'shop',
    scope_id: 'sales',
    keyspace_id: 'orders',
    index_key: ['`status`'],
  });
  const catalog = await open(server.target, settings);
  expect(await catalog.scan()).toMatchObject({ added: 2, problems: [], failed_sources: [] });
  const inferences = async () => {
    server.requests.length = 0;
    await catalog.scan();
    return server.requests.filter(({ statement }) => statement.startsWith('INFER')).length;
  };
  return { server, catalog, inferences };
}

test('merges flavors into fields, and only ever reads', async () => {
  const { catalog, server } = await scanned();
  const { schema, indexes, document_count } = await catalog.getCollectionSchemaFromCatalog({
    bucket_name: 'shop',
    scope_name: 'sales',
    collection_name: 'orders',
  });
  expect(schema.columns.map(({ name, type, presence }) => `${name}: ${type} ${presence}`)).toEqual([
    'byId: object 0.05',
    'byId.*: object 0.05',
    'lines: array 0.25',
    'lines[]: object 0.25',
    'lines[].qty: number 0.25',
    'note: null | string 0.125',
    'status: string 1',
  ]);
  expect([indexes, document_count]).toMatchObject([[{ name: 'by_status' }], 40]);
  expect(new Set(server.requests.map((request) => request.readonly))).toEqual(new Set([true]));
  expect(await found(catalog, 'refunded')).toEqual([]);
});

test("INFER's samples are kept only in a profile", async () => {
  const { catalog } = await scanned({ profile: true });
  await expect.poll(() => found(catalog, 'refunded')).toEqual(['cb/shop/sales/orders']);
});

test('the samples of a field with many values are not taken for frequent ones', () => {
  const samples = Array.from({ length: SAMPLE_VALUES }, (_, at) => `Remark ${at}`);
  const sample = sampleFrom([{ '#docs': 500, properties: { aside: { type: 'string', samples } } }]);
  expect(profileOf({ name: 'orders', columns: ['aside'] }, sample).columns).toEqual([
    { column: 'aside', null_share: 0 },
  ]);
});

test('infers again only when the count moves or leaves zero, or the indexes change', async () => {
  const { server, inferences } = await scanned();
  const afterCount = (path, count) => {
    server.collections.get(path).count = count;
    return inferences();
  };
  expect(await afterCount('shop/sales/orders', 43)).toBe(0);
  expect(await afterCount('shop/sales/orders', undefined)).toBe(0);
  expect(await afterCount('shop/sales/orders', 44)).toBe(1);
  expect(await afterCount('shop/_default/_default', 1)).toBe(1);
  server.indexes.push({ name: '#primary', keyspace_id: 'shop', index_key: [], is_primary: true });
  expect([await inferences(), await inferences()]).toEqual([1, 0]);
  expect(await (await scanned({ infer_after_secs: 0 })).inferences()).toBe(2);
});

test('a listing with hidden rows deletes nothing', async () => {
  const { server, catalog } = await scanned();
  server.collections.clear();
  server.warnings.push({ code: 11011, msg: 'Hidden' });
  expect(await catalog.scan()).toMatchObject({
    total: 2,
    failed_sources: [{ message: expect.stringContaining('hides') }],
  });
});

test('a wrong password and an error after rows both fail', async () => {
  const { target } = await couchbaseStandIn();
  expect((await (await open(target, { password: 'wrong' })).scan()).failed_sources).toMatchObject([
    { message: expect.stringContaining('error 10000') },
  ]);
  expect(() => readReply({ status: 'errors', results: [1], errors: [{ code: 5000, msg: 'Late.' }] })).toThrow(
    'Late (error 5000)',
  );
});

describe.skipIf(!process.env.PINAX_TEST_COUCHBASE)('a live server with some documents', () => {
  test('is read whole, and then unchanged', async () => {
    const catalog = await open(process.env.PINAX_TEST_COUCHBASE);
    expect(await catalog.scan()).toMatchObject({ failed_sources: [], problems: [] });
    expect((await catalog.export()).entries.some(({ columns }) => columns.length > 0)).toBe(true);
    expect(await catalog.scan({ full: true })).toMatchObject({ added: 0, modified: 0, deleted: 0 });
  });
});
