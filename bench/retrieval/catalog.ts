import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { copyCatalog } from '../../src/adapters/store/copy.js';
import { type Catalog, openCatalog } from '../../src/index.js';
import { splitPassword } from '../../src/support/urls.js';
import { withDatabase } from '../databases.js';

/** Scans a catalog in `folder`, waits for its embeddings, and passes it to `work`. */
export async function withCatalog<Result>(
  folder: string,
  settings: { sources: object; models?: object; store?: string },
  work: (catalog: Catalog) => Promise<Result>,
): Promise<Result> {
  const config = join(folder, 'pinax.yaml');
  writeFileSync(config, JSON.stringify(settings));
  const catalog = await openCatalog({ config });
  try {
    const { failed_sources } = await catalog.scan();
    if (failed_sources.length > 0) throw new Error(JSON.stringify(failed_sources));
    for (;;) {
      const { queue, notice } = await catalog.getCatalogStatus();
      if (queue.pending + queue.in_progress + queue.retrying > 0) await sleep(500);
      else if (notice) throw new Error(notice);
      else return await work(catalog);
    }
  } finally {
    await catalog.close();
  }
}

/** `withCatalog` in a new database on this server. With a model, it copies the folder's SQLite catalog first, so as not to embed again. */
export function onPostgres(server: string): typeof withCatalog {
  return (folder, settings, work) =>
    withDatabase(server, async (store) => {
      const file = join(folder, '.pinax/catalog.db');
      if (settings.models && existsSync(file)) await copyCatalog(file, splitPassword(store));
      return withCatalog(folder, { ...settings, store }, work);
    });
}
