import { existsSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { Project } from '../../../../test/support/project.js';
import { openSqliteStore } from './sqlite-store.js';

describe("a catalog's file", () => {
  test('is refused by name in a newer format', async () => {
    const project = new Project();
    await (await openSqliteStore(project.path('c.db'))).close();
    project.sql('c.db', 'PRAGMA user_version = 99');
    await expect(openSqliteStore(project.path('c.db'))).rejects.toThrow(/c\.db has format 99/);
  });

  test('gets its write-ahead log back when a backup is restored', async () => {
    const project = new Project();
    await (await openSqliteStore(project.path('c.db'))).close();
    project.sql('c.db', `VACUUM INTO '${project.path('backup.db')}'`);
    const store = await openSqliteStore(project.path('backup.db'));
    await store.writer.release('nobody');
    expect(await store.reader([]).leaseOwners()).toEqual([]);
    expect(existsSync(project.path('backup.db-wal'))).toBe(true);
    await store.close();
  });

  test("is never another program's database", async () => {
    const project = new Project({ 'text.db': 'no database at all '.repeat(20) });
    project.sql('theirs.db', 'CREATE TABLE t (a)');
    const before = readFileSync(project.path('theirs.db'));
    await expect(openSqliteStore(project.path('theirs.db'))).rejects.toThrow('is not a Pinax catalog');
    expect(readFileSync(project.path('theirs.db')).equals(before)).toBe(true);
    await expect(openSqliteStore(project.path('text.db'))).rejects.toMatchObject({ code: 'store_unavailable' });
  });
});
