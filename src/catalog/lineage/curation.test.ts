import { expect, test } from 'vitest';
import { scannedTables } from '../../../test/support/project.js';

const SHOP = `CREATE TABLE customers (id INTEGER PRIMARY KEY, code TEXT);
  CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customers, "buyer code" TEXT, deleted_at TEXT);
  CREATE TABLE old_orders (id INTEGER PRIMARY KEY)`;
const CRM = 'CREATE TABLE customers (id INTEGER PRIMARY KEY)';
const VERIFIED = 'verified: { by: human:ana }\n';
const page = (yaml: string, more = '') => `---\npinax:\n${yaml}\n${more}---\n# Tables\n`;

async function findings(catalog) {
  const { issues } = await catalog.validate({ checks: ['parse_failure', 'drift', 'curation_conflict'] });
  return issues.map(({ path, line, message }) => `${path}:${line} ${message.replace(/ on \d.*?\)/, '')}`);
}

test('tables and columns may be written as in SQL, as paths or as addresses', async () => {
  const conditions = [
    'shop.customers.CODE = orders."buyer code"',
    'shop/main/customers.code=main.orders.`buyer code`',
    'pinax://shop/main/customers#code = pinax://shop/main/orders#buyer%20code',
  ];
  const pages = Object.fromEntries(
    conditions.map((join, at) => [`${at}.md`, page(`  join: ${join}\n  cardinality: 1:N`)]),
  );
  const { catalog } = await scannedTables(
    { shop: SHOP, crm: CRM },
    {
      ...pages,
      'own.md': page(
        '  other_names: sales, purchases\n  required_filter: WHERE orders.deleted_at IS NULL -- live',
        'resource: pinax://shop/main/orders\n',
      ),
      'toml.md': '+++\n[[pinax]]\ntable = "orders"\npreferred = true\n+++\n',
    },
  );
  expect(await findings(catalog)).toEqual([]);
  expect((await catalog.getCollectionSchemaFromCatalog({ path: 'shop/main/orders' })).curation).toMatchObject({
    preferred: { page: 'docs/toml.md', line: 4, verified: false },
    other_names: [{ name: 'sales' }, { name: 'purchases' }],
    required_filters: [{ condition: 'orders.deleted_at IS NULL', columns: ['deleted_at'] }],
    joins: [
      { source: 'shop/main/orders', columns: ['buyer code'], target_columns: ['code'], cardinality: 'many-to-one' },
    ],
  });
});

test('each mistake is a finding with its line, and the rest of the page counts', async () => {
  const mistakes = [
    ['  - table: orders'],
    ['    prefered: true', 'Did you mean "preferred"?'],
    ['    deprecated: old_orders', 'Name the other table with `replaced_by`'],
    ['    required_filter:'],
    ['      - deleted_at IS NULL'],
    ['      - removed_at IS NULL', 'There is no column removed_at'],
    ['      - only the live ones, please!', 'must be a condition in SQL'],
    ['  - { table: customers, preferred: true }', 'Several tables are called customers'],
    ['  - { table: invoices, preferred: true }', 'has no table invoices'],
    ['  - preferred: true', 'Say which table'],
    ['  - join: orders.id', 'must be one condition'],
    ['  - join: orders.id = old_orders.id AND orders.id = crm.customers.id', 'between two tables'],
    ['  - join: orders.id = old_orders.id'],
    ['    cardinality: some', 'must be one of'],
    ['  - reject_join: orders.customer_id = shop.customers.id', 'foreign key'],
    ['verified: true', 'must say by whom'],
  ];
  const { catalog } = await scannedTables(
    { shop: SHOP, crm: CRM },
    { 'a.md': page(mistakes.map(([line]) => line).join('\n')) },
  );
  expect(await findings(catalog)).toEqual(
    mistakes.flatMap(([, message], at) => (message ? expect.stringMatching(`^docs/a.md:${at + 3} .*${message}`) : [])),
  );
  const { curation } = await catalog.getCollectionSchemaFromCatalog({ path: 'shop/main/orders' });
  expect(curation?.required_filters[0]?.condition).toBe('deleted_at IS NULL');
});

test('a migration drifts the statements: a join goes, while a filter and a deprecation stay', async () => {
  const { catalog, project } = await scannedTables(
    { shop: SHOP },
    {
      'a.md': page(`  - join: orders."buyer code" = customers.code
  - table: orders
    required_filter: deleted_at IS NULL
    replaced_by: old_orders`),
    },
  );
  expect((await catalog.getImpact({ path: 'shop/main/orders', column: 'deleted_at' })).affects).toMatchObject([
    { path: 'docs/a.md' },
  ]);
  project.sql(
    'shop.sqlite',
    'ALTER TABLE customers DROP code; ALTER TABLE orders RENAME deleted_at TO gone_at; DROP TABLE old_orders',
  );
  await catalog.scan();
  expect(await findings(catalog)).toEqual([
    'docs/a.md:3 The column code of shop/main/customers was removed.',
    'docs/a.md:5 The column deleted_at of shop/main/orders was removed. It may be gone_at now.',
    'docs/a.md:6 shop/main/old_orders was removed.',
  ]);
  const { curation } = await catalog.getCollectionSchemaFromCatalog({ path: 'shop/main/orders' });
  expect(curation).toMatchObject({
    joins: [],
    required_filters: [{ drifted: true }],
    deprecated: { page: 'docs/a.md' },
  });
});

test('where pages disagree, the verified one wins, and else the cautious one', async () => {
  const { catalog } = await scannedTables(
    { shop: SHOP },
    {
      'a.md': page('  - { table: orders, preferred: true }\n  - join: orders.id = old_orders.id', VERIFIED),
      'b.md': page('  - { table: orders, deprecated: true }'),
      'c.md': page('  - reject_join: old_orders.id = orders.id', VERIFIED),
    },
  );
  expect(await findings(catalog)).toEqual([
    'docs/a.md:4 It disagrees with docs/c.md:3 on whether a join is right, and is not followed.',
    'docs/b.md:3 It disagrees with docs/a.md:3 on whether the table is preferred or deprecated, and is not followed.',
  ]);
  const { curation } = await catalog.getCollectionSchemaFromCatalog({ path: 'shop/main/orders' });
  expect(curation).toMatchObject({ preferred: { verified: true }, joins: [], rejected_joins: [{ page: 'docs/c.md' }] });
  expect(curation?.deprecated).toBeUndefined();
});
