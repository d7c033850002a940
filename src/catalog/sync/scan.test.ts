import { existsSync, mkdirSync, renameSync, statSync, utimesSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { found, Project, scannedDocs } from '../../../test/support/project.js';

test('counts and announces each change, and equal content is none', async () => {
  const { project, catalog, scan } = await scannedDocs({ 'a.md': 'one', 'b.md': 'two', 'c.md': 'three' });
  expect(scan).toMatchObject({ total: 3, total_files: 3, added: 3, unchanged: 0 });
  const events = [];
  catalog.onChange(({ change, path }) => events.push(`${change} ${path}`));
  project.write({ 'docs/a.md': 'one' });
  expect(await catalog.scan({ full: true })).toMatchObject({ added: 0, modified: 0, deleted: 0, unchanged: 3 });
  project.write({ 'docs/b.md': 'changed', 'docs/d.md': 'four' });
  project.remove('docs/c.md');
  expect(await catalog.scan()).toMatchObject({ total: 3, added: 1, modified: 1, deleted: 1, unchanged: 1 });
  expect(events.sort()).toEqual(['added docs/d.md', 'deleted docs/c.md', 'modified docs/b.md']);
});

test('sees an edit that keeps the size and the time', async () => {
  const { project, catalog } = await scannedDocs({ 'a.md': 'cat' });
  const { atime, mtime } = statSync(project.path('docs/a.md'));
  utimesSync(project.path('docs/a.md'), atime, mtime);
  await catalog.scan();
  project.write({ 'docs/a.md': 'dog' });
  utimesSync(project.path('docs/a.md'), atime, mtime);
  expect(await catalog.scan()).toMatchObject({ modified: 1 });
});

test('a missing folder keeps its entries, marked stale until it is back', async () => {
  const { project, catalog } = await scannedDocs({ 'a.md': 'word' });
  renameSync(project.path('docs'), project.path('away'));
  expect(await catalog.scan()).toMatchObject({ total: 1, deleted: 0, failed_sources: [{ source: 'docs' }] });
  expect(await catalog.search({ query: 'word' })).toMatchObject({
    total_matches: 1,
    notice: expect.stringContaining('does not exist'),
  });
  expect(await catalog.getCatalogStatus()).toMatchObject({
    status: 'stale',
    sources: [{ state: 'stale', entries: 1 }],
  });
  renameSync(project.path('away'), project.path('docs'));
  await catalog.scan();
  expect(await catalog.getCatalogStatus()).toMatchObject({ status: 'ready', queue: { failed: 0 } });
});

test('a source that the configuration lacks is hidden, not deleted', async () => {
  const { project, catalog } = await scannedDocs({ 'a.md': 'word' });
  project.write({
    'other/b.md': 'word [x](pinax://docs/a.md)',
    'other.yaml': 'sources: { other: { type: markdown, path: other } }',
  });
  const other = await project.open('other.yaml');
  expect(await other.scan()).toMatchObject({ total: 1, total_links: 0 });
  expect(await found(other, 'word')).toEqual(['other/b.md']);
  expect(await found(catalog, 'word')).toEqual(['docs/a.md']);
  expect((await catalog.getBacklinks({ path: 'a.md' })).links).toEqual([]);
});

test('a new format reads the same files anew, and logs no change', async () => {
  const { project, scan } = await scannedDocs({ 'a.md': '---\nresource: https://example.com\n---' });
  project.write({ 'pinax.yaml': 'sources: { docs: { type: markdown, path: docs, format: okf } }' });
  expect([scan.total_links, await (await project.open()).scan()]).toMatchObject([0, { total_links: 1, modified: 0 }]);
});

test('watching follows saves by rename, renamed folders and the configuration', async () => {
  const { project, catalog } = await scannedDocs({ 'old/a.md': 'first' });
  await catalog.watch();
  project.write({ 'docs/old/.a.swp': 'second' });
  renameSync(project.path('docs/old/.a.swp'), project.path('docs/old/a.md'));
  await expect.poll(() => found(catalog, 'second')).toEqual(['docs/old/a.md']);
  renameSync(project.path('docs/old'), project.path('docs/new'));
  await expect.poll(() => found(catalog, 'second')).toEqual(['docs/new/a.md']);
  project.write({ 'docs/new/a.md': 'third' });
  await expect.poll(() => found(catalog, 'third')).toEqual(['docs/new/a.md']);
  project.write({ 'more/b.md': 'third', 'pinax.yaml': 'sources: { more: { type: markdown, path: more } }' });
  await expect.poll(() => found(catalog, 'third')).toEqual(['more/b.md']);
});

test('any series of edits, renames and deletions ends in the same catalog as one fresh scan', async () => {
  const file = fc.constantFrom('a.md', 'b.md', 'A.md', 'x/a.md', 'x/index.md', 'x/y/b.md', 'z/b.md', 'x/pic.png');
  const line = fc.constantFrom(
    '# Part',
    'tea',
    'tea pot',
    '[[a]]',
    '[[b#Part]]',
    '[[nick]]',
    '![[pic.png]]',
    '[l](/x/)',
    '[l](../a.md#part)',
    '[l](y/b.md)',
  );
  const content = fc.tuple(
    fc.constantFrom('', '---\naliases: nick\n---\n', '---\n: [\n---\n'),
    fc.array(line, { maxLength: 5 }),
  );
  const step = fc.oneof(
    { weight: 4, arbitrary: fc.record({ write: file, content }) },
    fc.record({ remove: fc.oneof(file, fc.constant('x')) }),
    fc.record({ move: fc.oneof(fc.tuple(file, file), fc.constantFrom(['x', 'z'], ['z', 'x'])) }),
    fc.record({ ignore: fc.constantFrom('', 'x/', 'b.md') }),
  );
  const source = 'sources: { docs: { type: markdown, path: docs } }';
  const snapshot = async (catalog) => [
    await catalog.export(),
    (await catalog.search({ query: 'tea pot part' })).results,
  ];

  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 10, maxLength: 25 }), async (steps) => {
      const project = new Project({
        'docs/.gitignore': '',
        'pinax.yaml': source,
        'fresh.yaml': `store: fresh.db\n${source}`,
      });
      const catalog = await project.open();
      for (const { write, content, remove, move, ignore } of steps) {
        if (write) project.write({ [`docs/${write}`]: content[0] + content[1].join('\n\n') });
        if (remove) project.remove(`docs/${remove}`);
        if (ignore !== undefined) project.write({ 'docs/.gitignore': ignore });
        const [from, to] = (move ?? []).map((name) => project.path(`docs/${name}`));
        if (move && existsSync(from) && !existsSync(to)) {
          mkdirSync(dirname(to), { recursive: true });
          renameSync(from, to);
        }
        await catalog.scan();
      }
      const fresh = await project.open('fresh.yaml');
      await fresh.scan();
      expect(await snapshot(catalog)).toEqual(await snapshot(fresh));
      await Promise.all([catalog.close(), fresh.close()]);
    }),
    { seed: 3, numRuns: 20 },
  );
});

test('watching sees into folders that arrive whole, and outlives its own', async () => {
  const { project, catalog } = await scannedDocs({ 'a.md': '' });
  await catalog.watch();
  const appears = async (name, word) => {
    project.write({ [name]: word });
    await expect.poll(() => found(catalog, `"${word}"`)).toEqual([name]);
    // Otherwise a survey that is still to come could find the next edit without any event.
    await sleep(700);
  };
  project.write({ 'outside/deep/er/b.md': '' });
  renameSync(project.path('outside'), project.path('docs/moved'));
  await appears('docs/moved/deep/er/b.md', 'one');
  await appears('docs/moved/deep/er/b.md', 'two');
  project.remove('docs');
  await expect.poll(async () => (await catalog.getCatalogStatus()).status).toBe('stale');
  await appears('docs/sub/c.md', 'three');
  await appears('docs/sub/c.md', 'four');
  project.remove('docs');
  await appears('docs/sub/d.md', 'five');
  await appears('docs/sub/d.md', 'six');
});
