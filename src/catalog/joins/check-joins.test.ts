import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { createDatabase, lacksServer, SQL_ENGINES } from '../../../test/support/databases.js';
import { RelationalSource } from '../../sources/shared/relational.js';

const numbers = (count) => Array.from({ length: count }, (_, at) => at + 1);
const insert = (table, count, row) => `INSERT INTO ${table} VALUES ${numbers(count).map((n) => `(${row(n)})`)};`;

/** `orders.session_id` is another system's, and `prices` has two rows for each price. */
const SHOP = `
  CREATE TABLE customers (id INTEGER PRIMARY KEY); ${insert('customers', 20, (n) => n)}
  CREATE TABLE sessions (id INTEGER PRIMARY KEY); ${insert('sessions', 20, (n) => n)}
  CREATE TABLE employees (id INTEGER PRIMARY KEY, reports_to INTEGER); ${insert('employees', 9, (n) => [n, 1])}
  CREATE TABLE prices (price_code VARCHAR(9)); ${insert('prices', 10, (n) => `'p${n % 5}'`)}
  CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INTEGER, session_id INTEGER, price_code VARCHAR(9));
  ${insert('orders', 40, (n) => [n, (n % 20) + 1, 7000 + n, `'p${n % 5}'`])}`;

/** The targets are too large to be read whole, and `visits` points at their last rows or at none. */
const LARGE = `
  CREATE TABLE people (id INTEGER PRIMARY KEY); ${insert('people', 12_000, (n) => n)}
  CREATE TABLE devices (id VARCHAR(20) PRIMARY KEY); ${insert('devices', 12_000, (n) => `'d${n}'`)}
  CREATE TABLE seats (hall INTEGER, seat_no INTEGER, PRIMARY KEY (hall, seat_no)); ${insert('seats', 12_000, (n) => [n, n])}
  CREATE TABLE visits (id INTEGER PRIMARY KEY, people_id INTEGER, device_id VARCHAR(20), hall INTEGER, seat_no INTEGER);
  ${insert('visits', 30, (n) => [n, 11_900 + n, `'x${n}'`, 11_900 + n, 11_901 + n])}`;

async function scanned(engine, content, settings = {}) {
  const database = await createDatabase(engine);
  await database.sql(content);
  const open = async (given) => {
    const catalog = await database.open({ profile: 'match', ...given });
    const scan = async () => {
      await catalog.scan();
      const isBusy = ({ queue }) => queue.pending + queue.in_progress + queue.retrying > 0;
      await expect.poll(() => catalog.getCatalogStatus().then(isBusy), { timeout: 30_000 }).toBe(false);
    };
    const joinsOf = async (path) =>
      Object.fromEntries(
        (await catalog.getLinks({ path })).links.map(({ columns, origin, cardinality }) => [
          columns,
          cardinality ?? origin,
        ]),
      );
    await scan();
    return { catalog, scan, joinsOf };
  };
  return { ...database, reopen: open, ...(await open(settings)) };
}

/** Returns the function that lists the key columns that have been read. */
function watchReads() {
  const spies = ['firstKeys', 'lastKeys', 'matchingKeys'].map((method) => vi.spyOn(RelationalSource.prototype, method));
  onTestFinished(() => spies.forEach((spy) => void spy.mockRestore()));
  return () =>
    spies
      .flatMap(({ mock }) => mock.calls)
      .flatMap(([path, columns]) => columns.map(({ name }) => `${path.split('/').at(-1)}.${name}`));
}

const BY_NAMES = { customer_id: 'names', session_id: 'names', price_code: 'names' };

describe.for([...SQL_ENGINES, 'oracle-mysql'])('%s', (engine) => {
  const it = test.skipIf(lacksServer(engine));

  it('rows drop a false join, find a role, and warn of a join that repeats rows', async () => {
    const { catalog, joinsOf } = await scanned(engine, SHOP);
    expect(await joinsOf('orders')).toEqual({ customer_id: 'many-to-one', price_code: 'many-to-many' });
    expect(await joinsOf('employees')).toEqual({ reports_to: 'many-to-one' });
    const { text } = await catalog.getContext({ question: 'orders with customers, sessions and prices' });
    expect(text).toMatch(/^join \S*orders.customer_id = \S*customers.id \(inferred\)$/m);
    expect(text).toMatch(/^join \S*orders.price_code = \S*prices.price_code \(inferred, many-to-many\)$/m);
    expect(text).not.toMatch(/^join .*session/m);
  });

  it('a large target is asked through its index, where the plan can tell', async () => {
    const { joinsOf } = await scanned(engine, LARGE);
    expect(await joinsOf('visits')).toEqual(
      engine === 'duckdb'
        ? { people_id: 'names', device_id: 'names', 'hall,seat_no': 'names' }
        : { people_id: 'one-to-one' },
    );
  });

  it("a table's own lookup wins unless rows refute it, and small numbers confirm nothing", async () => {
    const { catalog } = await scanned(
      engine,
      `CREATE TABLE states (id INTEGER PRIMARY KEY); ${insert('states', 50, (n) => n)}
       CREATE TABLE order_states (id INTEGER PRIMARY KEY); ${insert('order_states', 4, (n) => n)}
       CREATE TABLE store_states (id INTEGER PRIMARY KEY); ${insert('store_states', 4, (n) => n)}
       CREATE TABLE orders (state_id INTEGER); ${insert('orders', 40, (n) => (n % 4) + 1)}
       CREATE TABLE stores (state_id INTEGER); ${insert('stores', 50, (n) => n)}`,
    );
    const linksOf = async (path) =>
      (await catalog.getLinks({ path })).links.map((link) => [
        link.target.split('/').at(-1),
        link.origin,
        link.confidence,
      ]);
    expect(await linksOf('orders')).toEqual([['order_states', 'names', 'high']]);
    expect(await linksOf('stores')).toEqual([['states', 'rows', 'high']]);
  });

  it('text that is no number misses a large integer key, and digits join it with a cast', async () => {
    const { catalog, joinsOf } = await scanned(
      engine,
      `CREATE TABLE invoices (id INTEGER PRIMARY KEY); ${insert('invoices', 12_000, (n) => n)}
       CREATE TABLE refunds (invoice_id VARCHAR(20)); ${insert('refunds', 30, (n) => (n < 3 ? `'${n}'` : `'in_9f${n}'`))}
       CREATE TABLE reminders (invoice_id VARCHAR(20)); ${insert('reminders', 30, (n) => `'${n}'`)}`,
    );
    expect(await joinsOf('refunds')).toEqual({});
    const { text } = await catalog.getContext({ question: 'invoices with refunds and reminders' });
    const remark = engine === 'sqlite' ? '(inferred)' : '(inferred, needs a cast)';
    expect(text.match(/^join .*/gm)).toEqual([expect.stringContaining(`invoices.id ${remark}`)]);
  });

  it.for(['PRIMARY KEY', ''])('later rows are compared if the first are orphans or null: id %s', async (key) => {
    const row = (n) => [n, n <= 1000 ? 5000 + n : (n % 20) + 1, 5000 + n, n <= 1000 ? 'NULL' : 5000 + n];
    const { joinsOf } = await scanned(
      engine,
      `${['users', 'sessions', 'devices'].map((name) => `CREATE TABLE ${name} (id INTEGER PRIMARY KEY); ${insert(name, 20, (n) => n)}`).join('')}
       CREATE TABLE tickets (id INTEGER ${key}, user_id INTEGER, session_id INTEGER, device_id INTEGER);
       ${insert('tickets', 20_000, row)}`,
    );
    expect(await joinsOf('tickets')).toEqual({ user_id: 'many-to-one' });
  });
});

test.for([
  ['sqlite', 'CREATE UNIQUE INDEX by_code ON devices (device_code COLLATE NOCASE)'],
  ['postgres', 'CREATE UNIQUE INDEX ON devices (device_code); CREATE TABLE old (x INTEGER) INHERITS (devices)'],
  ['mysql', 'CREATE UNIQUE INDEX by_code ON devices (device_code) IGNORED'],
  ['oracle-mysql', 'CREATE UNIQUE INDEX by_code ON devices (device_code) INVISIBLE'],
  ['sqlite', ''],
])('%s scans no large target whose index is of no use: %s', async ([engine, index], { skip }) => {
  skip(lacksServer(engine));
  const { joinsOf } = await scanned(
    engine,
    `CREATE TABLE devices (device_code VARCHAR(20)); ${insert('devices', 12_000, (n) => `'d${n}'`)}
     CREATE TABLE visits (device_code VARCHAR(20)); ${insert('visits', 30, (n) => `'x${n}'`)} ${index}`,
  );
  // A scan would have refuted it.
  expect(await joinsOf('visits')).toEqual({ device_code: 'names' });
});

test.each([{ profile: false }, { query: false }, { deny: ['orders', 'employees'] }])(
  '%j reads no keys',
  async (settings) => {
    const reads = watchReads();
    const { joinsOf } = await scanned('sqlite', SHOP, settings);
    expect([await joinsOf('orders'), await joinsOf('employees'), reads()]).toEqual([BY_NAMES, {}, []]);
  },
);

test('a denied column is read at neither end of a join', async () => {
  const reads = watchReads();
  const { joinsOf } = await scanned('sqlite', SHOP, { deny: ['orders.session_id', 'prices.price_code'] });
  expect(await joinsOf('orders')).toEqual({ ...BY_NAMES, customer_id: 'many-to-one' });
  expect(reads()).toContain('orders.customer_id');
  expect(reads().filter((column) => /session|price/.test(column))).toEqual([]);
});

test('what rows have shown is forgotten once they may not be read', async () => {
  const { catalog, reopen } = await scanned('sqlite', SHOP);
  await catalog.close();
  expect(await (await reopen({ profile: false })).joinsOf('orders')).toEqual(BY_NAMES);
});

test('a join is checked again when rows change, and only then', async () => {
  const { sql, scan, joinsOf } = await scanned('sqlite', SHOP);
  const reads = watchReads();
  await scan();
  expect(reads()).toEqual([]);
  await sql(insert('sessions', 40, (n) => 7000 + n));
  await scan();
  expect(await joinsOf('orders')).toMatchObject({ session_id: 'one-to-one' });
});

test('the joins of a new table are checked too', async () => {
  const { sql, scan, joinsOf } = await scanned('sqlite', SHOP);
  await sql(`CREATE TABLE notes (customer_id INTEGER); ${insert('notes', 6, (n) => (n % 3) + 1)}`);
  await scan();
  expect(await joinsOf('notes')).toEqual({ customer_id: 'many-to-one' });
});

test.skipIf(lacksServer('postgres'))(
  'hidden rows refute nothing, and an unreadable column stops no other',
  async () => {
    const { sql, name, target, reopen, catalog } = await scanned('postgres', SHOP, { profile: false });
    await catalog.close();
    await sql(`CREATE ROLE ${name} LOGIN PASSWORD 'reader'; GRANT SELECT ON ALL TABLES IN SCHEMA public TO ${name};
    REVOKE SELECT ON orders FROM ${name}; GRANT SELECT (customer_id, price_code) ON orders TO ${name};
    ALTER TABLE customers ENABLE ROW LEVEL SECURITY; CREATE POLICY few ON customers USING (id < 3)`);
    onTestFinished(() => sql(`DROP OWNED BY ${name}; DROP ROLE ${name}`));
    const url = Object.assign(new URL(target), { username: name, password: 'reader' }).href;
    expect(await (await reopen({ url })).joinsOf('orders')).toEqual({ ...BY_NAMES, price_code: 'many-to-many' });
  },
);

test.skipIf(lacksServer('mysql'))('keys of bytes are not compared', async () => {
  const { joinsOf } = await scanned(
    'mysql',
    `CREATE TABLE users (id BINARY(4) PRIMARY KEY); ${insert('users', 9, (n) => `'u${n}'`)}
     CREATE TABLE posts (user_id BINARY(4)); ${insert('posts', 9, (n) => `'u${n}'`)}`,
  );
  expect(await joinsOf('posts')).toEqual({ user_id: 'names' });
});

test('a doubtful join is listed, but not offered in context', async () => {
  const { catalog } = await scanned(
    'sqlite',
    'CREATE TABLE teams (id INTEGER PRIMARY KEY); CREATE TABLE players (id INTEGER PRIMARY KEY, team INTEGER)',
  );
  expect((await catalog.getLinks({ path: 'players' })).links).toMatchObject([{ confidence: 'low' }]);
  const { text } = await catalog.getContext({ question: 'players and teams' });
  expect(text).toContain('db/main/teams');
  expect(text).not.toMatch(/^join/m);
});
