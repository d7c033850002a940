import type { EventReader, StoredEvent } from '../reader.js';
import type { Job, JobState } from '../writer.js';
import type { Connection } from './connection.js';
import { among, type Scope } from './scope.js';

const EVENTS_KEPT = 100_000;

/** Without a source, it is for every caller who may see its type. */
export function addEvent(sql: Connection, type: string, source: string, data: object): void {
  const { lastInsertRowid } = sql.run(
    'INSERT INTO events (source, type, data) VALUES (?, ?, ?)',
    source,
    type,
    JSON.stringify(data),
  );
  sql.run('DELETE FROM events WHERE id <= ?', Number(lastInsertRowid) - EVENTS_KEPT);
}

export function addEntryEvents(sql: Connection, fromSeq: number): void {
  sql.run(
    `INSERT INTO events (source, type, data)
     SELECT source, 'entry.' || change, json_object('seq', seq, 'path', path, 'kind', kind, 'details', json(details))
     FROM changes WHERE seq >= ? ORDER BY seq`,
    fromSeq,
  );
}

/** One event for all the jobs of a batch that came to the same state. */
export function addJobEvent(sql: Connection, jobs: Job[], state: JobState, error?: string): void {
  const [first] = jobs;
  if (!first) return;
  const { id, source, task, priority, path } = first;
  const alone = jobs.length === 1 && { job: id, path };
  addEvent(sql, 'job.updated', source, { source, task, priority, state, jobs: jobs.length, ...alone, error });
}

export function eventReader(scope: Scope): EventReader {
  return {
    eventRange: async () =>
      scope.all<{ first: number; last: number }>(
        'SELECT coalesce((SELECT min(id) FROM events), 1) AS first, coalesce((SELECT max(id) FROM events), 0) AS last',
      )[0] ?? { first: 1, last: 0 },

    events: async (after, upTo) =>
      scope
        .all<Omit<StoredEvent, 'data'> & { data: string }>(
          `SELECT id, at, type, data FROM events WHERE id > :after AND id <= :upTo AND (source = '' OR source ${among('sources')}) ORDER BY id`,
          { after, upTo },
        )
        .map((row) => ({ ...row, data: JSON.parse(row.data) })),
  };
}
