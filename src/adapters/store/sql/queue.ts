// The job queue. A process claims a batch of jobs under a lease, renews the lease while it works, and then finishes
// them. If a lease runs out, its jobs go back in the queue.
import { randomUUID } from 'node:crypto';
import {
  ANY_SOURCE,
  type Batch,
  type ClaimOptions,
  type Job,
  type JobRequest,
  type JobState,
  PRIORITIES,
  type Priority,
  type Task,
} from '../writer.js';
import type { Sql, Transaction } from './database.js';
import { addEvents, jobEvent } from './events.js';

const COMPLETED_JOBS_KEPT = 1000;
/** A profile may be slow, so a batch takes only a share of those that wait, and leaves the rest to other batches. */
const SHARE_OF_PROFILES = 0.25;

/**
 * A failed refresh is kept only so that its caller can look it up. No survey retries it, and its path may be a typo,
 * so it does not count as a problem of the catalog.
 */
export const FAILED_REFRESH = `(state = 'failed' AND task = 'refresh')`;

interface JobRow {
  id: number;
  source: string;
  fingerprint: string;
  task: Task;
  path: string;
  priority: number;
  is_full: number;
  may_empty: number;
  item: string | null;
  failures: number;
}

export interface JobResult {
  job: Job;
  failure?: { error: string; retryAt?: number };
  isPostponed?: boolean;
}

/**
 * `isOutdated` means that the job's item or fingerprint has changed since it was claimed, so its result must be
 * dropped.
 */
export type FinishedJob<Result> = Result & { state: JobState; isOutdated: boolean };

const RELEASE_JOBS = `UPDATE jobs SET state = 'pending', again = false, owner = NULL, lease = NULL, lease_until = NULL`;
const RUNNING_JOBS = `SELECT id FROM jobs WHERE state = 'in_progress'`;
/** A statement can be understood only once the tables that it names have been read. */
const WAITS_FOR_TABLES = `task IN ('history', 'learn') AND EXISTS (SELECT 1 FROM jobs other
  WHERE other.state IN ('pending', 'in_progress', 'retrying') AND other.fingerprint = jobs.fingerprint AND other.task = 'read')`;
/** Each batch of tables that is read, or attached to a project, asks for the joins again. One run after the last will do. */
const WAITS_FOR_BATCHES = `task = 'infer' AND EXISTS (SELECT 1 FROM jobs other WHERE other.state = 'in_progress' AND (other.task = 'resolve'
  OR other.task = 'read' AND EXISTS (SELECT 1 FROM join_tables t WHERE is_changed AND t.source = other.source)))`;
const DUE_JOBS = `SELECT id, source, fingerprint, task, path, priority, is_full, may_empty, item, failures FROM jobs INDEXED BY jobs_waiting
             WHERE state IN ('pending', 'retrying') AND run_after <= :now`;

/** A waiting job takes the newer request's input and the higher priority. A running one is marked to run again. */
export async function enqueue(sql: Sql, requests: JobRequest[]): Promise<number[]> {
  const rows = requests.map(({ source, task, path, fingerprint, priority, full, mayEmpty, item }) => ({
    source,
    task,
    path,
    fingerprint,
    priority: PRIORITIES.indexOf(priority),
    is_full: full ? 1 : 0,
    may_empty: mayEmpty ? 1 : 0,
    item: JSON.stringify(item),
  }));
  // An upsert may touch a row only once, so only the last of equal requests is kept.
  const distinct = new Map(rows.map((row) => [`${row.source} ${row.task} ${row.path}`, row]));
  const queued = await sql.insert<{ id: number }>(
    'jobs',
    [...distinct.values()],
    `ON CONFLICT (source, task, path) WHERE state <> 'completed' DO UPDATE SET
       fingerprint = excluded.fingerprint,
       item = excluded.item,
       priority = CASE WHEN jobs.state = 'failed' OR excluded.priority < jobs.priority THEN excluded.priority ELSE jobs.priority END,
       is_full = excluded.is_full OR (jobs.is_full AND jobs.state <> 'failed'),
       may_empty = excluded.may_empty OR (jobs.may_empty AND jobs.state <> 'failed'),
       failures = CASE WHEN jobs.state = 'failed' THEN 0 ELSE jobs.failures END,
       again = jobs.state = 'in_progress',
       state = CASE WHEN jobs.state = 'failed' THEN 'pending' ELSE jobs.state END
     RETURNING id`,
  );
  return queued.map(({ id }) => id);
}

/** Divides time into periods by the store's clock, and queues only the first request in each period. */
export async function enqueueOnce(sql: Sql, requests: JobRequest[], periodMs: number): Promise<number[]> {
  const keyOf = ({ fingerprint, task }: JobRequest): string => `${fingerprint} ${task}`;
  const [at] = await sql.column<number>('SELECT now_ms()');
  const taken = await sql.insert<{ key: string }>(
    'schedules',
    requests.map((request) => ({ key: keyOf(request), at })),
    `ON CONFLICT (key) DO UPDATE SET at = excluded.at WHERE schedules.at / ${periodMs} <> excluded.at / ${periodMs} RETURNING key`,
  );
  return enqueue(
    sql,
    requests.filter((request) => taken.some(({ key }) => key === keyOf(request))),
  );
}

/** Queues work on the whole catalog, which any process may do. */
export async function queueForCatalog(sql: Sql, task: 'resolve' | 'infer', priority: Priority): Promise<void> {
  await enqueue(sql, [{ source: ANY_SOURCE, fingerprint: ANY_SOURCE, task, path: '', priority }]);
}

export async function claim(
  sql: Transaction,
  { owner, fingerprints, leaseMs, maxJobs, maxBytes }: ClaimOptions,
): Promise<Batch | undefined> {
  const now = Date.now();
  await sql.run(`${RELEASE_JOBS} WHERE id IN (${RUNNING_JOBS} AND lease_until < now_ms() FOR UPDATE SKIP LOCKED)`);
  const [first, second] = await sql.all<JobRow>(
    `${DUE_JOBS} AND fingerprint IN :fingerprints AND NOT (${WAITS_FOR_TABLES}) AND NOT (${WAITS_FOR_BATCHES})
     ORDER BY priority, id LIMIT 2 FOR UPDATE SKIP LOCKED`,
    { now, fingerprints },
  );
  // Other work of the same priority goes before inferring joins, as it could require another run.
  const head = first?.task === 'infer' && second?.priority === first.priority ? second : first;
  if (!head) return undefined;

  const jobs: Batch['jobs'] = [toJob(head)];
  let bytes = jobs[0].item?.bytes ?? 0;
  const isBatchable = (head.task === 'read' || head.task === 'profile') && !jobs[0].item?.isSlow;
  const followers = await sql.all<JobRow>(
    `${DUE_JOBS} AND priority = :priority AND id > :id AND fingerprint = :fingerprint AND task = :task ORDER BY id LIMIT :limit FOR UPDATE SKIP LOCKED`,
    { ...head, now, limit: isBatchable ? maxJobs - 1 : 0 },
  );
  const share = head.task === 'profile' ? SHARE_OF_PROFILES : 1;
  for (const job of followers.slice(0, share * followers.length).map(toJob)) {
    bytes += job.item?.bytes ?? 0;
    if (bytes > maxBytes) break;
    jobs.push(job);
  }

  const lease = randomUUID();
  await sql.run(
    `UPDATE jobs SET state = 'in_progress', owner = :owner, lease = :lease, lease_until = now_ms() + :leaseMs WHERE id IN :ids`,
    { owner, lease, leaseMs, ids: jobs.map((job) => job.id) },
  );
  await addEvents(sql, [jobEvent(jobs, 'in_progress')]);
  return { lease, jobs };
}

export async function renewLeases(sql: Sql, owner: string, leaseMs: number): Promise<void> {
  await sql.run(
    `UPDATE jobs SET lease_until = now_ms() + :leaseMs WHERE id IN (${RUNNING_JOBS} AND owner = :owner FOR UPDATE SKIP LOCKED)`,
    { owner, leaseMs },
  );
}

export async function release(sql: Sql, owner: string): Promise<void> {
  await sql.run(`${RELEASE_JOBS} WHERE state = 'in_progress' AND owner = :owner`, { owner });
}

/**
 * Ends the jobs that still hold this lease, and returns them. A job that was requested again meanwhile goes back in the
 * queue.
 */
export async function finish<Result extends JobResult>(
  sql: Sql,
  lease: string,
  results: Result[],
): Promise<FinishedJob<Result>[]> {
  const rows = await sql.all<Pick<JobRow, 'id' | 'item' | 'fingerprint' | 'failures'> & { again: number }>(
    'SELECT id, item, fingerprint, failures, again FROM jobs WHERE id IN :ids AND lease = :lease FOR UPDATE',
    { ids: results.map(({ job }) => job.id), lease },
  );
  const leased = new Map(rows.map((row) => [row.id, row]));
  const ended = results.flatMap((result) => {
    const { job, failure } = result;
    const row = leased.get(job.id);
    if (!row) return [];
    const state = result.isPostponed ? 'pending' : stateAfter(failure);
    const isOutdated = row.item !== (JSON.stringify(job.item) ?? null) || row.fingerprint !== job.fingerprint;
    return { ...result, state, isOutdated, row };
  });
  await sql.update(
    'jobs',
    ended.map(({ row: { id, again, failures }, state, failure }) => ({
      id,
      state: again ? 'pending' : state,
      failures: again ? 0 : failures + (failure ? 1 : 0),
      run_after: again ? 0 : (failure?.retryAt ?? 0),
      error: failure?.error,
      again: 0,
      owner: null,
      lease: null,
      lease_until: null,
    })),
  );
  return ended;
}

function stateAfter(failure: JobResult['failure']): JobState {
  if (!failure) return 'completed';
  return failure.retryAt === undefined ? 'failed' : 'retrying';
}

/** `id + 0` keeps either engine from walking backward through all the jobs that wait. */
export async function forgetOldJobs(sql: Sql): Promise<void> {
  await sql.run(
    `DELETE FROM jobs WHERE (state = 'completed' OR ${FAILED_REFRESH})
       AND id + 0 <= (SELECT id FROM jobs WHERE state = 'completed' ORDER BY id + 0 DESC LIMIT 1 OFFSET ${COMPLETED_JOBS_KEPT})`,
  );
}

function toJob({ priority, is_full, may_empty, item, ...row }: JobRow): Job {
  return {
    ...row,
    priority: PRIORITIES[priority] ?? 'NORMAL',
    full: Boolean(is_full),
    mayEmpty: Boolean(may_empty),
    item: item === null ? undefined : JSON.parse(item),
  };
}
