import { dirname } from 'node:path';
import { createOwnFolder } from '../own-folder.js';
import type { CatalogReader } from '../reader.js';
import type { Store, StoreOptions } from '../store.js';
import type { CatalogWriter } from '../writer.js';
import { blockingWriter, type Writer } from './blocking-writer.js';
import { Connection, explainFault } from './connection.js';
import { descriptionReader } from './descriptions.js';
import { eventReader } from './events.js';
import { MIGRATIONS } from './migrations.js';
import { breadcrumbReader } from './read-breadcrumbs.js';
import { entryReader } from './read-entries.js';
import { linkReader } from './read-links.js';
import { mentionReader } from './read-mentions.js';
import { progressReader } from './read-progress.js';
import { searchReader } from './read-search.js';
import { shapeReader } from './read-shapes.js';
import { vectorReader } from './read-vectors.js';
import { Scope } from './scope.js';
import { threadedWriter } from './threaded-writer.js';
import type { Transactions } from './transactions.js';

/** Opens a catalog's file, creating or upgrading it if need be. */
export async function openSqliteStore(file: string, { mayBlock = false }: StoreOptions = {}): Promise<Store> {
  let store: SqliteStore | undefined;
  try {
    createOwnFolder(dirname(file));
    store = new SqliteStore(new Connection(file), mayBlock ? blockingWriter(file) : threadedWriter(file));
    await store.migrate();
    return store;
  } catch (error) {
    await store?.close();
    throw explainFault(error, file);
  }
}

class SqliteStore implements Store {
  readonly writer: CatalogWriter = {
    enqueue: this.transaction('enqueue'),
    claim: this.transaction('claim'),
    renewLeases: this.transaction('renewLeases'),
    release: this.transaction('release'),
    commitPlan: this.transaction('commitPlan'),
    commit: this.transaction('commit'),
    resolveLinks: this.transaction('resolveLinks'),
    putResolutions: this.transaction('putResolutions'),
    inferJoins: this.transaction('inferJoins'),
    putVectors: this.transaction('putVectors'),
    pruneVectors: this.transaction('pruneVectors'),
    takeModelCall: this.transaction('takeModelCall'),
    putDescription: this.transaction('putDescription'),
    putOverview: this.transaction('putOverview'),
    removeSource: this.transaction('removeSource'),
    audit: this.transaction('audit'),
    createBreadcrumb: this.transaction('createBreadcrumb'),
    updateBreadcrumb: this.transaction('updateBreadcrumb'),
    deleteBreadcrumb: this.transaction('deleteBreadcrumb'),
    pruneBreadcrumbs: this.transaction('pruneBreadcrumbs'),
    claimRequests: this.transaction('claimRequests'),
    answerRequest: this.transaction('answerRequest'),
  };

  constructor(
    private readonly sql: Connection,
    private readonly writes: Writer,
  ) {
    sql.db.pragma('query_only = ON');
  }

  async migrate(): Promise<void> {
    if (this.sql.format() < MIGRATIONS.length) await this.transaction('migrate')();
  }

  reader(sources: readonly string[], permitted = sources): CatalogReader {
    const scope = new Scope(this.sql, sources, permitted);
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

  async close(): Promise<void> {
    this.sql.db.close();
    await this.writes.close();
  }

  private transaction<Name extends keyof Transactions>(name: Name) {
    return (...args: Parameters<Transactions[Name]>) =>
      this.writes.call(name, args) as Promise<ReturnType<Transactions[Name]>>;
  }
}
