import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { copyCatalog } from '../src/adapters/store/copy.js';
import { FORMAT } from '../src/adapters/store/sql/format.js';
import { App } from '../src/app/app.js';
import { loadConfig } from '../src/app/config/file.js';
import { Breadcrumbs } from '../src/catalog/breadcrumbs/breadcrumbs.js';
import { LOCAL_USER } from '../src/model/caller.js';
import { splitPassword } from '../src/support/urls.js';
import { chatEndpoint, modelAt } from './support/chat.js';
import { pinax, shop } from './support/program.js';
import { contentsOf } from './support/stored.js';
import { emptyStore } from './support/stores.js';

const FOLDER = new URL(`data/upgrade/format-${FORMAT}/`, import.meta.url);

test.runIf(process.env.PINAX_KEEP_FORMAT)(
  'keeps a catalog of this format, with all that no scan restores',
  async () => {
    const project = shop();
    const yaml = `${readFileSync(project.path('pinax.yaml'), 'utf8')}audit: { retention_days: 36500 }\n`;
    const models = JSON.stringify({ chat: modelAt(await chatEndpoint('Holds notes.')) });
    project.write({ 'pinax.yaml': yaml, 'enriched.yaml': `${yaml}models: ${models}\nenrich: { enabled: true }\n` });
    const run = (...args) => pinax(project, ...args, '--config', 'enriched.yaml');
    await run('scan');
    project.sql('shop.sqlite', 'CREATE TABLE jottings (body TEXT); ALTER TABLE orders RENAME shipped_on TO sent_on');
    await run('scan');
    await run('query', 'SELECT count(*) FROM orders');
    await run('query', 'DELETE FROM orders');

    const app = await App.open(loadConfig(project.path('pinax.yaml')));
    const breadcrumbs = new Breadcrumbs(app.store, LOCAL_USER, {});
    const id = await breadcrumbs.create({ title: 'A plan', tags: ['kept'], context: '{"step":1}' });
    await breadcrumbs.patch(id, { context: '{"step":2}' });
    const contents = await contentsOf(app).finally(() => app.close());
    expect(contents).toMatchObject({ audit: [{}, {}], breadcrumbs: [{ history: [{}, {}] }] });
    expect(contents.drift).not.toEqual([]);
    expect(JSON.stringify(contents.entries)).toContain('Holds notes.');

    const [file, store] = [project.path('.pinax/catalog.db'), await emptyStore()];
    await copyCatalog(file, splitPassword(store));
    const dump = execFileSync('.cache/store/bin/pg_dump', ['--inserts', '--no-owner', store], { encoding: 'utf8' });
    project.sql('.pinax/catalog.db', 'VACUUM');
    const files = {
      'pinax.yaml': yaml,
      'contents.json': JSON.stringify(contents),
      'catalog.db': readFileSync(file),
      // Drop the lines that only psql, or only the newest server, understands.
      'catalog.sql': dump.replace(/^(?:\\(?:un)?restrict|SET transaction_timeout) .*\n/gm, ''),
    };
    mkdirSync(FOLDER, { recursive: true });
    for (const [name, content] of Object.entries(files))
      writeFileSync(new URL(`${name}.gz`, FOLDER), gzipSync(content), { flag: 'wx' });
  },
);
