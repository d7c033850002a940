import type { CatalogWriter } from '../writer.js';
import { addAuditRecords } from './audit.js';
import { commit, commitPlan, removeFromSource } from './commits.js';
import type { Database, Lock, Transaction } from './database.js';
import { putDescription, putOverview, takeModelCall } from './descriptions.js';
import { putJoinChecks } from './joins/join-checks.js';
import { pruneUsage } from './prune-usage.js';
import * as queue from './queue.js';
import { resolveLinks } from './resolve-links.js';
import { dropHistoryCounts, keepHistoryCounts } from './usage-progress.js';
import * as breadcrumbs from './write-breadcrumbs.js';
import { putResolutions } from './write-mentions.js';
import { addKnownQueries } from './write-usage.js';
import { pruneVectors, putVectors } from './write-vectors.js';

/**
 * Pairs each method with the lock that its transaction holds. A method without a lock locks only the rows that it
 * touches.
 */
export function catalogWriter(database: Database): CatalogWriter {
  const withLock =
    <Args extends unknown[], Result>(
      lock: Lock | undefined,
      work: (sql: Transaction, ...args: Args) => Promise<Result>,
    ) =>
    (...args: Args): Promise<Result> =>
      database.write(lock, (sql) => work(sql, ...args));
  return {
    enqueue: withLock(undefined, queue.enqueue),
    enqueueOnce: withLock(undefined, queue.enqueueOnce),
    claim: withLock(undefined, queue.claim),
    renewLeases: withLock(undefined, queue.renewLeases),
    release: withLock(undefined, queue.release),
    audit: withLock(undefined, addAuditRecords),
    takeModelCall: withLock(undefined, takeModelCall),

    commitPlan: withLock('entries', commitPlan),
    commit: withLock('entries', commit),
    async removeSource(source) {
      for (let total = 0; ; ) {
        const { deleted, isDone } = await withLock('entries', removeFromSource)(source);
        total += deleted;
        if (isDone) return total;
      }
    },
    resolveLinks: withLock('entries', resolveLinks),
    putResolutions: withLock('entries', putResolutions),
    inferJoins: async () => (await import('./joins/infer-joins.js')).updateInferredJoins(database),
    putJoinChecks: withLock('entries', putJoinChecks),
    addKnownQueries: withLock('entries', addKnownQueries),
    keepHistoryCounts: withLock('entries', keepHistoryCounts),
    dropHistoryCounts: withLock('entries', dropHistoryCounts),
    pruneUsage: withLock('entries', pruneUsage),
    putVectors: withLock('entries', putVectors),
    pruneVectors: withLock('entries', pruneVectors),
    putDescription: withLock('entries', putDescription),
    putOverview: withLock('entries', putOverview),

    createBreadcrumb: withLock('breadcrumbs', breadcrumbs.createBreadcrumb),
    updateBreadcrumb: withLock('breadcrumbs', breadcrumbs.updateBreadcrumb),
    deleteBreadcrumb: withLock('breadcrumbs', breadcrumbs.deleteBreadcrumb),
    pruneBreadcrumbs: withLock('breadcrumbs', breadcrumbs.pruneBreadcrumbs),
    claimRequests: withLock('breadcrumbs', breadcrumbs.claimRequests),
    answerRequest: withLock('breadcrumbs', breadcrumbs.answerRequest),
  };
}
