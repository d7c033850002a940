// How far Pinax has come in an engine's history, and in its own audit log.
import type { AuditedQuery, ProgressReader, StoredCount, UsageProgress } from '../usage.js';
import type { Sql } from './database.js';
import { advanceProgress } from './progress.js';
import type { ScopedReader } from './scope.js';

/** No query may run longer. A record that is still `started` after that belongs to a process that has died. */
const LONGEST_QUERY_MS = 3_600_000;
/** `ask` records the statement of its answer. Its tries, computations, checks and evaluations have other names. */
const IS_LEARNT = `operation IN ('run_query', 'ask')`;
const AFTER_CURSOR = 'id > coalesce((SELECT value FROM progress WHERE key = :cursor), 0)';
/** The cursor must not pass a query that may yet succeed. */
const BEFORE_RUNNING = `id < coalesce((SELECT min(id) FROM audit WHERE ${AFTER_CURSOR} AND outcome = 'started'
  AND ${IS_LEARNT} AND +at > :oldestRunning), ${Number.MAX_SAFE_INTEGER})`;
const UNLEARNT = `FROM audit WHERE ${AFTER_CURSOR} AND ${BEFORE_RUNNING} AND outcome = 'ok' AND ${IS_LEARNT}
  AND instr(sources, :listed) > 0`;

export function progressReader(scope: ScopedReader): ProgressReader {
  return {
    async historyCounts(source, keys) {
      const rows = await scope.all<{ statement: string; calls: number; state: string }>(
        'SELECT statement, calls, state FROM history_counts WHERE source = :source AND statement IN :keys',
        { source, keys },
      );
      return new Map(
        rows.map(({ statement, calls, state }): [string, StoredCount] => [
          statement,
          { calls, isDue: state === 'due' },
        ]),
      );
    },

    async unlearntQueries(source, limit) {
      const rows = await scope.all<Omit<AuditedQuery, 'sources'> & { sources: string }>(
        `SELECT id, at, sources, statement ${UNLEARNT} ORDER BY id LIMIT :limit`,
        { ...auditParameters(source), limit },
      );
      return rows.map((row) => ({ ...row, sources: JSON.parse(row.sources) }));
    },

    async queriedSince(auditId) {
      const lastId = (await scope.value<number>('SELECT coalesce(max(id), 0) FROM audit')) ?? 0;
      const lists = await scope.column<string>(
        `SELECT DISTINCT sources FROM audit WHERE id > :auditId AND id <= :lastId AND outcome = 'ok' AND ${IS_LEARNT}`,
        { auditId: auditId ?? lastId, lastId },
      );
      return { lastId, sources: lists.flatMap((list) => JSON.parse(list)) };
    },
  };
}

/** A job loses its lease when its source is removed or its setting turned off, and must then store nothing more. */
export async function holdsLease(sql: Sql, lease: string): Promise<boolean> {
  const held = await sql.column(`SELECT id FROM jobs WHERE state = 'in_progress' AND lease = :lease`, { lease });
  return held.length > 0;
}

export async function putProgress(sql: Sql, source: string, { counts = [], auditId }: UsageProgress): Promise<void> {
  if (auditId !== undefined) await moveCursor(sql, source, auditId);
  await sql.insert(
    'history_counts',
    counts.map(({ key, calls, isUnresolved }) => ({
      source,
      statement: key,
      calls,
      read_at: Date.now(),
      state: isUnresolved ? 'unresolved' : 'resolved',
    })),
    'ON CONFLICT (source, statement) DO UPDATE SET calls = excluded.calls, read_at = excluded.read_at, state = excluded.state',
  );
}

export async function keepHistoryCounts(sql: Sql, source: string, lease: string, keys: string[]): Promise<boolean> {
  await sql.run('UPDATE history_counts SET read_at = :now WHERE source = :source AND statement IN :keys', {
    source,
    keys,
    now: Date.now(),
  });
  return holdsLease(sql, lease);
}

export async function dropHistoryCounts(sql: Sql, source: string, readBefore = Number.MAX_SAFE_INTEGER): Promise<void> {
  await sql.run('DELETE FROM history_counts WHERE source = :source AND read_at < :readBefore', { source, readBefore });
}

/** A statement that did not fit the catalog may fit it once a table has been added or changed. */
export async function retryUnresolved(sql: Sql, source: string): Promise<void> {
  await sql.run(`UPDATE history_counts SET state = 'due' WHERE source = :source AND state = 'unresolved'`, { source });
}

/** Whether the audit log has queries to learn from. If not, the next look starts at its present end. */
export async function findUnlearnt(sql: Sql, source: string): Promise<boolean> {
  const parameters = auditParameters(source);
  // The end is read first, so that a record which arrives in between is not passed over.
  const [end] = await sql.column<number | null>(`SELECT max(id) FROM audit WHERE ${BEFORE_RUNNING}`, parameters);
  const found = await sql.column(`SELECT id ${UNLEARNT} LIMIT 1`, parameters);
  if (found.length === 0 && end) await moveCursor(sql, source, end);
  return found.length > 0;
}

/** The queries so far will never be learnt, even if the setting is turned on again or another source takes the name. */
export async function skipAuditLog(sql: Sql, source: string): Promise<void> {
  const [end] = await sql.column<number | null>('SELECT max(id) FROM audit');
  if (end) await moveCursor(sql, source, end);
}

async function moveCursor(sql: Sql, source: string, auditId: number): Promise<void> {
  await advanceProgress(sql, cursorKey(source), auditId);
}

/** Under this key, `progress` has the id of the last audit record that the source has learnt from. */
function cursorKey(source: string): string {
  return `learnt ${source}`;
}

function auditParameters(source: string): Record<string, unknown> {
  return { cursor: cursorKey(source), listed: JSON.stringify(source), oldestRunning: Date.now() - LONGEST_QUERY_MS };
}
