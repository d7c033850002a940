// Deletes the known queries that are too old, too many, or no longer wanted.
import { HALF_LIFE_MS, type QueryOrigin } from '../../../model/usage.js';
import type { Sql } from './database.js';
import { startsWith } from './scope.js';
import { dropHistoryCounts, findUnlearnt, skipAuditLog } from './usage-progress.js';

/** By then a query has a sixteenth of its weight. */
const MAX_AGE_MS = 4 * HALF_LIFE_MS;
/** The most queries that one source keeps. Those that ran longest ago go first. */
const MAX_QUERIES = { history: 100_000, pinax: 10_000 };
const TASKS = { history: 'history', pinax: 'learn' };

export async function pruneUsage(sql: Sql, source: string, kept: QueryOrigin[]): Promise<{ hasUnlearnt: boolean }> {
  for (const origin of ['history', 'pinax'] as const) {
    if (kept.includes(origin)) await dropOldest(sql, source, origin);
    else await dropOrigin(sql, source, origin);
  }
  return { hasUnlearnt: kept.includes('pinax') && (await findUnlearnt(sql, source)) };
}

export async function dropQueriesOfSource(sql: Sql, source: string): Promise<void> {
  await pruneUsage(sql, source, []);
  await dropWhere(sql, 'source = :source', { source });
}

async function dropOldest(sql: Sql, source: string, origin: keyof typeof MAX_QUERIES): Promise<void> {
  const own = 'source = :source AND origin = :origin';
  await dropWhere(sql, `${own} AND seen_at < :oldest`, { source, origin, oldest: Date.now() - MAX_AGE_MS });
  const beyondCap = `SELECT id FROM known_queries WHERE ${own} ORDER BY seen_at DESC, id DESC
    LIMIT ${Number.MAX_SAFE_INTEGER} OFFSET ${MAX_QUERIES[origin]}`;
  await dropWhere(sql, `id IN (${beyondCap})`, { source, origin });
}

async function dropOrigin(sql: Sql, source: string, origin: keyof typeof MAX_QUERIES): Promise<void> {
  await sql.run('DELETE FROM jobs WHERE source = :source AND task = :task', { source, task: TASKS[origin] });
  await dropWhere(sql, 'source = :source AND origin = :origin', { source, origin });
  if (origin === 'history') return dropHistoryCounts(sql, source);
  await skipAuditLog(sql, source);
  // A query across sources is stored under only one of them.
  const ids = await sql.column(
    `SELECT id FROM query_tables WHERE ${startsWith('path', ':prefix')} AND origin = :origin`,
    {
      prefix: `${source}/`,
      origin,
    },
  );
  await dropWhere(sql, 'id IN :ids', { ids });
}

async function dropWhere(sql: Sql, condition: string, parameters: Record<string, unknown>): Promise<void> {
  await sql.run(`DELETE FROM query_tables WHERE id IN (SELECT id FROM known_queries WHERE ${condition})`, parameters);
  await sql.run(`DELETE FROM known_queries WHERE ${condition}`, parameters);
}
