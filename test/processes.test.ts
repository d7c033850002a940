import { once } from 'node:events';
import { renameSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createClient } from '../src/interfaces/http/client.js';
import { pinax, start } from './support/program.js';
import { Project } from './support/project.js';

const PAGES = 3000;

async function corpus() {
  const source = 'sources: { docs: { type: markdown, path: docs } }';
  const page = (at) => [
    `docs/${at % 30}/p${at}.md`,
    `# Page ${at}\n\n[[p${(at * 7) % (PAGES + 50)}]] ${'Some words. '.repeat(100)}`,
  ];
  const pages = Object.fromEntries(Array.from({ length: PAGES }, (_, at) => page(at)));
  const project = new Project({ ...pages, 'pinax.yaml': source, 'clean.yaml': `store: clean.db\n${source}` });
  await pinax(project, 'scan', '--config', 'clean.yaml');
  const clean = (await pinax(project, 'export', '--config', 'clean.yaml')).stdout;
  expect(JSON.parse(clean).counts).toMatchObject({ entries: PAGES, links: PAGES });
  return { project, isClean: async () => (await pinax(project, 'export')).stdout === clean };
}

test('scans at once end with the same catalog as one', async () => {
  const { project, isClean } = await corpus();
  const scans = await Promise.all([1, 2, 3].map(() => pinax(project, 'scan', '--json')));
  for (const scan of scans) expect([scan.status, scan.stderr, scan.json().total]).toEqual([0, '', PAGES]);
  expect(await isClean()).toBe(true);
});

test('a killed scan goes on from where it was', async () => {
  const { project, isClean } = await corpus();
  for (const killAfter of fc.sample(fc.integer({ min: 1, max: PAGES / 2 }), { seed: 5, numRuns: 3, unbiased: true })) {
    project.remove('.pinax');
    const observer = await project.open();
    const stored = async () => (await observer.getCatalogStatus()).statistics.entries;
    const child = start(project, 'scan');
    const closed = once(child, 'close');
    await expect.poll(stored, { interval: 5 }).toBeGreaterThanOrEqual(killAfter);
    child.kill('SIGKILL');
    expect(await closed).toEqual([null, 'SIGKILL']);
    const kept = await stored();
    await observer.close();
    expect((await pinax(project, 'scan', '--json')).json()).toMatchObject({ added: PAGES - kept, unchanged: kept });
    expect(await isClean()).toBe(true);
  }
});

test('a server outlives the reader of its log', async () => {
  const project = new Project({
    'docs/a.md': '# A',
    'pinax.yaml': 'sources: { docs: { type: markdown, path: docs } }',
  });
  await pinax(project, 'scan');
  const child = start(project, 'serve', '--port', '0');
  const [line] = await once(child.stderr, 'data');
  const client = createClient(/http[^,]+/.exec(line)[0]);
  child.stderr.destroy();
  renameSync(project.path('docs'), project.path('moved'));
  expect((await client.scan({})).failed_sources).toHaveLength(1);
  expect((await client.search({ query: 'A' })).results).toHaveLength(1);
});
