import { expect, test } from 'vitest';
import { scannedTables } from '../../../test/support/project.js';
import { candidateJoins } from './candidates.js';
import { acceptedJoins } from './infer.js';
import { joinKey } from './inferred-join.js';
import { shortcuts } from './shortcuts.js';

/**
 * From `name: column type, …`. The first column is the primary key, unless the name starts with `~` (no key) or `view`, or
 * columns are marked `*`. A column may also be marked `!` (unique), or end in `>table.column` (a foreign key).
 */
function tableOf(definition: string) {
  const [, mark, title, list] = /^(~|view )?(.*?): (.*)/.exec(definition);
  const columns = list.split(', ').map((column) => {
    const [, name, flag, type = 'int', target, key] = /^(\w+)([*!])?(?: (\w+))?(?:>(\w+)\.(\w+))?$/.exec(column);
    return { name, type, flag, target, key };
  });
  const flagged = (wanted) => columns.filter(({ flag }) => flag === wanted).map(({ name }) => name);
  const table = {
    columns,
    primary_key: mark || flagged('*').length > 0 ? flagged('*') : [columns[0].name],
    foreign_keys: columns.flatMap(({ name, target, key }) =>
      target ? { columns: [name], target: `db/main/${target}`, target_columns: [key] } : [],
    ),
    indexes: flagged('!').map((name) => ({ name, columns: [name], unique: true })),
    definition: mark === 'view ' ? 'SELECT 1' : undefined,
  };
  return { path: `db/main/${title}`, title, table };
}

/** A join of low confidence ends in a question mark. */
function written({ source, columns, target, target_columns, confidence }) {
  return `${source.slice(8)}.${columns} ${target.slice(8)}.${target_columns}${confidence === 'low' ? '?' : ''}`;
}

function joinsAmong(...definitions) {
  return inferJoins(definitions.map(tableOf)).map(written);
}

/** The joins once rows have given each target this verdict. */
function checkedJoins(definitions, verdicts) {
  const tables = definitions.map(tableOf);
  const checks = candidateJoins(tables).map((join) => [joinKey(join), { verdict: verdicts[join.target.slice(8)] }]);
  return inferJoins(tables.map((table) => ({ ...table, checks: Object.fromEntries(checks) })));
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

test.each([
  ['a rowguid', ['documents: id, rowguid! uuid', 'categories: id, rowguid uuid'], []],
  ["a view's id", ['products: product_id', 'view p: id, name text', 'view d: id, p_id'], []],
  ['an id beside a declared key', ['customers: id', 'orders: id, customer_id>customers.id, acme_customer_id'], []],
  [
    'the plain id beside a declared role',
    ['users: id', 'bans: id, moderator_id>users.id, user_id'],
    ['bans.user_id users.id'],
  ],
  [
    'a contributor, with one table of people',
    ['users: id', 'posts: id, creator_id, locked_by_id'],
    ['posts.creator_id users.id', 'posts.locked_by_id users.id'],
  ],
  ['a contributor, with two', ['users: id', 'employees: id', 'posts: id, creator_id'], []],
  ['an irregular plural', ['people: id', 'voices: id, person_id'], ['voices.person_id people.id']],
  ["another system's id", ['customers: id', 'orders: id, shopify_customer_id, external_customer_id'], []],
  ['two external ids', ['customers: id, external_id! text', 'orders: id, external_id text'], []],
  ['text with a role, for a number', ['customers: id', 'orders: id, acme_customer_id text'], []],
  ['a polymorphic id', ['owners: id', 'comments: id, owner_id, owner_type text'], []],
  ['a polymorphic role', ['users: id', 'comments: id, AuthorId, AuthorType text'], []],
  ['a part of a name, where keys are declared', ['order_status: id', 'a: id, b_id>b.id', 'b: id, status_id'], []],
  ['an id with a role in its own table', ['users: id, acme_user_id'], ['users.acme_user_id users.id?']],
  ["a table's name alone", ['teams: id', 'players: id, team'], ['players.team teams.id?']],
])('no join is offered for %s', (_, tables, joins) => {
  expect(joinsAmong(...tables)).toEqual(joins);
});

test.each([
  ['a dimension', ['~dim_store: store_key', '~fact_sales: store_key'], ['fact_sales.store_key dim_store.store_key']],
  [
    'an abbreviation',
    ['~departments: department_code', '~staff: dept_code'],
    ['staff.dept_code departments.department_code'],
  ],
  [
    'the dimension of its own system',
    ['~buildings: building_key', '~fm_building: fm_building_key', '~fm_rooms: building_key'],
    ['fm_rooms.building_key fm_building.fm_building_key'],
  ],
  [
    'both ends of a link table',
    ['~film: film_id', '~actor: actor_id', '~film_actor: film_id, actor_id'],
    ['film_actor.film_id film.film_id', 'film_actor.actor_id actor.actor_id'],
  ],
  [
    'a second key, in doubt',
    ['~school_terms: school_terms_key, term_code', '~grades: term_code'],
    ['grades.term_code school_terms.term_code?'],
  ],
  [
    'the wider of two dimensions, in doubt',
    ['~hr_site: site_code', '~it_site: site_code, name', '~visits: site_code'],
    ['visits.site_code it_site.site_code?'],
  ],
  [
    'a key that has no table of its own, in doubt',
    ['~terms: term_code', '~course_offerings: course_id, term_code', '~loans: course_id, term_code'],
    [
      'course_offerings.term_code terms.term_code',
      'loans.term_code terms.term_code',
      'loans.course_id,term_code course_offerings.course_id,term_code?',
    ],
  ],
  ['a role for an `id`', ['~forum_posts: id', '~tags: wiki_post_id'], ['tags.wiki_post_id forum_posts.id']],
  [
    'a role for a guessed key, in doubt',
    ['~hr_site: site_code', '~staff: home_site_code'],
    ['staff.home_site_code hr_site.site_code?'],
  ],
  ['nothing for a role and a tie', ['~hr_site: site_code', '~it_site: site_code, name', '~staff: web_site_code'], []],
  ['views, if there is nothing else', ['view stores: id', 'view sales: store_id'], ['sales.store_id stores.id']],
])('without keys, it finds %s', (_, tables, joins) => {
  expect(joinsAmong(...tables)).toEqual(joins);
});

test.each([
  [
    ['orders: id', 'order_lines: order_id*, line_no*', 'returns: id, order_id, line_no'],
    [
      'order_lines.order_id orders.id',
      'returns.order_id orders.id',
      'returns.order_id,line_no order_lines.order_id,line_no',
    ],
  ],
  [
    ['customers: tenant_id*, id*', 'orders: tenant_id*, id*, customer_id'],
    ['orders.tenant_id,customer_id customers.tenant_id,id'],
  ],
  [['customers: tenant_id*, id*', 'orders: id, customer_id'], []],
  [['order_lines: order_id*, line_no*', 'returns: id, order_id, line_no text'], []],
])('a key of several columns needs them all: %j', (tables, joins) => {
  expect(joinsAmong(...tables)).toEqual(joins);
});

const STATES = ['states: id', 'order_states: id'];
test.each([
  ['wins', [...STATES, 'orders: id, state_id'], ['orders.state_id order_states.id']],
  [
    'wins in any spelling',
    ['Category: Id', 'ProductCategory: Id', 'Product: Id, CategoryId'],
    ['Product.CategoryId ProductCategory.Id'],
  ],
  [
    'wins among its like',
    ['user_states: id', 'order_states: id', 'orders: id, state_id'],
    ['orders.state_id order_states.id'],
  ],
  [
    'wins for an earlier value',
    [...STATES, 'orders: id, previous_state_id'],
    ['orders.previous_state_id order_states.id'],
  ],
  ['is tied for another role', [...STATES, 'orders: id, shipping_state_id'], []],
  ['is tied for a related table', [...STATES, 'orders: id', 'order_history: id, state_id'], []],
  [
    'is nothing to other tables',
    [...STATES, 'orders: id', 'addresses: id, state_id'],
    ['addresses.state_id states.id'],
  ],
  [
    'is tied if it refers back',
    ['versions: id', 'page_versions: id, page_id', 'pages: id, version_id'],
    ['page_versions.page_id pages.id'],
  ],
  [
    'loses if another column names it',
    [...STATES, 'orders: id, state_id, order_state_id'],
    ['orders.state_id states.id', 'orders.order_state_id order_states.id'],
  ],
  [
    'loses if its key has another type',
    ['states: id text', 'order_states: id', 'orders: id, state_id text'],
    ['orders.state_id states.id'],
  ],
  [
    'is not the table itself',
    ['items: id', 'orders: id', 'order_items: id, item_id'],
    ['order_items.item_id items.id'],
  ],
  [
    'is the table itself for a parent',
    ['categories: id', 'product_categories: id, parent_category_id'],
    ['product_categories.parent_category_id product_categories.id'],
  ],
])("a table that is named after the column's own %s", (_, tables, joins) => {
  expect(joinsAmong(...tables)).toEqual(joins);
});

test.each([
  'product_categories: id, product_id, category_id',
  'product_categories: product_id*, category_id*',
  '~product_categories: product_id, category_id',
])('a link table is no rival: %s', (link) => {
  const joins = joinsAmong('categories: id', link, 'products: id, category_id');
  expect(joins.filter((join) => join.startsWith('products.'))).toEqual(['products.category_id categories.id']);
});

test.each([
  ['postgres', 'text', 'int', 'low'],
  ['postgres', 'text', 'uuid', 'low'],
  ['mysql', 'longtext', 'bigint', 'low'],
  ['postgres', 'numeric', 'int', 'high'],
  ['postgres', 'a_domain', 'int', 'high'],
  ['sqlite', 'text', 'int', 'high'],
])('in %s, names alone give a join of %s to %s a %s confidence', (engine, from, to, confidence) => {
  const tables = [`invoices: id ${to}`, `refunds: id, invoice_id ${from}`].map((table) => ({
    ...tableOf(table),
    engine,
  }));
  expect(inferJoins(tables)).toMatchObject([{ confidence }]);
});

test('declared keys give a shortcut past the table in between', () => {
  const tables = ['people: id', 'staff: id>people.id', 'shifts: id, worker>staff.id'].map(tableOf);
  expect(inferJoins(tables)).toMatchObject([{ columns: ['worker'], target: 'db/main/people', origin: 'keys' }]);
});

const ORDERS = ['customers: id', 'orders: id, customer_id'];
const OWN = ['states: id', 'order_states: id', 'orders: id, state_id'];
const TEXT = ['invoices: id', 'refunds: id, invoice_id text'];
const TIE = ['order_status: id', 'user_status: id', 'logs: id, status_id'];
test.each([
  [ORDERS, { customers: 'unknown' }, ['orders.customer_id customers.id by names']],
  [ORDERS, { customers: 'plausible' }, ['orders.customer_id customers.id by names']],
  [ORDERS, { customers: 'confirmed' }, ['orders.customer_id customers.id by rows']],
  [ORDERS, { customers: 'partial' }, ['orders.customer_id customers.id by names']],
  [OWN, { order_states: 'plausible', states: 'plausible' }, ['orders.state_id order_states.id by names']],
  [OWN, { order_states: 'refuted', states: 'plausible' }, ['orders.state_id states.id by names']],
  [OWN, { order_states: 'partial', states: 'confirmed' }, ['orders.state_id states.id by rows']],
  [OWN, { order_states: 'partial', states: 'plausible' }, ['orders.state_id order_states.id? by names']],
  [TEXT, { invoices: 'unknown' }, ['refunds.invoice_id invoices.id? by names']],
  [TEXT, { invoices: 'plausible' }, ['refunds.invoice_id invoices.id by names']],
  [ORDERS, { customers: 'refuted' }, []],
  [TIE, { order_status: 'confirmed', user_status: 'refuted' }, ['logs.status_id order_status.id by rows']],
  [TIE, { order_status: 'confirmed', user_status: 'plausible' }, []],
  [TIE, { order_status: 'plausible', user_status: 'refuted' }, []],
  [['teams: id', 'players: id, team'], { teams: 'confirmed' }, ['players.team teams.id by rows']],
  [['teams: id', 'players: id, team'], { teams: 'plausible' }, ['players.team teams.id? by names']],
  [['employees: id, reports_to'], { employees: 'plausible' }, ['employees.reports_to employees.id by names']],
  [['auth_user: id', 'posts: id, created_by'], { auth_user: 'plausible' }, ['posts.created_by auth_user.id by names']],
  [['users: id', 'staff: id', 'posts: id, created_by'], { users: 'plausible', staff: 'plausible' }, []],
  [['owners: id', 'comments: id, owner_id, owner_type text'], { owners: 'confirmed' }, []],
])('rows decide: %j with %j', (tables, verdicts, joins) => {
  expect(checkedJoins(tables, verdicts).map((join) => `${written(join)} by ${join.origin}`)).toEqual(joins);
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
      origin: 'names',
      confidence: 'high',
    },
  ]);

  project.sql('shop.sqlite', 'ALTER TABLE orders ADD note TEXT');
  await catalog.scan();
  expect(await links()).toHaveLength(1);
  project.sql('crm.sqlite', 'ALTER TABLE customers RENAME TO people');
  expect((await catalog.scan()).broken_links).toBe(0);
  expect(await links()).toEqual([]);
});

test('joins from earlier rules are not offered, and go at the next scan although no table has changed', async () => {
  const { catalog, project } = await scannedTables({
    shop: 'CREATE TABLE customers (id INTEGER PRIMARY KEY); CREATE TABLE orders (customer_id INTEGER, rowguid TEXT)',
  });
  await catalog.close();
  const inference = JSON.stringify({ columns: ['rowguid'], target_columns: ['id'], reason: 'An earlier rule' });
  const earlier = `UPDATE links SET inference = '${inference}'; UPDATE progress SET value = 0`;
  project.sql('.pinax/catalog.db', earlier);

  const upgraded = await project.open();
  const joins = async () => (await upgraded.getContext({ question: 'orders and customers' })).text.match(/^join .*/gm);
  expect((await upgraded.getLinks({ path: 'orders' })).links).toMatchObject([{ columns: ['rowguid'] }]);
  expect(await joins()).toBeNull();
  await upgraded.scan();
  expect((await upgraded.getLinks({ path: 'orders' })).links).toMatchObject([{ columns: ['customer_id'] }]);
  expect(await joins()).toEqual(['join orders.customer_id = customers.id (inferred)']);
});

test("columns that start with their table's initials are joined by the rest of their names", () => {
  expect(
    joinsAmong(
      '~customer: c_custkey, c_name text, c_nationkey',
      '~orders: o_orderkey, o_custkey, o_total',
      '~lineitem: l_orderkey, l_partkey, l_quantity',
      '~part: p_partkey, p_name text, p_size',
      '~partsupp: ps_partkey, ps_suppkey, ps_cost',
      '~notes: n_custkey, body text, author text',
    ).sort(),
  ).toEqual([
    'lineitem.l_orderkey orders.o_orderkey',
    'lineitem.l_partkey part.p_partkey',
    'orders.o_custkey customer.c_custkey',
    'partsupp.ps_partkey part.p_partkey',
  ]);
});

function inferJoins(tables) {
  const candidates = candidateJoins(tables);
  const acceptedFor = ({ path, checks }) =>
    acceptedJoins(
      candidates.filter(({ source }) => source === path),
      checks,
    );
  return [...tables.flatMap(acceptedFor), ...shortcuts(tables)];
}
