import { renameSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { manifestOf, model } from '../../../test/support/dbt.js';
import { embeddingEndpoint } from '../../../test/support/embeddings.js';
import { found, scannedTables, settled } from '../../../test/support/project.js';
import { openStore } from '../../adapters/store/open.js';
import { loadConfig } from '../../app/config/file.js';
import { modelJobRequest } from '../../catalog/sync/model-work.js';
import { chunksOf } from './chunks.js';

const TABLES = { db: 'CREATE TABLE cars (speed); CREATE TABLE doctors (ward);' };
const PAGES = { 'a.md': '# Guide\n\nWelcome.\n\n## Brewing\n\nSteep the tea.', 'b.md': 'The doctor is in.' };
const KEY = 'sk-very-secret';

const modelAt = (url, name = 'm') =>
  `models: { embeddings: { provider: openai, base_url: "${url}", model: ${name}, api_key: ${KEY} } }`;

async function embedded(catalog) {
  await settled(catalog);
  return catalog;
}

test('finds tables and sections by meaning, and nothing for what is unrelated', async () => {
  const endpoint = await embeddingEndpoint();
  const catalog = await embedded((await scannedTables(TABLES, PAGES, modelAt(endpoint.url))).catalog);
  expect(await found(catalog, 'automobile')).toEqual(['db/main/cars']);
  expect(await catalog.search({ query: 'a hot drink' })).toMatchObject({
    results: [{ path: 'docs/a.md', section: 'Brewing' }],
    notice: undefined,
  });
  expect(await found(catalog, 'physician', { kinds: ['document'] })).toEqual(['docs/b.md']);
  expect((await catalog.getContext({ question: 'Is it raining?' })).paths).toEqual([]);
  expect(endpoint.headers[0].authorization).toBe(`Bearer ${KEY}`);
});

test('embeds only texts that are new, and for another model all again, tables first', async () => {
  const endpoint = await embeddingEndpoint();
  const { catalog, project } = await scannedTables(TABLES, PAGES, modelAt(endpoint.url));
  await embedded(catalog);
  endpoint.texts.length = 0;
  project.write({ 'docs/a.md': PAGES['a.md'].replace('Welcome', 'Hello') });
  await catalog.scan();
  await embedded(catalog);
  expect(endpoint.texts).toEqual(['Guide. Hello.']);

  renameSync(project.path('docs/a.md'), project.path('docs/c.md'));
  await catalog.scan();
  expect(await found(await embedded(catalog), 'drink')).toEqual(['docs/c.md']);
  expect(endpoint.texts).not.toContain('Guide: Brewing. Steep the tea.');

  endpoint.texts.length = 0;
  project.write({
    'other.yaml': `sources: { db: { type: sqlite, path: db.sqlite }, docs: { type: markdown, path: docs } }\n${modelAt(endpoint.url, 'other')}`,
  });
  const other = await project.open('other.yaml');
  expect((await other.search({ query: 'drink' })).notice).toBe(
    'Entries are found by words alone until a scan has embedded them.',
  );
  await other.scan();
  await embedded(other);
  expect(endpoint.texts.slice(0, 2).sort()).toEqual(['cars: speed', 'doctors: ward']);
  expect(endpoint.texts).toContain('Guide: Brewing. Steep the tea.');
});

test('a waiting job with nothing to embed gives no notice', async () => {
  const { project, catalog } = await scannedTables(TABLES, PAGES, modelAt((await embeddingEndpoint()).url));
  await embedded(catalog);
  const { store: location, models, sources } = loadConfig(project.path('pinax.yaml'));
  const store = await openStore(location.locate());
  onTestFinished(() => store.close());
  await store.writer.enqueue([modelJobRequest('embed', models.embeddings.id, sources)]);
  expect((await catalog.search({ query: 'drink' })).notice).toBeUndefined();
});

test('a failing model leaves search by words, says so without the key, and is tried again', async () => {
  const endpoint = await embeddingEndpoint();
  endpoint.status = 401;
  const catalog = await embedded((await scannedTables(TABLES, PAGES, modelAt(endpoint.url))).catalog);
  expect(await catalog.search({ query: 'cars' })).toMatchObject({
    results: [{ path: 'db/main/cars' }],
    notice: expect.stringMatching(/words alone.*401: Refused Bearer \*\*\*$/),
  });

  endpoint.status = 200;
  await catalog.scan();
  expect(await found(await embedded(catalog), 'automobile')).toEqual(['db/main/cars']);
  endpoint.status = 500;
  expect((await catalog.getContext({ question: 'speed of cars' })).text).toMatch(
    /^This went by words alone.*500.*db\/main\/cars/s,
  );
});

test('a table is found by the meaning of what dbt says of it', async () => {
  const endpoint = await embeddingEndpoint();
  const sources = `  models: { type: dbt, path: manifest.json }\n${modelAt(endpoint.url)}`;
  const { catalog, project } = await scannedTables(
    { db: 'CREATE TABLE dim_p (id); CREATE TABLE dim_q (id)' },
    undefined,
    sources,
  );
  await embedded(catalog);
  project.write({ 'manifest.json': manifestOf([model('dim_p', { description: 'A doctor.' })], { adapter: 'sqlite' }) });
  await catalog.scan();
  expect(await found(await embedded(catalog), 'physician')).toEqual(['db/main/dim_p']);
});

test('a folder that holds no model is named', async () => {
  const { catalog } = await scannedTables(
    TABLES,
    undefined,
    'models: { embeddings: { provider: local, model: ./none } }',
  );
  expect((await (await embedded(catalog)).getCatalogStatus()).notice).toMatch(/none has no tokenizer\.json\.$/);
});

test.skipIf(!process.env.PINAX_TEST_MODEL)('the default local model finds by meaning', async () => {
  const { catalog } = await scannedTables(TABLES, PAGES, 'models: { embeddings: { provider: local } }');
  await embedded(catalog);
  expect(await catalog.search({ query: 'How fast is the automobile?', limit: 1 })).toMatchObject({
    results: [{ path: 'db/main/cars' }],
    notice: undefined,
  });
  expect((await found(catalog, 'preparing a hot beverage'))[0]).toBe('docs/a.md');
});

test('chunks hold all of a text, whatever its script', () => {
  for (const text of ['A short sentence. '.repeat(300).trim(), '茶🍵'.repeat(2000), 'word '.repeat(900).trim()]) {
    const chunks = chunksOf({ path: 'a/b.md', kind: 'document', title: 'T', metadata: {} }, [{ text }]).map((chunk) =>
      chunk.text.slice(3),
    );
    expect(chunks.join(text.includes(' ') ? ' ' : '')).toBe(text);
    expect(Math.max(...chunks.map((chunk) => [...chunk].length))).toBeLessThan(1010);
  }
});

test('a text that the endpoint refuses holds up no other', async () => {
  const endpoint = await embeddingEndpoint();
  const catalog = await embedded(
    (await scannedTables({}, { '0.md': 'poison', ...PAGES }, modelAt(endpoint.url))).catalog,
  );
  const query = `physician. ${Array.from({ length: 30 }, (_, at) => `word${'x'.repeat(at)}`).join(' ')}`;
  expect(await catalog.search({ query })).toMatchObject({ results: [{ path: 'docs/b.md' }], notice: undefined });
});

test('a model of another size under the same name is noticed', async () => {
  const endpoint = await embeddingEndpoint();
  const { catalog, project } = await scannedTables(TABLES, undefined, modelAt(endpoint.url));
  await (await embedded(catalog)).close();
  endpoint.size = 1200;
  const again = await project.open();
  expect((await again.search({ query: 'automobile' })).notice).toContain('changed their size');
  await again.scan();
  expect(await found(await embedded(again), 'automobile')).toEqual(['db/main/cars']);
});
