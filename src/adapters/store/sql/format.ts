import { randomUUID } from 'node:crypto';
import { PinaxError } from '../../../model/errors.js';
import { MIGRATIONS } from './migrations.js';

export const FORMAT = MIGRATIONS.length;

/**
 * The SQL that takes a catalog from format `from` to the current one. `translate` rewrites a migration for the engine.
 * A new catalog also gets the engine's own tables and an id, right after the first migration.
 */
export function upgradeScript(from: number, translate: (script: string) => string, engineTables: string): string {
  const scripts = MIGRATIONS.slice(from).map(translate);
  if (from === 0) scripts.splice(1, 0, engineTables, `INSERT INTO catalog VALUES ('${randomUUID()}');`);
  return scripts.join('\n');
}

export function refuseNewer(catalog: string, format: number): void {
  if (format > FORMAT)
    throw new PinaxError(
      'store_unavailable',
      `${catalog} has format ${format}, and this Pinax reads formats up to ${FORMAT}.`,
      'Upgrade Pinax.',
    );
}
