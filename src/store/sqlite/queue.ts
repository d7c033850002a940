import { randomUUID } from 'node:crypto';
import {
  ANY_SOURCE,
  type Batch,
  type Claim,
  type Job,
  type JobRequest,
  type JobState,
  PRIORITIES,
  type Priority,
  type Task,
} from '../writer.js';
import type { Connection } from './connection.js';
import { addJobEvent } from './events.js';

const COMPLETED_JOBS_KEPT = 1000;

interface JobRow {
  id: number;
  source: string;
  fingerprint: string;
  task: Task;
  path: string;
  priority: number;
  full: number;
  sighting: string | null;
  failures: number;
}

const RELEASE = `UPDATE jobs SET state = 'pending', again = 0, owner = NULL, lease = NULL, lease_until = NULL
                 WHERE state = 'in_progress'`;
const DUE = `SELECT id, source, fingerprint, task, path, priority, full, sighting, failures FROM jobs INDEXED BY jobs_waiting
             WHERE state IN ('pending', 'retrying') AND run_after <= :now`;

/** A waiting job takes the newer request's input and the higher priority. A running one is marked to run again. */
export function enqueue(sql: Connection, requests: JobRequest[]): number[] {
  const rows = requests.map(({ source, task, path, fingerprint, priority, full = false, sighting }) => [
    source,
    task,
    path,
    fingerprint,
    PRIORITIES.indexOf(priority),
    full,
    sighting,
  ]);
  return sql.column<number>(
    `INSERT INTO jobs (source, task, path, fingerprint, priority, full, sighting)
     SELECT value ->> 0, value ->> 1, value ->> 2, value ->> 3, value ->> 4, value ->> 5, value ->> 6
     FROM json_each(:rows) WHERE true
     ON CONFLICT (source, task, path) WHERE state <> 'completed' DO UPDATE SET
       fingerprint = excluded.fingerprint,
       sighting = excluded.sighting,
       priority = iif(state = 'failed', excluded.priority, min(priority, excluded.priority)),
       full = iif(state = 'failed', excluded.full, max(full, excluded.full)),
       failures = iif(state = 'failed', 0, failures),
       again = state = 'in_progress',
       state = iif(state = 'failed', 'pending', state)
     RETURNING id`,
    { rows: JSON.stringify(rows) },
  );
}

/** Queues work on the whole catalog, which any process may do. */
export function queueForCatalog(sql: Connection, task: 'resolve' | 'infer', priority: Priority): void {
  enqueue(sql, [{ source: ANY_SOURCE, fingerprint: ANY_SOURCE, task, path: '', priority }]);
}

export function claim(sql: Connection, { owner, fingerprints, leaseMs, maxJobs, maxBytes }: Claim): Batch | undefined {
  const now = Date.now();
  sql.run(`${RELEASE} AND lease_until < ?`, now);
  const [first, second] = sql.all<JobRow>(
    `${DUE} AND fingerprint IN (SELECT value FROM json_each(:fingerprints)) ORDER BY priority, id LIMIT 2`,
    { now, fingerprints: JSON.stringify(fingerprints) },
  );
  // Inferring reads every table, so it lets the work pass that would make it run again.
  const head = first?.task === 'infer' && second?.priority === first.priority ? second : first;
  if (!head) return undefined;

  const jobs: Batch['jobs'] = [toJob(head)];
  let bytes = jobs[0].sighting?.bytes ?? 0;
  const followers = sql.all<JobRow>(
    `${DUE} AND priority = :priority AND id > :id AND fingerprint = :fingerprint AND task = :task ORDER BY id LIMIT :limit`,
    { ...head, now, limit: head.task === 'read' && !jobs[0].sighting?.isSlow ? maxJobs - 1 : 0 },
  );
  for (const job of followers.map(toJob)) {
    bytes += job.sighting?.bytes ?? 0;
    if (bytes > maxBytes) break;
    jobs.push(job);
  }

  const lease = randomUUID();
  sql.run(
    `UPDATE jobs SET state = 'in_progress', owner = ?, lease = ?, lease_until = ?
     WHERE id IN (SELECT value FROM json_each(?))`,
    owner,
    lease,
    now + leaseMs,
    JSON.stringify(jobs.map((job) => job.id)),
  );
  addJobEvent(sql, jobs, 'in_progress');
  return { lease, jobs };
}

export function renewLeases(sql: Connection, owner: string, leaseMs: number): void {
  sql.run(`UPDATE jobs SET lease_until = ? WHERE state = 'in_progress' AND owner = ?`, Date.now() + leaseMs, owner);
}

export function release(sql: Connection, owner: string): void {
  sql.run(`${RELEASE} AND owner = ?`, owner);
}

/** Whether a job's result may be written. It is `outdated` if a later survey has seen something else there. */
export function standing(sql: Connection, lease: string, job: Job): 'current' | 'outdated' | 'lost' {
  const row = sql.get<Pick<JobRow, 'sighting' | 'fingerprint'>>(
    'SELECT sighting, fingerprint FROM jobs WHERE id = :id AND lease = :lease',
    { id: job.id, lease },
  );
  if (!row) return 'lost';
  const sighting = job.sighting ? JSON.stringify(job.sighting) : null;
  return row.sighting === sighting && row.fingerprint === job.fingerprint ? 'current' : 'outdated';
}

/** Ends a run, and returns how. A job that was asked for again meanwhile goes back in the queue, whatever came of this run. */
export function finish(sql: Connection, job: Job, failure?: { error: string; retryAt?: number }): JobState {
  const state = !failure ? 'completed' : failure.retryAt === undefined ? 'failed' : 'retrying';
  sql.run(
    `UPDATE jobs SET state = iif(again, 'pending', :state), failures = iif(again, 0, failures + :failed),
       run_after = iif(again, 0, :retryAt), error = :error, again = 0, owner = NULL, lease = NULL, lease_until = NULL
     WHERE id = :id`,
    { id: job.id, state, failed: failure ? 1 : 0, retryAt: failure?.retryAt ?? 0, error: failure?.error ?? null },
  );
  return state;
}

export function forgetOldJobs(sql: Connection): void {
  sql.run(
    `DELETE FROM jobs WHERE id IN (SELECT id FROM jobs WHERE state = 'completed' ORDER BY id DESC LIMIT -1 OFFSET ?)`,
    COMPLETED_JOBS_KEPT,
  );
}

function toJob({ priority, full, sighting, ...row }: JobRow): Job {
  return {
    ...row,
    priority: PRIORITIES[priority] ?? 'NORMAL',
    full: Boolean(full),
    sighting: sighting === null ? undefined : JSON.parse(sighting),
  };
}
