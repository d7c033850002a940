import { expect, test } from 'vitest';
import { createDatabase } from '../../test/support/databases.js';

async function scanned() {
  const database = await createDatabase('sqlite');
  await database.sql('CREATE TABLE t (a INT); CREATE TABLE u (a INT)');
  const catalog = await database.open();
  await catalog.scan();
  return { ...database, catalog };
}

test('the schema comes from the store alone, by path or by its three names', async () => {
  const { catalog, drop } = await scanned();
  drop();
  expect(
    await catalog.getCollectionSchemaFromCatalog({ bucket_name: 'db', scope_name: 'main', collection_name: 't' }),
  ).toMatchObject({
    status: 'success',
    path: 'db/main/t',
    schema: { columns: [{ name: 'a', type: 'INT' }] },
    indexes: [],
    document_count: null,
  });
  expect(await catalog.getCollectionSchemaFromCatalog({ path: 'absent' })).toMatchObject({ status: 'not_found' });
  await expect(catalog.getCollectionSchemaFromCatalog()).rejects.toMatchObject({ code: 'invalid_input' });
});

test('a refresh reads one table, even a new or a dropped one', async () => {
  const { catalog, sql } = await scanned();
  const columns = async (path) => (await catalog.getCollectionSchemaFromCatalog({ path })).schema?.columns.length;
  await sql('ALTER TABLE t ADD b; ALTER TABLE u ADD b; CREATE TABLE fresh (a)');
  expect(await catalog.refreshCollectionSchema({ path: 'main.t', wait: true })).toMatchObject({
    status: 'completed',
    priority: 'HIGH',
  });
  expect([await columns('t'), await columns('u')]).toEqual([2, 1]);

  const { status, job } = await catalog.refreshCollectionSchema({ collection_name: 'fresh' });
  expect(status).toBe('queued');
  await expect.poll(async () => (await catalog.getCatalogStatus({ job })).job.state).toBe('completed');
  expect(await columns('fresh')).toBe(1);

  await sql('DROP TABLE u');
  await catalog.refreshCollectionSchema({ path: 'u', wait: true });
  expect(await columns('u')).toBeUndefined();
  expect(await catalog.refreshCollectionSchema({ path: 'absent', wait: true })).toMatchObject({
    status: 'failed',
    error: 'db has no "absent".',
  });
});

test('changes come newest first, in pages, and for paths that are gone', async () => {
  const { catalog, sql } = await scanned();
  await sql('DROP TABLE u');
  await catalog.scan();
  const first = await catalog.getChanges({ limit: 1, path_prefix: 'db/main/u' });
  expect(first.changes).toMatchObject([{ change: 'deleted' }]);
  expect(await catalog.getChanges({ cursor: first.next_cursor, path_prefix: 'db/main/u' })).toMatchObject({
    changes: [{ change: 'added' }],
    truncated: false,
  });
  expect((await catalog.getChanges({ since: '2001-01-01' })).changes).toHaveLength(3);
  expect((await catalog.getChanges({ since: '2999-01-01' })).changes).toEqual([]);
  await expect(catalog.getChanges({ since: 'yesterday' })).rejects.toMatchObject({ code: 'invalid_input' });
});
