// Remembers what a page's mentions resolved to while the page is gone, as on another branch or an unmounted disk.
// Otherwise, when the page comes back, a column that was dropped would look like a word that never was a column.
import type { Sql } from './database.js';

const KEPT_MS = 365 * 86_400_000;

/** Saves the memories of these entries. Call it before the entries are deleted. */
export async function keepMemories(sql: Sql, ids: number[]): Promise<void> {
  if (ids.length === 0) return;
  const now = Date.now();
  const kept = await sql.all<{ path: string; source: string; memory: string }>(
    `SELECT path, source, memory FROM mentions CROSS JOIN entries USING (id) WHERE id IN :ids AND memory <> '{}'`,
    { ids },
  );
  if (kept.length === 0) return;
  await sql.run('DELETE FROM past_mentions WHERE at < :before', { before: now - KEPT_MS });
  await sql.insert(
    'past_mentions',
    kept.map((row) => ({ ...row, at: now })),
    'ON CONFLICT (path) DO UPDATE SET memory = excluded.memory, at = excluded.at',
  );
}

/** Removes the saved memories of these paths, and returns them. */
export async function takeMemories(sql: Sql, paths: string[]): Promise<Map<string, string>> {
  const rows = await sql.all<{ path: string; memory: string }>(
    'DELETE FROM past_mentions WHERE path IN :paths RETURNING path, memory',
    { paths },
  );
  return new Map(rows.map(({ path, memory }) => [path, memory]));
}
