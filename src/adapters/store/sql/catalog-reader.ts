import type { CatalogReader } from '../reader.js';
import type { Database, Sql } from './database.js';
import { descriptionReader } from './descriptions.js';
import { eventReader } from './events.js';
import { breadcrumbReader } from './read-breadcrumbs.js';
import { entryReader } from './read-entries.js';
import { linkReader } from './read-links.js';
import { mentionReader } from './read-mentions.js';
import { progressReader } from './read-status.js';
import { searchReader } from './read-document-index.js';
import { shapeReader } from './read-field-index.js';
import { vectorReader } from './read-vectors.js';
import { ScopedReader } from './scope.js';

/** For reading through a transaction that is open already. */
export function inTransaction(sql: Sql): Pick<Database, 'sql' | 'read'> {
  return { sql, read: (work) => work(sql) };
}

export function catalogReader(
  database: Pick<Database, 'sql' | 'read'>,
  sources: readonly string[],
  permitted = sources,
): CatalogReader {
  const scope = new ScopedReader(database, sources, permitted);
  return {
    ...entryReader(scope),
    ...linkReader(scope),
    ...mentionReader(scope),
    ...searchReader(scope),
    ...shapeReader(scope),
    ...vectorReader(scope),
    ...descriptionReader(scope),
    ...progressReader(scope),
    ...eventReader(scope),
    ...breadcrumbReader(scope),
  };
}
