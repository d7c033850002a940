import { describe, expect, onTestFinished, test } from 'vitest';
import { asking } from '../../../test/support/asking.js';
import { scannedTables } from '../../../test/support/project.js';
import { App } from '../../app/app.js';
import { loadConfig } from '../../app/config/file.js';
import { type Caller, LOCAL_USER } from '../../model/caller.js';

const spare = Array.from({ length: 60 }, (_, at) => `spare_${at} TEXT`).join(', ');
const SHOP = `CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT, region TEXT, num INTEGER);
  CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INTEGER, ${spare}, xq TEXT);
  CREATE TABLE order_items (id INTEGER PRIMARY KEY, order_id INTEGER REFERENCES orders, quantity INTEGER);
  CREATE TABLE t_zr (k INTEGER PRIMARY KEY, v INTEGER);
  CREATE TABLE revenue (day TEXT, amount REAL);
  CREATE TABLE fct_booked_revenue (booked_on TEXT, net REAL, tax REAL)`;
const CRM = 'CREATE TABLE parties (r TEXT, n INTEGER, mood TEXT)';
const VERIFIED = 'verified: { by: human:ana }\n';
const page = (yaml: string, more = VERIFIED) => `---\npinax:\n${yaml}\n${more}---\n`;

async function shopWith(pages: Record<string, string>, rest = '') {
  const { catalog, project } = await scannedTables({ shop: SHOP, crm: CRM }, pages, rest);
  const context = (question: string, max_tokens = 2000) => catalog.getContext({ question, max_tokens });
  const joins = async (path: string) =>
    (await catalog.getLinks({ path })).links.map(({ relation, target, origin }) => `${relation} ${target} ${origin}`);
  return { catalog, project, context, joins };
}

test('a composite join across sources brings the other table, and shows in links and get', async () => {
  const { catalog, context, joins } = await shopWith({
    'a.md': page('  - join: customers.region = parties.r and parties.n = customers.num\n    cardinality: many-to-many'),
  });
  expect((await context('names of customers')).text).toContain(
    '\njoin shop.customers.region = crm.parties.r AND shop.customers.num = crm.parties.n (declared in docs/a.md, many-to-many)',
  );
  expect(await joins('shop/main/customers')).toEqual(['declared_join crm/main/parties page']);
  expect((await catalog.getBacklinks({ path: 'crm/main/parties', relations: ['declared_join'] })).links).toHaveLength(
    1,
  );
  expect((await catalog.getCollectionSchemaFromCatalog({ path: 'crm/main/parties' })).joins).toMatchObject([
    { stated_by: { page: 'docs/a.md' } },
  ]);
  expect((await catalog.traverse({ start: 'customers' })).edges).toMatchObject([{ relation: 'declared_join' }]);
  const { text } = await catalog.getContext({ question: 'names of customers', sources: ['shop'] });
  expect(text).not.toContain('parties');
});

describe('a rejection', () => {
  const REJECTION = '  - reject_join:\n    - customers.id = orders.customer_id\n    - t_zr.v = customers.num';
  const QUERIES = '  reports: { type: sql, path: docs, database: shop }\n';
  const script = { 'q.sql': 'SELECT 1 FROM t_zr JOIN customers ON v = num' };

  test('removes a guessed and an observed join once it is verified', async () => {
    const { catalog, project, context, joins } = await shopWith({ ...script, 'a.md': page(REJECTION, '') }, QUERIES);
    const { text } = await context('orders of customers and t_zr');
    expect(text).toContain('join orders.customer_id = customers.id (inferred, disputed in docs/a.md, unverified)');
    expect(text).toContain('(observed, disputed in docs/a.md, unverified)');
    expect([...(await joins('shop/main/t_zr')), ...(await joins('shop/main/customers'))]).toEqual([
      expect.stringMatching(/^inferred_join .* queries$/),
    ]);

    const app = await App.open(loadConfig(project.path('pinax.yaml')));
    onTestFinished(() => app.close());
    const neighbours = () => app.context(LOCAL_USER).reader().neighbours(['shop/main/customers'], {});
    expect(await neighbours()).toEqual([['shop/main/customers', 'shop/main/orders']]);

    project.write({ 'docs/a.md': page(REJECTION) });
    await catalog.scan();
    expect((await context('orders of customers and t_zr')).text).not.toMatch(/^join .*customers/m);
    expect(await neighbours()).toEqual([]);
    expect(await joins('shop/main/orders')).toEqual(['rejected_join shop/main/customers page']);
  });
});

test.each([
  [VERIFIED, false],
  ['', true],
])('a declared join displaces a guess on the same column only if it is verified: %s', async (verified, keepsGuess) => {
  const { context } = await shopWith({ 'a.md': page('  - join: orders.customer_id = customers.num', verified) });
  const { text } = await context('orders of customers');
  expect(text).toContain(`customers.num (declared in docs/a.md${verified ? '' : ', unverified'})`);
  expect(text.includes('customers.id (inferred)')).toBe(keepsGuess);
});

test('other names find a table, and a required filter keeps its column in a small context', async () => {
  const { catalog, context } = await shopWith({
    'a.md': page(
      `  - { table: t_zr, other_names: [warranty claims] }\n  - table: orders\n    required_filter: xq <> 'a  b'`,
    ),
  });
  expect((await catalog.search({ query: 'claims' })).results[0]?.path).toBe('shop/main/t_zr');
  expect((await context('warranty claims')).text).toContain('  also called warranty claims [docs/a.md]');
  expect((await context('orders', 80)).text).toMatch(
    /xq, … \d+ more columns\n {2}required filter \[docs\/a.md\]: xq <> 'a {2}b'/,
  );
});

test('a deprecated table gives way to its replacement, but not on an unverified word', async () => {
  const yaml = '  - { table: revenue, replaced_by: t_zr }';
  const verified = await (await shopWith({ 'a.md': page(yaml) })).context('revenue by day');
  expect(verified.paths[0]).toBe('shop/main/t_zr');
  expect(verified.text).toContain('  replaces the deprecated shop/main/revenue [docs/a.md]');
  const unverified = await (await shopWith({ 'a.md': page(yaml, '') })).context('revenue by day');
  expect(unverified.paths.slice(0, 2)).toEqual(['shop/main/revenue', 'shop/main/t_zr']);
  expect(unverified.text).toContain('  deprecated: use shop/main/t_zr [docs/a.md, unverified]');
});

test('a search puts the replacement first too, unless it lies outside the filter', async () => {
  const { catalog } = await shopWith({ 'a.md': page('  - { table: revenue, replaced_by: t_zr }') });
  const first = async (filter) =>
    (await catalog.search({ query: 'revenue', kinds: ['table'], ...filter })).results[0].path;
  expect([await first(), await first({ path_prefix: 'shop/main/rev' })]).toEqual([
    'shop/main/t_zr',
    'shop/main/revenue',
  ]);
});

test('a query on a deprecated table is not offered as an example', async () => {
  const script = { 'q.sql': 'SELECT day, sum(amount) FROM revenue GROUP BY day' };
  const source = '  reports: { type: sql, path: docs, database: shop }\n';
  const textWith = async (pages: Record<string, string>) => {
    const { catalog } = await shopWith({ ...script, ...pages }, source);
    return (await catalog.getContext({ question: 'amount of revenue by day' })).text;
  };
  expect(await textWith({})).toContain('# A similar query');
  expect(await textWith({ 'a.md': page('  - { table: revenue, deprecated: true }') })).not.toContain(
    '# A similar query',
  );
});

test('a preferred table wins over its look-alikes, and over no other table', async () => {
  const yaml = '  - { table: fct_booked_revenue, preferred: true }\n  - { table: orders, preferred: true }';
  const { context } = await shopWith({ 'a.md': page(yaml) });
  expect((await context('revenue')).paths[0]).toBe('shop/main/fct_booked_revenue');
  expect((await context('order items')).paths[0]).toBe('shop/main/order_items');
  expect((await (await shopWith({ 'a.md': page(yaml, '') })).context('revenue')).paths[0]).toBe('shop/main/revenue');
});

const EVERYTHING = page(`  - join: customers.num = parties.n
  - reject_join: orders.customer_id = customers.id
  - { table: customers, other_names: patrons, required_filter: num > 0, replaced_by: parties }`);

test('a statement reaches only those who may see its page, and names no table that they may not see', async () => {
  const { project } = await shopWith({ 'a.md': EVERYTHING });
  const app = await App.open(loadConfig(project.path('pinax.yaml')));
  onTestFinished(() => app.close());
  const seenBy = async (caller: Caller) =>
    JSON.stringify([
      await app.run('get_context', { question: 'orders of customers' }, caller),
      await app.run('get_links', { path: 'shop/main/customers' }, caller),
      await app.run('get_document', { path: 'shop/main/customers' }, caller),
    ]);

  const expectNothingFor = async (limit: Partial<Caller>) => {
    const seen = await seenBy({ ...LOCAL_USER, ...limit });
    expect(seen).not.toMatch(/a\.md|patrons|parties|deprecated|num > 0/);
    expect(seen).toContain('customers.id (inferred)');
  };
  await expectNothingFor({ sources: ['shop', 'crm'] });
  const withoutCrm = await seenBy({ ...LOCAL_USER, sources: ['shop', 'docs'] });
  expect(withoutCrm).toContain('deprecated [docs/a.md]');
  expect(withoutCrm).not.toContain('parties');

  project.write({ 'docs/a.md': '', 'pinax-notes/a.md': EVERYTHING });
  await app.run('scan', {}, LOCAL_USER);
  expect(await seenBy(LOCAL_USER)).toContain('declared in notes/a.md');
  await expectNothingFor({ hiddenDocuments: ['notes/a.md'] });
});

test('a bundle has the statements as text, and does not repeat them when it is read again', async () => {
  const { catalog, project } = await shopWith({ 'a.md': EVERYTHING });
  const { files = [] } = await catalog.export({ format: 'okf' });
  const content = (name: string) => files.find(({ path }) => path.endsWith(name))?.content;
  expect(content('customers.md')).toMatch(/declared in docs\/a\.md.*# Curation.*num > 0/s);
  expect(content('/orders.md')).not.toContain('inferred');

  const curation = async () => (await catalog.getCollectionSchemaFromCatalog({ path: 'shop/main/customers' })).curation;
  const before = await curation();
  project.write(Object.fromEntries(files.map(({ path, content }) => [`docs/bundle/${path}`, content])));
  await catalog.scan();
  expect(await curation()).toEqual(before);
});

test("ask's prompt has notes and curation as comments", async () => {
  const front = 'type: Note\nabout: pinax://db/main/singers#city\n';
  const pages = { 'docs/a.md': `${page('  required_filter: name IS NOT NULL', front)}It is where they were born.` };
  const { catalog, endpoint } = await asking(['```sql\nSELECT name FROM singers\n```', 'Ann and Bo.'], { pages });
  await catalog.ask({ question: 'List the singers' });
  const prompts = JSON.stringify(endpoint.requests);
  expect(prompts).toContain('\\n  -- required filter [docs/a.md, unverified]: name IS NOT NULL');
  expect(prompts).toContain('\\n  -- note docs/a.md [unverified] on city:\\n  -- > It is where they were born.');
});
