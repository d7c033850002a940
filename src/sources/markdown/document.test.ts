import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseDocument } from './document.js';

const parse = (text) => parseDocument('docs/guide/My page.md', 'okf', text);

test('reads front matter, headings with their positions, and plain text', () => {
  const entry = parse(
    '---\ntype: Guide\ndescription: How to\nowner: { team: ops }\n---\nIntro **bo**ld\n\n# One 😀\n\n<p>a&amp;b</p>\n\n## Two {#second}\n\n`code` [text](url)\n',
  );
  expect(entry).toMatchObject({
    title: 'One 😀',
    type: 'Guide',
    description: 'How to',
    metadata: { owner: { team: 'ops' } },
    parseStatus: 'ok',
  });
  expect(
    entry.document.headings.map(({ level, anchor, line, offset }) => [
      level,
      anchor,
      line,
      entry.body.slice(offset, offset + 5),
    ]),
  ).toEqual([
    [1, 'one-', 8, '# One'],
    [2, 'second', 12, '## Tw'],
  ]);
  expect(entry.passages.map(({ heading, text }) => ({ heading, text: text.replace(/\s+/g, ' ') }))).toEqual([
    { text: 'Intro bold' },
    { heading: 'One 😀', text: 'a&b' },
    { heading: 'Two', text: 'code text' },
  ]);
});

test.each([
  ['---\ntitle: 2024-05-01\n---', '2024-05-01'],
  ['---\ntitle: 1984\n---', '1984'],
  ['---\ntitle: 1.10\n---', '1.10'],
  ['---\ntitle: True\n---', 'True'],
  ['---\ntitle:\nweight: 1\n---\n# Heading', 'Heading'],
  ['\n---  \ntitle: Spaced\n--- \n', 'Spaced'],
  ['---\n# a comment\nx: 1\n---\n```\n# code\n```\n> # quoted\n\nReal\n====', 'Real'],
  ['---\n---\n## Only level two', 'My page'],
  ['---\n# Between rules\n---\nrest', 'Between rules'],
  ['---\n\n# Slide\n\nNote: x\n\n---\n', 'Slide'],
  ['+++\n# a comment\ntitle = 1984\ndate = 2024-05-01\n+++\n', '1984'],
])('the title of %j is %s', (text, title) => {
  expect(parse(text)).toMatchObject({ title, parseStatus: 'ok' });
});

test.each([
  ['a, b', ['a', 'b']],
  ['a', ['a']],
  ['[a, 2.0, "#c", a]', ['a', '2.0', 'c']],
  ['', []],
])('tags: %s', (written, tags) => {
  expect(parse(`---\ntags: ${written}\n---`).tags).toEqual(tags);
});

test('values keep their types, and a number that JSON would round stays text', () => {
  expect(
    parse('---\na: 1.5\nb: true\nc: 2024-05-01\nd: [9223372036854775807, .inf]\ne: !!int 3\n---').metadata,
  ).toEqual({
    a: 1.5,
    b: true,
    c: '2024-05-01',
    d: ['9223372036854775807', '.inf'],
    e: 3,
  });
});

test('prose between two rules is no front matter', () => {
  expect(parse('---\nJust words\n\n---\nMore')).toMatchObject({
    parseStatus: 'ok',
    passages: [{ text: 'Just words More' }],
  });
});

describe('a fault in the front matter keeps the body, and names its line', () => {
  const aliases = Array.from({ length: 30 }, (_, at) => `k${at + 1}: &k${at + 1} [*k${at}, *k${at}]`).join('\n');
  test.each([
    ['broken YAML', 'a: 1\nb: c: d\n---', 3, 'not valid YAML'],
    ['a repeated key', 'a: 1\na: 2\n---', 3, 'duplicated'],
    ['no closing line', 'a: 1\n', 1, 'no closing'],
    ['no space after a colon', 'title:Hello\n---', 1, 'key: value'],
    ['too large', `a: ${'x'.repeat(300_000)}\n---`, 1, '256 KiB'],
    ['aliases that multiply', `k0: &k0 x\n${aliases}\n---`, 1, 'aliases'],
    ['an alias inside itself', 'a: &a [*a]\n---', 1, 'nested deeper'],
    ['a deadline that is no date', 'a: 1\nstale_after: soon\n---', 3, 'stale_after'],
    ['typed links of another version', 'typed_links: { version: 2, links: [] }\n---', 2, 'typed_links'],
  ])('%s', (_, yaml, line, cause) => {
    const entry = parse(`---\n${yaml}\nThe body`);
    expect(entry).toMatchObject({
      parseStatus: 'partial',
      parseErrors: [{ line, message: expect.stringContaining(cause) }],
    });
    expect(entry.passages.at(-1).text).toContain('The body');
  });
});

test.each(['>'.repeat(200_000), `${'- '.repeat(100_000)}x`, `${'*'.repeat(5000)}x${'*'.repeat(5000)}`])(
  'refuses nesting past the limit (%#)',
  (text) => {
    expect(parse(text)).toMatchObject({
      parseStatus: 'failed',
      parseErrors: [{ message: expect.stringContaining('500 levels') }],
    });
  },
);

test.each([
  ['', 'unverified'],
  ['verified: { by: process:nightly }', 'machine-confirmed'],
  ['verified: [{ by: tool/1 }, { by: "human:reviewer" }]', 'human-reviewed'],
])('%j is %s', (yaml, trust) => {
  expect(parse(`---\n${yaml}\n---`)).toMatchObject({ trust, status: 'stable' });
});

test('any text gives the same entry with either line ending', () => {
  const pieces = [
    '---\n',
    '\n',
    '# ',
    'a: ',
    '[',
    ']',
    '[[',
    ']]',
    '(',
    ')',
    '`',
    '```',
    '<a href="',
    '">',
    '%',
    '#',
    '|',
    '\\',
    '- ',
    '&a ',
    '*a',
    '😀',
    'é',
    'x',
    '../',
    '!',
  ];
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 40, size: 'max' }), (parts) => {
      const text = parts.join('');
      expect(parse(text.replaceAll('\n', '\r\n'))).toEqual(parse(text));
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test('knows anchors in braces and in HTML headings, and keeps a pasted image short', () => {
  const entry = parse(`## One { #first }\n\n<h2>Second one</h2>\n\n![x](data:image/png;base64,${'A'.repeat(500_000)})`);
  expect(entry.anchors).toEqual(['first', 'one', 'second-one']);
  expect(JSON.stringify(entry.references).length).toBeLessThan(5000);
});
