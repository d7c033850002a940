import { expect, test } from 'vitest';
import { queryable } from '../../../test/support/databases.js';
import { found, scannedTables } from '../../../test/support/project.js';

const QUESTION = 'Which product categories do customers in each country order most?';
const shop = (prefix = '') => `
  CREATE TABLE ${prefix}customers (id int PRIMARY KEY, name text, country text);
  CREATE TABLE ${prefix}products (id int PRIMARY KEY, title text, category text);
  CREATE TABLE ${prefix}orders (id int PRIMARY KEY, customer_id int REFERENCES ${prefix}customers (id));
  CREATE TABLE ${prefix}order_lines (order_id int REFERENCES ${prefix}orders (id), product_id int REFERENCES ${prefix}products (id));`;

async function withTenants(rest = '') {
  const tenants = [...Array.from({ length: 11 }, (_, at) => `tenant_${at + 1}`), 'tenant_acme'];
  const script = tenants.map((name) => `CREATE SCHEMA ${name}; ${shop(`${name}.`)}`).join('') + rest;
  const { catalog } = await queryable('duckdb', script);
  const schemasFor = async (question) => {
    const { paths } = await catalog.getContext({ question });
    return [...new Set(paths.map((path) => path.split('/')[1]))].sort();
  };
  return { catalog, schemasFor };
}

test('schemas with the same tables show once, with their count', async () => {
  const { catalog } = await withTenants();
  const { text, paths } = await catalog.getContext({ question: QUESTION });
  expect(paths.sort()).toEqual(['customers', 'order_lines', 'orders', 'products'].map((name) => `db/tenant_1/${name}`));
  expect(text).toContain('from one of 12 schemas with the same tables: db/tenant_1, db/tenant_2, db/tenant_3,');
  expect(text.match(/^join /gm)).toHaveLength(3);
  expect((await catalog.search({ query: 'country' })).results).toMatchObject([
    { path: 'db/tenant_1/customers', same_schemas: { count: 12 } },
  ]);
  expect(
    (await catalog.getEnrichedDatabaseContext()).enriched_prompt.match(/^tenant_1\.\w+.* \[in 12 schemas\]$/gm),
  ).toHaveLength(4);
});

test('a tenant that the question names wins, and a bare number names none', async () => {
  const { schemasFor } = await withTenants();
  expect(await schemasFor('orders of tenant 7')).toEqual(['tenant_7']);
  expect(await schemasFor('orders in tenant_10 and at Acme')).toEqual(['tenant_10', 'tenant_acme']);
  expect(await schemasFor('the top 7 customers')).toEqual(['tenant_1']);
});

test('a table or column that only one tenant has is found', async () => {
  const { catalog, schemasFor } = await withTenants(
    'CREATE TABLE tenant_3.vouchers (code text); ALTER TABLE tenant_5.order_lines ADD COLUMN engraving text;',
  );
  expect(await found(catalog, 'vouchers')).toEqual(['db/tenant_3/vouchers']);
  expect(await schemasFor('orders with an engraving')).toEqual(['tenant_5']);
});

test('databases fold too, with a backup last, but not those that only share names', async () => {
  const other = ['customers', 'products', 'orders', 'order_lines'].map((name) => `CREATE TABLE ${name} (country);`);
  const { catalog } = await scannedTables({ backup: shop(), live: shop(), other: other.join('') });
  const { text, paths } = await catalog.getContext({ question: 'customers by country' });
  expect(paths.filter((path) => path.endsWith('/customers')).sort()).toEqual([
    'live/main/customers',
    'other/main/customers',
  ]);
  expect(text).toContain(
    '# Tables in live (sqlite dialect), from one of 2 schemas with the same tables: live/main, backup/main',
  );
  expect(await found(catalog, 'country', { sources: ['backup'] })).toEqual(['backup/main/customers']);
});
