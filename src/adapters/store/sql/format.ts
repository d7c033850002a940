import { randomUUID } from 'node:crypto';
import { PinaxError } from '../../../model/errors.js';
import { MIGRATIONS } from './migrations.js';

export const FORMAT = MIGRATIONS.length;

/** What takes a catalog from this format to the current one. `ownTables` are the engine's, for a new catalog. */
export function upgradeScript(from: number, inOwnWords: (script: string) => string, ownTables: string): string {
  const start = from === 0 ? [ownTables, `INSERT INTO catalog VALUES ('${randomUUID()}');`] : [];
  return MIGRATIONS.slice(from)
    .map(inOwnWords)
    .toSpliced(1, 0, ...start)
    .join('\n');
}

export function refuseNewer(catalog: string, format: number): void {
  if (format > FORMAT)
    throw new PinaxError(
      'store_unavailable',
      `${catalog} has format ${format}, and this Pinax reads formats up to ${FORMAT}.`,
      'Upgrade Pinax.',
    );
}
