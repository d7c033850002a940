import { execFileSync } from 'node:child_process';
import { symlinkSync, truncateSync } from 'node:fs';
import { expect, test } from 'vitest';
import { found, Project, scannedDocs } from '../../../test/support/project.js';

const pathsIn = async (catalog) => (await catalog.export()).entries.map(({ path }) => path.slice('docs/'.length));

test('a file is the same however it was saved', async () => {
  const text = '---\ntitle: Café\n---\n# A\n\ntext\n';
  const { catalog } = await scannedDocs({
    'a.md': text,
    'b.MD': `\ufeff${text}`,
    'c.markdown': text.replaceAll('\n', '\r\n'),
    'd.mdx': text,
  });
  const [plain, ...others] = (await catalog.export()).entries.map(({ path: _, ...entry }) => entry);
  expect(plain.title).toBe('Café');
  expect(others).toEqual([plain, plain, plain]);
});

test('skips only what is ignored, excluded, hidden or installed', async () => {
  const names = [
    'build/a.md',
    'dist/a.md',
    'vendor/a.md',
    '.hidden/a.md',
    'node_modules/a.md',
    'out/a.md',
    'drafts/deep/a.md',
    'x.tmp.md',
    'sub/keep.tmp.md',
    'sub/local.md',
    'local.md',
  ];
  const { catalog } = await scannedDocs(
    {
      ...Object.fromEntries(names.map((name) => [name, 'text'])),
      '.gitignore': '\ufeffout/\r\n*.tmp.md\r\n',
      'sub/.gitignore': '!keep.tmp.md\n/local.md',
    },
    'exclude: drafts',
  );
  expect(await pathsIn(catalog)).toEqual(['build/a.md', 'dist/a.md', 'local.md', 'sub/keep.tmp.md', 'vendor/a.md']);
});

test("follows the repository's .gitignore, unless that ignores the source itself", async () => {
  const { project, catalog } = await scannedDocs({ 'a.md': '', 'generated/b.md': '' });
  project.write({ '.git/HEAD': '', '.gitignore': '/docs/generated' });
  await catalog.scan();
  expect(await pathsIn(catalog)).toEqual(['a.md']);
  project.write({ '.gitignore': 'docs/' });
  await catalog.scan();
  expect(await pathsIn(catalog)).toEqual(['a.md', 'generated/b.md']);
});

test('reports by name what is not UTF-8 or too large, and indexes none of it', async () => {
  const { project, catalog } = await scannedDocs({
    'latin.md': Buffer.from('caf\xe9 secret', 'latin1'),
    'wide.md': Buffer.from('secret', 'utf16le'),
    'huge.md': 'secret',
  });
  truncateSync(project.path('docs/huge.md'), 11 * 2 ** 20);
  expect((await catalog.scan()).problems).toEqual([
    { path: 'docs/huge.md', message: expect.stringContaining('10 MiB') },
    { path: 'docs/latin.md', message: expect.stringContaining('not UTF-8') },
    { path: 'docs/wide.md', message: expect.stringContaining('not UTF-8') },
  ]);
  expect(await found(catalog, 'secret')).toEqual([]);
});

test('no link leads a scan out of its folder, in circles or into a pipe', async () => {
  const { project, catalog } = await scannedDocs({ 'real.md': 'text' });
  project.write({ 'private/secret.md': 'secret' });
  const links = {
    'out.md': '../private/secret.md',
    folder: '../private',
    loop: '.',
    'in.md': 'real.md',
    'dangling.md': 'nothing',
  };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, project.path(`docs/${name}`));
  execFileSync('mkfifo', [project.path('docs/pipe.md')]);
  expect((await catalog.scan()).failed_sources).toEqual([]);
  expect(await pathsIn(catalog)).toEqual(['in.md', 'real.md']);
});

test('a source may itself be a link, or lie in a hidden folder', async () => {
  const project = new Project({
    '.notes/a.md': 'text',
    'pinax.yaml': 'sources: { docs: { type: markdown, path: link } }',
  });
  symlinkSync('.notes', project.path('link'));
  expect(await (await project.open()).scan()).toMatchObject({ added: 1, problems: [] });
});
