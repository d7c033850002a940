import { describe, expect, test } from 'vitest';
import { createDatabase, lacksServer, typeOfEngine } from '../../../test/support/databases.js';
import { found } from '../../../test/support/project.js';

const SHOP = `
  CREATE TABLE "Kunden/Straße" (a INT NOT NULL, b VARCHAR(20) NOT NULL, PRIMARY KEY (b, a));
  CREATE TABLE orders (id INT PRIMARY KEY, total DECIMAL(10, 2) NOT NULL DEFAULT 0, x VARCHAR(20), y INT, UNIQUE (y),
    FOREIGN KEY (x, y) REFERENCES "Kunden/Straße" (b, a));
  CREATE INDEX by_total ON orders (total, id);
  CREATE VIEW totals AS SELECT id, total FROM orders;`;
const NOTES = {
  postgres: `CREATE TYPE mood AS ENUM ('calm', 'isn''t'); CREATE TABLE notes (m mood); COMMENT ON TABLE notes IS 'Diary'; COMMENT ON COLUMN notes.m IS 'Feeling'`,
  mysql: `CREATE TABLE notes (m ENUM('calm', 'isn''t') COMMENT 'Feeling') COMMENT 'Diary'`,
  duckdb: `CREATE TABLE notes (m ENUM('calm', 'isn''t')); COMMENT ON TABLE notes IS 'Diary'; COMMENT ON COLUMN notes.m IS 'Feeling'`,
};
const RETYPE = { postgres: 'ALTER a TYPE BIGINT', mysql: 'MODIFY a BIGINT', duckdb: 'ALTER a TYPE BIGINT' };
const ANALYZE = { postgres: 'ANALYZE t', mysql: 'ANALYZE TABLE t', duckdb: 'CHECKPOINT' };

const ENGINES = ['postgres', 'mysql', 'oracle-mysql', 'duckdb'];

describe.each(ENGINES.filter((engine) => !lacksServer(engine)))('%s', (engine) => {
  const type = typeOfEngine(engine);

  async function scanned(ddl) {
    const database = await createDatabase(engine);
    await database.sql(ddl);
    const catalog = await database.open();
    expect(await catalog.scan()).toMatchObject({ failed_sources: [], problems: [], broken_links: 0 });
    return { ...database, catalog, get: (path) => catalog.getDocument({ path }) };
  }

  test('reads columns, composite keys, indexes and views', async () => {
    const { get, schema } = await scanned(SHOP);
    const orders = await get('orders');
    expect(orders).toMatchObject({
      primary_key: ['id'],
      foreign_keys: [{ columns: ['x', 'y'], target: `db/${schema}/Kunden%2FStraße`, target_columns: ['b', 'a'] }],
    });
    expect(orders.columns[1]).toMatchObject({
      name: 'total',
      type: expect.stringMatching(/^(numeric|decimal)\(10,2\)$/i),
      nullable: false,
      default: expect.stringMatching(/^0/),
    });
    expect(orders.columns[2]).not.toHaveProperty('default');
    expect(orders.indexes).toContainEqual({ name: 'by_total', columns: ['total', 'id'], unique: false });
    expect(orders.indexes).toContainEqual(expect.objectContaining({ columns: ['y'], unique: true }));
    expect((await get('Kunden%2FStraße')).primary_key).toEqual(['b', 'a']);
    expect(await get('totals')).toMatchObject({
      type: 'view',
      definition: expect.stringContaining('orders'),
      columns: [{ name: 'id' }, { name: 'total' }],
    });
  });

  test('reads comments and enum labels, and finds them', async () => {
    const { get, catalog, schema } = await scanned(NOTES[type]);
    expect(await get('notes')).toMatchObject({
      description: 'Diary',
      columns: [{ description: 'Feeling', labels: ['calm', "isn't"] }],
    });
    expect(await found(catalog, 'calm')).toEqual([`db/${schema}/notes`]);
  });

  test('logs each change by column, and reads no other table again', async () => {
    const { sql, catalog, get, schema } = await scanned('CREATE TABLE t (a INT, b INT); CREATE TABLE other (a INT)');
    const { read_at } = await get('other');
    const since = (await catalog.getChanges()).changes[0].seq;
    await sql(`ALTER TABLE t ADD c DATE; ALTER TABLE t DROP b; ALTER TABLE t ${RETYPE[type]}`);
    expect(await catalog.scan()).toMatchObject({ modified: 1, unchanged: 1 });
    expect((await catalog.getChanges({ since })).changes).toMatchObject([
      {
        path: `db/${schema}/t`,
        change: 'modified',
        details: [
          { column: 'a', change: 'retyped', to: expect.stringMatching(/bigint/i) },
          { column: 'b', change: 'removed' },
          { column: 'c', change: 'added' },
        ],
      },
    ]);
    expect((await get('other')).read_at).toBe(read_at);
  });

  test('row estimates follow the data, and are no change', async () => {
    const { sql, catalog } = await scanned('CREATE TABLE t (a INT); CREATE VIEW v AS SELECT a FROM t');
    await sql(`INSERT INTO t VALUES (1), (2), (3); ${ANALYZE[type]}`);
    expect(await catalog.scan()).toMatchObject({ modified: 0 });
    expect(await catalog.getCollectionSchemaFromCatalog({ path: 't' })).toMatchObject({
      status: 'success',
      document_count: 3,
    });
    expect(await catalog.getCollectionSchemaFromCatalog({ path: 'v' })).toMatchObject({ document_count: null });
  });

  // DuckDB refuses to rename what a foreign key names.
  test.skipIf(type === 'duckdb')('a rename reaches the keys that name it', async () => {
    const { sql, catalog, get, schema } = await scanned(SHOP);
    // With the checks on, MySQL 8.4.2 refuses to rename a referenced column, and says that its table doesn't exist.
    const setUp = engine === 'oracle-mysql' ? 'SET foreign_key_checks = 0;' : '';
    await sql(
      `${setUp} ALTER TABLE "Kunden/Straße" RENAME COLUMN a TO number; ALTER TABLE "Kunden/Straße" RENAME TO customers`,
    );
    expect(await catalog.scan()).toMatchObject({ added: 1, deleted: 1, modified: 1, broken_links: 0 });
    expect((await get('orders')).foreign_keys).toMatchObject([
      { target: `db/${schema}/customers`, target_columns: ['b', 'number'] },
    ]);
  });
});
