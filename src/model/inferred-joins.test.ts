import { expect, test } from 'vitest';
import { scannedTables } from '../../test/support/project.js';
import { inferJoins } from './inferred-joins.js';

/** From `name: column type, …`. The first column is the primary key. */
function joinsAmong(...definitions) {
  const tables = definitions.map((definition) => {
    const [title, list] = definition.split(': ');
    const columns = list
      .split(', ')
      .map((column) => ({ name: column.split(' ')[0], type: column.split(' ')[1] ?? 'int' }));
    return {
      path: `db/main/${title}`,
      title,
      table: { columns, primary_key: [columns[0].name], foreign_keys: [], indexes: [] },
    };
  });
  return inferJoins(tables).map(
    (join) => `${join.source.slice(8)}.${join.columns} ${join.target.slice(8)}.${join.target_columns}`,
  );
}

test.each([
  [['customers: id', 'orders: id, customer_id'], ['orders.customer_id customers.id']],
  [['Category: CategoryId', 'Item: ItemId, CategoryId'], ['Item.CategoryId Category.CategoryId']],
  [['companies: id', 'jobs: id, parentCompanyId'], ['jobs.parentCompanyId companies.id']],
  [['customers: cust_no', 'orders: id, cust_no'], ['orders.cust_no customers.cust_no']],
  [['employees: id, manager_employee_id'], ['employees.manager_employee_id employees.id']],
  [['customers: id, name text', 'orders: id, name text'], []],
  [['customers: id', 'orders: id, customer date'], []],
  [['order_status: id', 'user_status: id', 'logs: id, status_id'], []],
  [['products_es: id', 'employees: id, manager_id'], []],
])('%j gives %j', (tables, joins) => {
  expect(joinsAmong(...tables)).toEqual(joins);
});

test('tables that all share a key and a column make no more joins than there are tables', () => {
  const tables = Array.from({ length: 3000 }, (_, at) => `t${at}: record_id, tenant_id`);
  expect(joinsAmong('tenants: id', ...tables)).toHaveLength(3000);
});

test('an inferred join is a marked link, also across sources, and follows both its ends', async () => {
  const { catalog, project } = await scannedTables({
    crm: 'CREATE TABLE customers (id INTEGER PRIMARY KEY)',
    shop: 'CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INTEGER)',
  });
  const links = async () => (await catalog.getLinks({ path: 'orders' })).links;
  expect(await links()).toMatchObject([
    {
      target: 'crm/main/customers',
      relation: 'inferred_join',
      inferred: true,
      reason: 'customer_id is named for customers.id, its primary key, and their types agree',
    },
  ]);

  project.sql('shop.sqlite', 'ALTER TABLE orders ADD note TEXT');
  await catalog.scan();
  expect(await links()).toHaveLength(1);
  project.sql('crm.sqlite', 'ALTER TABLE customers RENAME TO people');
  expect((await catalog.scan()).broken_links).toBe(0);
  expect(await links()).toEqual([]);
});
