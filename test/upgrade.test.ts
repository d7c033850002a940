import { readdirSync, readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import Database from 'better-sqlite3';
import { expect, onTestFinished, test } from 'vitest';
import { FORMAT } from '../src/adapters/store/sql/format.js';
import { openSqliteStore } from '../src/adapters/store/sqlite/sqlite-store.js';
import { App } from '../src/app/app.js';
import { loadConfig } from '../src/app/config/file.js';
import { shop } from './support/program.js';
import { Project } from './support/project.js';
import { contentsOf } from './support/stored.js';
import { emptyStore, STORE_SERVER, sqlAt } from './support/stores.js';

/**
 * Each subfolder has the example's catalog in one store format, for both engines, and its contents at the time. Never
 * edit them.
 */
const FOLDER = new URL('data/upgrade/', import.meta.url);
const formats = readdirSync(FOLDER);

test('the current format has its catalog', () => {
  expect(formats).toContain(`format-${FORMAT}`);
});

test('the catalog of the current format has the tables, columns and indexes of a new one', async () => {
  const project = new Project({
    'kept.db': gunzipSync(readFileSync(new URL(`format-${FORMAT}/catalog.db.gz`, FOLDER))),
  });
  await (await openSqliteStore(project.path('new.db'))).close();
  const [kept, fresh] = ['kept.db', 'new.db'].map((name) => {
    const db = new Database(project.path(name));
    onTestFinished(() => db.close());
    return db.prepare('SELECT name, sql FROM sqlite_schema ORDER BY name').all();
  });
  expect(kept).toEqual(fresh);
});

const cases = formats.flatMap((format) =>
  ['sqlite', ...(STORE_SERVER ? ['postgres'] : [])].map((engine) => [format, engine]),
);

test.each(cases)('a catalog of %s opens whole in %s, and takes a scan', async (format, engine) => {
  const file = (name) => gunzipSync(readFileSync(new URL(`${format}/${name}.gz`, FOLDER)));
  const project = shop();
  const store = engine === 'postgres' ? await emptyStore() : 'old.db';
  if (engine === 'postgres') await sqlAt(store, file('catalog.sql').toString());
  // With format 1, a file's profile was listed by default.
  const yaml = String(file('pinax.yaml')).replace('shop.sqlite }', 'shop.sqlite, profile: true }');
  project.write({
    'old.db': file('catalog.db'),
    'pinax.yaml': `${yaml}store: ${store}\nchanges: { retention_days: 36500 }\n`,
  });
  const app = await App.open(loadConfig(project.path('pinax.yaml')));
  onTestFinished(() => app.close());

  const expected = JSON.parse(file('contents.json').toString());
  expect(await contentsOf(app)).toMatchObject(expected);
  const admin = { name: 'test', role: 'admin' };
  const notice = async () => (await app.run('search', { query: 'orders' }, admin)).notice;
  expect(await notice()).toEqual(format === 'format-1' ? expect.stringContaining('earlier release') : undefined);
  await app.run('scan', {}, admin);
  expect(await notice()).toBeUndefined();
  await app.sync.settled(app.sync.sources.names, true);
  expect((await app.run('get_catalog_status', {}, admin)).queue).toMatchObject({ failed: 0, retrying: 0 });
  const { changes, audit, breadcrumbs } = await contentsOf(app);
  expect({ changes: changes.slice(-expected.changes.length).map(({ seq }) => seq), audit, breadcrumbs }).toMatchObject({
    changes: expected.changes.map(({ seq }) => seq),
    audit: expected.audit,
    breadcrumbs: expected.breadcrumbs,
  });
});
