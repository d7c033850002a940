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

test.each([
  ['What is our NRR?', '## Net revenue retention (NRR)\n\nFrom `hdr.subtot`.'],
  ['What was MRR in May?', '## MRR / Monthly recurring revenue\n\nFrom `hdr.subtot`.'],
  ['churn', '## Churn rate\n\nFrom `hdr.subtot`.'],
  ['GMV last week', '| Term | Meaning |\n| --- | --- |\n| FTE | Rows of `staff` |\n| GMV | From `hdr.subtot` |'],
  ['What is the take rate?', '- **FTE**: rows of `staff`.\n- **Take rate**: from `hdr.subtot`.'],
  ['How do we work out commission?', '## Payouts\n\nWe work out commission from `hdr.subtot`.'],
])('"%s" gets the table of its definition, and not that of another', async (question, text) => {
  const { catalog } = await scannedTables(
    { db },
    { 'handbook.md': `# Handbook\n\n${text}\n\n## Offices\n\nSee \`regions\`.` },
  );
  expect((await catalog.getContext({ question })).paths).toEqual(['docs/handbook.md', 'db/main/hdr']);
});
