import { sourceOf } from '../../../model/paths.js';
import type { EventReader, StoredEvent } from '../reader.js';
import type { Job, JobState } from '../writer.js';
import type { Transaction } from './database.js';
import type { ScopedReader } from './scope.js';

const EVENTS_KEPT = 100_000;

export interface NewEvent {
  type: string;
  /** Empty for an event that belongs to no source. Every caller who may see its type then gets it. */
  source: string;
  data: object;
}

/**
 * Appends to the event log. The lock is held until the commit, so that ids become visible in order and without gaps.
 * Call this at the end of a transaction, and take no other lock after it.
 */
export async function addEvents(sql: Transaction, events: NewEvent[]): Promise<void> {
  if (events.length === 0) return;
  await sql.lock('events');
  const [last = 0] = await sql.column<number>('SELECT coalesce(max(id), 0) FROM events');
  const at = Date.now();
  await sql.insert(
    'events',
    events.map(({ type, source, data }, place) => ({
      id: last + place + 1,
      at,
      source,
      type,
      data: JSON.stringify(data),
    })),
  );
  const lastDropped = last + events.length - EVENTS_KEPT;
  if (lastDropped > 0) await sql.run('DELETE FROM events WHERE id <= :lastDropped', { lastDropped });
  await sql.announce();
}

/** One event for all the jobs of a batch that reached the same state. */
export function jobEvent(jobs: [Job, ...Job[]], state: JobState, error?: string): NewEvent {
  const [{ id, source, task, priority, path }] = jobs;
  const ofSingleJob = jobs.length === 1 && { job: id, path };
  return {
    type: 'job.updated',
    source,
    data: { source: source || undefined, task, priority, state, jobs: jobs.length, ...ofSingleJob, error },
  };
}

export function eventReader(scope: ScopedReader): EventReader {
  return {
    eventRange: async () =>
      (await scope.one<{ first: number; last: number }>(
        'SELECT coalesce((SELECT min(id) FROM events), 1) AS first, coalesce((SELECT max(id) FROM events), 0) AS last',
      )) ?? { first: 1, last: 0 },

    async events(after, upTo) {
      const partlyVisible = [...new Set(scope.singleEntries.map(sourceOf))];
      const rows = await scope.all<Omit<StoredEvent, 'data'> & { data: string; source: string }>(
        `SELECT id, at, type, data, source FROM events WHERE id > :after AND id <= :upTo
           AND (source = '' OR source IN :sources OR (source IN :partlyVisible AND type <> 'job.updated')) ORDER BY id`,
        { after, upTo, partlyVisible },
      );
      return rows.flatMap(({ source, ...row }) => {
        const data = JSON.parse(row.data);
        return !partlyVisible.includes(source) || scope.singleEntries.includes(data.path) ? { ...row, data } : [];
      });
    },
  };
}
