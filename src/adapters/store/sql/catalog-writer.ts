import type { CatalogWriter } from '../writer.js';
import { addAuditRecords } from './audit.js';
import { commit, commitPlan, removeSource } from './commits.js';
import type { Database, Lock, Transaction } from './database.js';
import { putDescription, putOverview, takeModelCall } from './descriptions.js';
import * as queue from './queue.js';
import { resolveLinks } from './resolve-links.js';
import * as breadcrumbs from './write-breadcrumbs.js';
import { replaceInferredJoins } from './write-joins.js';
import { putResolutions } from './write-mentions.js';
import { pruneVectors, putVectors } from './write-vectors.js';

/** Each call, with the lock that its transaction holds. Those without one lock only the rows that they touch. */
export function catalogWriter(database: Database): CatalogWriter {
  const under =
    <Args extends unknown[], Result>(
      lock: Lock | undefined,
      work: (sql: Transaction, ...args: Args) => Promise<Result>,
    ) =>
    (...args: Args): Promise<Result> =>
      database.write(lock, (sql) => work(sql, ...args));
  return {
    enqueue: under(undefined, queue.enqueue),
    enqueueOnce: under(undefined, queue.enqueueOnce),
    claim: under(undefined, queue.claim),
    renewLeases: under(undefined, queue.renewLeases),
    release: under(undefined, queue.release),
    audit: under(undefined, addAuditRecords),
    takeModelCall: under(undefined, takeModelCall),

    commitPlan: under('entries', commitPlan),
    commit: under('entries', commit),
    removeSource: under('entries', removeSource),
    resolveLinks: under('entries', resolveLinks),
    putResolutions: under('entries', putResolutions),
    inferJoins: () => replaceInferredJoins(database),
    putVectors: under('entries', putVectors),
    pruneVectors: under('entries', pruneVectors),
    putDescription: under('entries', putDescription),
    putOverview: under('entries', putOverview),

    createBreadcrumb: under('breadcrumbs', breadcrumbs.createBreadcrumb),
    updateBreadcrumb: under('breadcrumbs', breadcrumbs.updateBreadcrumb),
    deleteBreadcrumb: under('breadcrumbs', breadcrumbs.deleteBreadcrumb),
    pruneBreadcrumbs: under('breadcrumbs', breadcrumbs.pruneBreadcrumbs),
    claimRequests: under('breadcrumbs', breadcrumbs.claimRequests),
    answerRequest: under('breadcrumbs', breadcrumbs.answerRequest),
  };
}
