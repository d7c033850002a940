import { expect, test } from 'vitest';
import { scannedTables } from '../../../test/support/project.js';

const SHOP = `CREATE TABLE orders (id INTEGER, total INTEGER, address TEXT); CREATE TABLE order_items (quantity INTEGER);
  CREATE TABLE address (city TEXT); CREATE TABLE status (name TEXT); CREATE TABLE "Gift Cards" (code TEXT)`;
const OTHER_NAMES = 'Not `alpha`, `beta` or `gamma`.';

/** Each page, and what it links to. */
const PAGES = [
  ['Revenue comes from `orders`.', 'orders'],
  ['Add up `total` in `orders`, unless it is `void` or `test`.', 'orders'],
  [`See \`order_items\`. ${OTHER_NAMES}`, 'order_items'],
  [`The **\`ORDERS\`** table, with its \`status\`. ${OTHER_NAMES}`, 'orders status'],
  [`See \`main.orders\` and \`shop.main."Gift Cards"\`. ${OTHER_NAMES}`, 'Gift Cards orders'],
  [`\`orders.total\` by \`status\`. ${OTHER_NAMES}`, 'orders#total status'],
  ['`sum(orders.total) / sum(order_items.quantity)`', 'order_items#quantity orders#total'],
  ['`orders` has an `address`.', 'orders'],
  ['`orders` has no key to the table `address`.', 'address orders'],
  [`The option \`status\`. ${OTHER_NAMES}`, ''],
  [`Call \`print(status.name)\`. ${OTHER_NAMES}`, ''],
  ['---\nresource: https://example.com/parcels\n---\n# Schema\n\n| Column | Type |\n|-|-|\n| `status` | TEXT |', ''],
  ['It returns `STATUS`.', ''],
  ['Run `git status`, and open `orders.csv`.', ''],
  ['Check `status`.\n\n```c\nint status = run();\n```', ''],
  [
    '---\nresource: bigquery://project/dataset/orders\n---\nThe `orders` table.\n\n# Schema\n\n| Column | Type |\n|-|-|\n| `placed` | DATE |\n| `paid` | DATE |',
    '',
  ],
];

test('inline code is a link only on a page that is about the database', async () => {
  const files = Object.fromEntries(PAGES.map(([page], at) => [`${at}.md`, page]));
  const { catalog } = await scannedTables({ shop: SHOP }, files);
  for (const [at, [page, expected]] of PAGES.entries()) {
    const { links } = await catalog.getLinks({ path: `docs/${at}.md` });
    const targets = links
      .filter(({ relation }) => relation === 'mentions')
      .map(({ target, anchor }) => [target.replace('shop/main/', ''), anchor].filter(Boolean).join('#'));
    expect.soft([page, targets.sort().join(' ')]).toEqual([page, expected]);
  }
  expect((await catalog.validate({ checks: ['drift'] })).issues).toEqual([]);
});

test('a table that inline code names has the page in its impact, and is drift while it is gone', async () => {
  const { catalog, project } = await scannedTables(
    { shop: SHOP },
    { 'ours.md': 'Join `orders`\nto `status`, unless `void` or `test`.', 'theirs.md': `\`orders\`. ${OTHER_NAMES}` },
  );
  const driftAfter = async (sql) => {
    project.sql('shop.sqlite', sql);
    await catalog.scan();
    const { issues } = await catalog.validate({ checks: ['drift'] });
    return issues.map(({ path, line, message }) => `${path}:${line} ${message.split(' on ')[0]}`);
  };
  expect((await catalog.getImpact({ path: 'shop/main/orders' })).affects).toMatchObject([
    { path: 'docs/ours.md', lines: [1] },
  ]);
  expect(await driftAfter('ALTER TABLE orders DROP total')).toEqual([]);
  expect(await driftAfter('DROP TABLE orders')).toEqual(['docs/ours.md:1 shop/main/orders was removed']);
  expect(await driftAfter('DROP TABLE status')).toHaveLength(2);
  expect(await driftAfter('CREATE TABLE orders (id); CREATE TABLE status (id)')).toEqual([]);
});
