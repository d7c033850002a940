// The transactions that end a job. Each writes the job's results, the jobs that follow and the events together.

import { groupBy } from '../../../support/records.js';
import type { Change, Job, JobRequest, Outcome, Plan, Priority } from '../writer.js';
import type { Sql, Transaction } from './database.js';
import { dropDescriptions } from './descriptions.js';
import { addEvents, jobEvent, type NewEvent } from './events.js';
import { markOutdatedJoins } from './joins/marks.js';
import { kindHas } from './kind-condition.js';
import { dropQueriesOfSource } from './prune-usage.js';
import * as queue from './queue.js';
import { startGeneration } from './read-cache.js';
import { startsWith } from './scope.js';
import { retryUnresolved } from './usage-progress.js';
import { type Edit, writeEntries } from './write-entries.js';
import { replaceAttachments } from './write-links.js';
import { putFacts } from './write-mentions.js';
import { putProfiles, type TakenProfile } from './write-profiles.js';

const CHANGES_PRUNED_AT_ONCE = 20_000;
const ENTRIES_REMOVED_AT_ONCE = 2000;
const MANY_JOBS = 5000;

export async function commitPlan(
  sql: Transaction,
  lease: string,
  job: Job,
  plan: Plan,
  next: JobRequest[] = [],
): Promise<void> {
  const [ended] = await queue.finish(sql, lease, [{ job }]);
  if (!ended) return;
  const { source } = job;
  if (!ended.isOutdated) {
    await recordSurvey(sql, source, plan.error);
    await sql.run(`UPDATE sources SET can_write = ${plan.canWrite === true}, warning = :warning WHERE name = :source`, {
      source,
      warning: plan.warning,
    });
    await putFacts(sql, source, plan.facts && { ...plan.facts, gaps: plan.kept });
    await replaceAttachments(sql, source, plan);
    await putRowCounts(sql, plan.rowCounts);
    await queue.enqueue(sql, [...plan.reads, ...plan.profiles, ...next]);
    // A planner that expects few jobs sorts them all for each claim.
    if (plan.reads.length + plan.profiles.length >= MANY_JOBS) await sql.analyze?.('jobs');
    await queueResolving(sql, job.priority);
    await markOutdatedJoins(sql);
    await pruneChanges(sql, plan.changesKeptFrom);
  }
  await addEvents(sql, [jobEvent([job], ended.state)]);
}

export async function commit(
  sql: Transaction,
  lease: string,
  outcomes: [Job, Outcome][],
  next: JobRequest[] = [],
): Promise<Change[]> {
  const ended = await queue.finish(
    sql,
    lease,
    outcomes.map(([job, outcome]) => ({
      job,
      outcome,
      failure: outcome.result === 'failed' ? outcome : undefined,
      isPostponed: outcome.result === 'postponed',
    })),
  );
  const edits: Edit[] = [];
  const profiles: TakenProfile[] = [];
  for (const { job, outcome } of ended.filter(({ isOutdated }) => !isOutdated)) {
    const { source, fingerprint, path } = job;
    if (outcome.result === 'read') edits.push({ source, fingerprint, path: outcome.entry.path, read: outcome });
    if (outcome.result === 'deleted') edits.push({ source, fingerprint, path });
    if (outcome.result === 'profiled') profiles.push({ ...outcome, path, dataVersion: job.item?.dataVersion });
    if (outcome.result === 'failed' && job.task === 'survey') await recordSurvey(sql, source, outcome.error);
  }
  await putProfiles(sql, profiles);
  const changes = await writeEntries(sql, edits);
  await queueResolving(sql, outcomes[0]?.[0].priority ?? 'NORMAL');
  if (ended.length > 0) await queue.enqueue(sql, next);
  await queue.forgetOldJobs(sql);
  const source = edits[0]?.source ?? '';
  if (changes.some(({ kind, change }) => kind === 'table' && change !== 'deleted')) await retryUnresolved(sql, source);
  const events = changes.map((change) => entryEvent(source, change));
  for (const [first, ...others] of groupBy(ended, ({ state }) => state).values())
    if (first) events.push(jobEvent([first.job, ...others.map(({ job }) => job)], first.state, first.failure?.error));
  await addEvents(sql, events);
  return changes;
}

/** Deletes a batch of a source's entries, and with the last batch all else that it has. Returns how many were deleted. */
export async function removeFromSource(
  sql: Transaction,
  source: string,
): Promise<{ deleted: number; isDone: boolean }> {
  await sql.run('DELETE FROM jobs WHERE source = :source', { source });
  const paths = await sql.column<string>(
    `SELECT path FROM entries WHERE ${startsWith('path', ':folder')} ORDER BY path LIMIT ${ENTRIES_REMOVED_AT_ONCE}`,
    { folder: `${source}/` },
  );
  const changes = await writeEntries(
    sql,
    paths.map((path) => ({ source, fingerprint: '', path })),
  );
  const isDone = paths.length < ENTRIES_REMOVED_AT_ONCE;
  if (isDone) await dropSource(sql, source);
  await addEvents(
    sql,
    changes.map((change) => entryEvent(source, change)),
  );
  return { deleted: paths.length, isDone };
}

async function dropSource(sql: Sql, source: string): Promise<void> {
  await replaceAttachments(sql, source, { attachments: [], unlisted: [], kept: [] });
  await dropDescriptions(sql, source);
  await dropQueriesOfSource(sql, source);
  await sql.run('DELETE FROM past_mentions WHERE source = :source', { source });
  await putFacts(sql, source, undefined);
  await sql.run('DELETE FROM sources WHERE name = :source', { source });
  await queueResolving(sql, 'NORMAL');
}

function entryEvent(source: string, { change, seq, path, kind, details }: Change): NewEvent {
  return { type: `entry.${change}`, source, data: { seq, path, kind, details } };
}

async function queueResolving(sql: Sql, priority: Priority): Promise<void> {
  const [isDue] = await sql.column(
    'SELECT EXISTS (SELECT 1 FROM links WHERE due) OR EXISTS (SELECT 1 FROM mentions WHERE due)',
  );
  if (isDue) await queue.queueForCatalog(sql, 'resolve', priority);
}

/** The newest change always stays, so that no `seq` is used twice. */
async function pruneChanges(sql: Sql, keptFrom = 0): Promise<void> {
  const [oldest] = await sql.all<{ seq: number; at: number }>('SELECT seq, at FROM changes ORDER BY seq LIMIT 1');
  if (!oldest || oldest.at >= keptFrom) return;
  await sql.run('DELETE FROM changes WHERE seq < :end AND at < :keptFrom AND seq < (SELECT max(seq) FROM changes)', {
    end: oldest.seq + CHANGES_PRUNED_AT_ONCE,
    keptFrom,
  });
}

async function putRowCounts(sql: Sql, counts: Plan['rowCounts']): Promise<void> {
  const rowsAt = new Map(counts.map(({ path, rows }) => [path, rows]));
  const entries = await sql.all<{ id: number; path: string }>('SELECT id, path FROM entries WHERE path IN :paths', {
    paths: [...rowsAt.keys()],
  });
  await sql.update(
    'entries',
    entries.map(({ id, path }) => ({ id, row_count: rowsAt.get(path) })),
  );
  if (entries.length > 0) await startGeneration(sql, 'tables');
}

async function recordSurvey(sql: Sql, source: string, error: string | undefined): Promise<void> {
  await sql.insert(
    'sources',
    [{ name: source, surveyed_at: error === undefined ? Date.now() : null, error }],
    'ON CONFLICT (name) DO UPDATE SET surveyed_at = coalesce(excluded.surveyed_at, sources.surveyed_at), error = excluded.error',
  );
  // A tool is active for as long as its server answers.
  const changed = await sql.run(
    `UPDATE entries SET status = :status WHERE source = :source AND ${kindHas('isCallable')} AND status <> :status`,
    {
      source,
      status: error === undefined ? 'active' : 'inactive',
    },
  );
  if (changed > 0) await startGeneration(sql, 'tables');
}
