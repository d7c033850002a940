import { expect, test } from 'vitest';
import { scannedTables } from '../../../test/support/project.js';

const filler = Array.from({ length: 60 }, (_, at) => `filler${at} TEXT`);
const db = `
  CREATE TABLE hdr (id INTEGER PRIMARY KEY, ${filler}, subtot REAL);
  CREATE TABLE regions (id INTEGER PRIMARY KEY, name TEXT);
  CREATE TABLE staff (id INTEGER PRIMARY KEY, left_on TEXT);`;
const GLOSSARY = `# Glossary

## Average order value

Revenue divided by the number of orders. It is defined like revenue, and revenue is defined without tax.

## Revenue

The sum of \`hdr.subtot\`.

## Headcount

The rows of \`staff\` without \`left_on\`.
`;

test('a section that defines a term comes with the tables and columns that it names', async () => {
  const { catalog } = await scannedTables({ db }, { 'glossary.md': GLOSSARY });
  const { text, paths } = await catalog.getContext({ question: 'revenue by region', max_tokens: 300 });
  expect(paths.toSorted()).toEqual(['db/main/hdr', 'db/main/regions', 'docs/glossary.md']);
  expect(text).toContain('§ Revenue\n  The sum of `hdr.subtot`.');
  expect(text).toContain('subtot REAL');
});

test('the section whose heading is the term comes before one that uses the term more often', async () => {
  const { catalog } = await scannedTables({ db }, { 'glossary.md': GLOSSARY });
  const question = 'How is revenue defined?';
  expect((await catalog.getContext({ question })).text.match(/§ (.*)/)[1]).toBe('Revenue');
  expect((await catalog.search({ query: question })).results[0].section).toBe('Revenue');
});
