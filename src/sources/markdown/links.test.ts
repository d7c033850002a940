import { expect, test } from 'vitest';
import { scannedDocs } from '../../../test/support/project.js';

const TARGETS = {
  'note.md':
    '---\naliases: [Other name]\n---\n# A heading!\n\nText ^block\n\n## Über uns\n\n## Twice\n\n## Twice\n\n<a id="Spot"></a>',
  'a/same.md': '',
  'z/far/same.md': '',
  'folder/index.md': '',
  'bare/page.md': '',
  'with space.md': '',
  'v1.2.notes.md': '',
  'C# 100%.md': '',
  '🎉.md': '',
  'cafe\u0301.md': '',
  'img/pic.png': '',
  '.github/guide.md': '',
};

/** What is written in `a/from.md`, where it leads, and its state unless that is `entry`. */
const LINKS = [
  ['[x](../note.md)', 'note.md'],
  ['[x](/note.md?plain=1)', 'note.md'],
  ['[x](../note)', 'note.md'],
  ['[x][label]', 'note.md'],
  ['<a href="../note.md">x</a>', 'note.md'],
  ['[x](../note.md#a-heading)', 'note.md'],
  ['[x](../note.md#%C3%BCber-uns)', 'note.md'],
  ['[x](../note.md#über-uns)', 'note.md'],
  ['[x](../note.md#twice-1)', 'note.md'],
  ['[x](../note.md#Spot)', 'note.md'],
  ['[x](../note.md#twice-2)', 'note.md', 'missing_anchor'],
  ['[x](#own)', 'a/from.md'],
  ['[x](../with%20space.md)', 'with space.md'],
  ['[x](<../with space.md>)', 'with space.md'],
  ['[x](../C%23%20100%25.md)', 'C# 100%.md'],
  ['[x](<../C# 100%.md>)', 'C# 100%.md'],
  ['[x](../🎉.md)', '🎉.md'],
  ['[x](../caf\u00e9.md)', 'caf\u00e9.md'],
  ['[x](../folder/)', 'folder/index.md'],
  ['[x](../folder)', 'folder/index.md'],
  ['[x](../bare/)', 'bare/', 'file'],
  ['[x](../folder.md)', 'folder.md', 'missing'],
  ['![x](../img/pic.png)', 'img/pic.png', 'file'],
  ['![x](../img/none.png)', 'img/none.png', 'missing'],
  ['[x](../.github/guide.md)', '.github/guide.md', 'unchecked'],
  ['[x](note.md)', 'a/note.md', 'missing'],
  ['[[NOTE]]', 'note.md'],
  ['[[other name|x]]', 'note.md'],
  ['[[note#A heading!]]', 'note.md'],
  ['[[note#^block]]', 'note.md'],
  ['[[note#^none]]', 'note.md', 'missing_anchor'],
  ['[[#Own]]', 'a/from.md'],
  ['![[note]]', 'note.md'],
  ['![[pic.png|200]]', 'img/pic.png', 'file'],
  ['[[same]]', 'a/same.md'],
  ['[[far/same]]', 'z/far/same.md'],
  ['[[v1.2.notes]]', 'v1.2.notes.md'],
  ['[[C# 100%]]', 'C# 100%.md'],
  ['| h |\n|---|\n| [[note\\|x]] |', 'note.md'],
];

test('every way of writing a link leads where its writer meant', async () => {
  const from = `# Own\n\n${LINKS.map(([written]) => written).join('\n\n')}\n\n[label]: ../note.md\n\n\`[[code]]\`\n\n    [x](code.md)`;
  const { catalog } = await scannedDocs({ ...TARGETS, 'a/from.md': from });
  const { links } = await catalog.export();
  expect(links.map(({ target, state }, at) => [LINKS[at]?.[0], target, state])).toEqual(
    LINKS.map(([written, target, state = 'entry']) => [written, `docs/${target}`, state]),
  );
});

test('records URLs and ways out of the source without judging them', async () => {
  const { catalog } = await scannedDocs({
    'a.md': '[x](https://example.com/a#b) <mailto:a@example.com> [x](../../etc/passwd) [x](%2e%2e/pinax.yaml)',
  });
  expect((await catalog.getLinks({ path: 'a.md' })).links.map(({ target, state }) => `${state} ${target}`)).toEqual([
    'external https://example.com/a#b',
    'external mailto:a@example.com',
    'external ../../etc/passwd',
    'external %2e%2e/pinax.yaml',
  ]);
});

test('reads links in front matter, with their lines', async () => {
  const page = `---
type: Metric
resource: https://example.com/table
executor: { resource: skills/run.md }
sources:
  - resource: all queries of last year
  - resource: sibling.md
typed_links:
  version: 1
  links: [{ target: /skills/run.md, relation: depends_on }]
related: ["[[sibling]]"]
---`;
  const { catalog } = await scannedDocs({ 'm/page.md': page, 'm/sibling.md': '', 'skills/run.md': '' }, 'format: okf');
  expect(
    (await catalog.getLinks({ path: 'page.md' })).links.map(
      ({ line, relation, target }) => `${line} ${relation} ${target}`,
    ),
  ).toEqual([
    '3 resource https://example.com/table',
    '4 executor docs/skills/run.md',
    '7 source docs/m/sibling.md',
    '10 depends_on docs/skills/run.md',
    '11 links_to docs/m/sibling.md',
  ]);
});

test('a link mends and breaks with its target, though its own file never changes', async () => {
  const { project, catalog, scan } = await scannedDocs({ 'a.md': '[x](b.md#part) ![x](pic.png) [[Nickname]]' });
  const brokenAfter = async (files) => {
    project.write(files);
    return (await catalog.scan()).broken_links;
  };
  expect(scan.broken_links).toBe(3);
  expect(await brokenAfter({ 'docs/pic.png': '' })).toBe(2);
  expect(await brokenAfter({ 'docs/b.md': '# Part' })).toBe(1);
  expect(await brokenAfter({ 'docs/b.md': '---\naliases: Nickname\n---\n# Part' })).toBe(0);
  expect(await brokenAfter({ 'docs/b.md': '# Renamed' })).toBe(2);
  project.remove('docs/pic.png');
  expect(await brokenAfter({})).toBe(3);
  expect((await catalog.validate({ checks: ['broken_link'] })).issues.at(-1).message).toBe(
    '"Nickname" leads nowhere. It used to lead to docs/b.md.',
  );
});

test('a vault is read as Obsidian writes it', async () => {
  const home =
    '---\nup: [[Plan]]\n---\n[x](Plan.md) [[Plan#Q1 Goals a b]] #idea #1 %% [[gone]] #no %% $a[i](x)$\n\n$$\n[[1,2]]\n$$';
  const { catalog } = await scannedDocs({ 'Home.md': home, 'deep/Plan.md': '## Q1: Goals & a/b' }, 'format: obsidian');
  const { entries, links } = await catalog.export();
  expect(links.map(({ target, state }) => `${state} ${target}`)).toEqual(Array(3).fill('entry docs/deep/Plan.md'));
  expect(entries[0].tags).toEqual(['idea']);
});
