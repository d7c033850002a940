import { readFileSync } from 'node:fs';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { found, Project } from '../../../test/support/project.js';

async function scanned(ddl) {
  const project = new Project({ 'pinax.yaml': 'sources: { db: { type: sqlite, path: db.sqlite } }' });
  project.sql('db.sqlite', ddl);
  const catalog = await project.open();
  return { project, catalog, scan: await catalog.scan(), get: (path) => catalog.getDocument({ path }) };
}

test('reads columns, keys and indexes', async () => {
  const { get, catalog } = await scanned(`
    CREATE TABLE Parent (b TEXT, a INT, PRIMARY KEY (a, b));
    CREATE TABLE child (id INTEGER PRIMARY KEY, x INT NOT NULL DEFAULT 3, y VARCHAR(5) UNIQUE, z AS (x + 1),
      FOREIGN KEY (x, y) REFERENCES PARENT);
    CREATE INDEX partial ON child (lower(y), x) WHERE x > 0;`);
  expect(await get('child')).toMatchObject({
    columns: [
      { name: 'id', type: 'INTEGER', nullable: false },
      { name: 'x', type: 'INT', nullable: false, default: '3' },
      { name: 'y', type: 'VARCHAR(5)', nullable: true },
      { name: 'z', generated: true },
    ],
    primary_key: ['id'],
    foreign_keys: [{ columns: ['x', 'y'], target: 'db/main/Parent', target_columns: ['a', 'b'] }],
    indexes: [
      { name: 'partial', columns: ['lower(y)', 'x'], unique: false, where: 'x > 0' },
      { columns: ['y'], unique: true },
    ],
  });
  expect((await catalog.getBacklinks({ path: 'Parent' })).links).toMatchObject([
    { source: 'db/main/child', relation: 'foreign_key', broken: false, columns: ['x', 'y'] },
  ]);
});

test('gives each comment to its table or column, and searches them', async () => {
  const { get, catalog } = await scanned(`
    CREATE TABLE t ( -- All parcels
      a NUMERIC(10, 2), -- In grams
      -- Where it goes,
      -- if known
      "b ""c" TEXT DEFAULT '-- no comment',
      d /* Sealed */ INT,
      e INT -- The last
    );
    CREATE VIEW v AS -- Heavy ones
    SELECT a FROM t;`);
  const table = await get('t');
  expect(table.description).toBe('All parcels');
  expect(table.columns.map((column) => column.description)).toEqual([
    'In grams',
    'Where it goes, if known',
    'Sealed',
    'The last',
  ]);
  expect(await get('v')).toMatchObject({ type: 'view', description: 'Heavy ones', columns: [{ name: 'a' }] });
  expect(await found(catalog, 'gram')).toEqual(['db/main/t']);
});

test("encodes odd names, and skips SQLite's own tables", async () => {
  const { catalog } = await scanned(`
    CREATE TABLE "a/b%c" (id INTEGER PRIMARY KEY AUTOINCREMENT); CREATE TABLE "注文 '1'" (x);
    CREATE VIRTUAL TABLE notes USING fts5 (body);`);
  expect((await catalog.export()).entries.map(({ path, columns }) => [path, columns.length])).toEqual([
    ['db/main/a%2Fb%25c', 1],
    ['db/main/notes', 1],
    ["db/main/注文 '1'", 1],
  ]);
});

test('a broken view is reported, and the rest is read', async () => {
  const { scan } = await scanned('CREATE TABLE t (a); CREATE VIEW v AS SELECT * FROM gone');
  expect(scan).toMatchObject({
    total: 2,
    parse_failures: 1,
    problems: [{ path: 'db/main/v', message: expect.stringContaining('gone') }],
  });
});

test('a new column reaches the views over its table, and rows change nothing', async () => {
  const { project, catalog, get } = await scanned(
    'CREATE TABLE t (a); CREATE TABLE other (a); CREATE VIEW v AS SELECT * FROM t; CREATE VIEW w AS SELECT * FROM v',
  );
  project.sql('db.sqlite', 'ALTER TABLE t ADD b; INSERT INTO other VALUES (1)');
  expect(await catalog.scan()).toMatchObject({ modified: 3, unchanged: 1 });
  expect((await get('w')).columns).toHaveLength(2);
});

test('leaves the file as it was', async () => {
  const { project, catalog } = await scanned('CREATE TABLE t (a)');
  const before = readFileSync(project.path('db.sqlite'));
  await catalog.scan({ full: true });
  expect(readFileSync(project.path('db.sqlite')).equals(before)).toBe(true);
});

test('a locked or overwritten file keeps its entries, and says why', async () => {
  const { project, catalog } = await scanned('CREATE TABLE t (a)');
  const owner = new Database(project.path('db.sqlite')).exec('BEGIN EXCLUSIVE');
  expect(await catalog.scan()).toMatchObject({
    total: 1,
    failed_sources: [{ message: expect.stringContaining('locked') }],
  });
  owner.close();
  project.write({ 'db.sqlite': 'This is plain text, and long enough to be taken for a header.'.repeat(5) });
  expect(await catalog.scan()).toMatchObject({
    total: 1,
    failed_sources: [{ message: expect.stringContaining('not a database') }],
  });
});

test.each([
  'CREATE TABLE t (id, /* First */ a, /* Second */ b)',
  'CREATE TABLE t (\n id\n , a -- First\n -- Second\n , b\n)',
  'CREATE TABLE t (\n id,\n a\n -- First\n NOT NULL,\n b\n -- Second\n)',
])('comments find their columns in %j', async (ddl) => {
  const { get } = await scanned(ddl);
  expect((await get('t')).columns.map((column) => column.description)).toEqual([undefined, 'First', 'Second']);
});
