import { groupBy } from '../../core/records.js';
import type { CatalogWriter, Job, JobState, Priority } from '../writer.js';
import { addAuditRecords } from './audit.js';
import type { Connection } from './connection.js';
import { putDescription, putOverview, takeModelCall } from './descriptions.js';
import { addJobEvent } from './events.js';
import * as queue from './queue.js';
import * as breadcrumbs from './write-breadcrumbs.js';
import { EntryWrites } from './write-entries.js';
import { replaceInferredJoins } from './write-joins.js';
import { hasDueLinks, replaceAttachments, resolveLinks } from './write-links.js';
import { hasDueMentions, putFacts, putResolutions } from './write-mentions.js';
import { putProfile } from './write-profiles.js';
import { pruneVectors, putVectors } from './write-vectors.js';

/** The writer's calls as they run in its thread. */
export type Transactions = {
  [Name in keyof CatalogWriter]: (...args: Parameters<CatalogWriter[Name]>) => Awaited<ReturnType<CatalogWriter[Name]>>;
} & { migrate(): void; close(): void };

export function transactions(sql: Connection): Transactions {
  return {
    migrate: () => sql.migrate(),
    close: () => void sql.db.close(),
    enqueue: (requests) => sql.write(() => queue.enqueue(sql, requests)),
    claim: (claim) => sql.write(() => queue.claim(sql, claim)),
    renewLeases: (owner, leaseMs) => sql.write(() => queue.renewLeases(sql, owner, leaseMs)),
    release: (owner) => sql.write(() => queue.release(sql, owner)),
    audit: (records, keptFrom) => sql.write(() => addAuditRecords(sql, records, keptFrom)),
    resolveLinks: (limit) => sql.write(() => resolveLinks(sql, limit)),
    putResolutions: (resolutions) => sql.write(() => putResolutions(sql, resolutions)),
    inferJoins: () => replaceInferredJoins(sql),
    putVectors: (...args) => sql.write(() => putVectors(sql, ...args)),
    pruneVectors: (...args) => sql.write(() => pruneVectors(sql, ...args)),
    takeModelCall: (...args) => sql.write(() => takeModelCall(sql, ...args)),
    putDescription: (...args) => sql.write(() => putDescription(sql, ...args)),
    putOverview: (...args) => sql.write(() => putOverview(sql, ...args)),
    createBreadcrumb: (...args) => sql.write(() => breadcrumbs.createBreadcrumb(sql, ...args)),
    updateBreadcrumb: (...args) => sql.write(() => breadcrumbs.updateBreadcrumb(sql, ...args)),
    deleteBreadcrumb: (...args) => sql.write(() => breadcrumbs.deleteBreadcrumb(sql, ...args)),
    pruneBreadcrumbs: (...args) => sql.write(() => breadcrumbs.pruneBreadcrumbs(sql, ...args)),
    claimRequests: (...args) => sql.write(() => breadcrumbs.claimRequests(sql, ...args)),
    answerRequest: (...args) => sql.write(() => breadcrumbs.answerRequest(sql, ...args)),

    commitPlan: (lease, job, plan) =>
      sql.write(() => {
        const standing = queue.standing(sql, lease, job);
        if (standing === 'lost') return;
        addJobEvent(sql, [job], queue.finish(sql, job));
        if (standing === 'outdated') return;
        recordSurvey(sql, job.source, plan.error);
        sql.run('UPDATE sources SET can_write = ? WHERE name = ?', plan.canWrite ? 1 : 0, job.source);
        putFacts(sql, job.source, plan.facts && { ...plan.facts, gaps: plan.kept });
        replaceAttachments(sql, job.source, plan);
        for (const { path, rows = null } of plan.rowCounts)
          sql.run('UPDATE entries SET row_count = ? WHERE path = ?', rows, path);
        queue.enqueue(sql, [...plan.reads, ...plan.profiles]);
        queueResolving(sql, job.priority);
      }),

    commit: (lease, outcomes) =>
      sql.write(() => {
        const writes = new EntryWrites(sql);
        const ended: { job: Job; state: JobState; error?: string }[] = [];
        for (const [job, outcome] of outcomes) {
          const standing = queue.standing(sql, lease, job);
          if (standing === 'lost') continue;
          const failure = outcome.result === 'failed' ? outcome : undefined;
          ended.push({ job, state: queue.finish(sql, job, failure), error: failure?.error });
          if (standing === 'outdated') continue;
          if (outcome.result === 'read') writes.put(job, outcome);
          if (outcome.result === 'profiled') putProfile(sql, job.path, outcome.hash, outcome.profile);
          if (outcome.result === 'deleted') writes.delete(job.source, job.path);
          if (outcome.result === 'failed' && job.task === 'survey') recordSurvey(sql, job.source, outcome.error);
        }
        const changes = writes.finish();
        for (const [state, alike] of groupBy(ended, (end) => end.state))
          addJobEvent(
            sql,
            alike.map(({ job }) => job),
            state,
            alike[0]?.error,
          );
        queueResolving(sql, outcomes[0]?.[0].priority ?? 'NORMAL');
        queue.forgetOldJobs(sql);
        return changes;
      }),

    removeSource: (source) =>
      sql.write(() => {
        const paths = sql.column<string>('SELECT path FROM entries WHERE source = :source ORDER BY id', { source });
        const writes = new EntryWrites(sql);
        for (const path of paths) writes.delete(source, path);
        writes.finish();
        replaceAttachments(sql, source, { attachments: [], unlisted: [], kept: [] });
        sql.run(`DELETE FROM descriptions WHERE substr(path, 1, instr(path, '/') - 1) = ?`, source);
        sql.run('DELETE FROM overviews WHERE ? IN (SELECT value FROM json_each(sources))', source);
        sql.run('DELETE FROM jobs WHERE source = ?', source);
        putFacts(sql, source, undefined);
        sql.run('DELETE FROM sources WHERE name = ?', source);
        queueResolving(sql, 'NORMAL');
        return paths.length;
      }),
  };
}

function queueResolving(sql: Connection, priority: Priority): void {
  if (hasDueLinks(sql) || hasDueMentions(sql)) queue.queueForCatalog(sql, 'resolve', priority);
}

function recordSurvey(sql: Connection, source: string, error: string | undefined): void {
  sql.run(
    `INSERT INTO sources (name, surveyed_at, error) VALUES (?, ?, ?)
     ON CONFLICT DO UPDATE SET surveyed_at = coalesce(excluded.surveyed_at, surveyed_at), error = excluded.error`,
    source,
    error === undefined ? Date.now() : null,
    error ?? null,
  );
  // A tool can be called for as long as its server answers.
  sql.run(`UPDATE entries SET status = :status WHERE source = :source AND kind = 'tool' AND status <> :status`, {
    source,
    status: error === undefined ? 'active' : 'inactive',
  });
}
