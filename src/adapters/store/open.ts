import { openSqliteStore } from './sqlite/sqlite-store.js';
import type { Store, StoreLocation, StoreOptions } from './store.js';

/** Creates or upgrades the catalog if need be. */
export async function openStore(location: StoreLocation, options?: StoreOptions): Promise<Store> {
  if ('file' in location) return openSqliteStore(location.file, options);
  return (await import('./postgres/postgres-store.js')).openPostgresStore(location);
}
