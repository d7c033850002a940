import type { Sql } from './database.js';

/** Records how far some work has come. It never goes back, and returns whether it has moved. */
export async function advanceProgress(sql: Sql, key: string, value: number): Promise<boolean> {
  const moved = await sql.insert(
    'progress',
    [{ key, value }],
    'ON CONFLICT (key) DO UPDATE SET value = excluded.value WHERE progress.value < excluded.value RETURNING key',
  );
  return moved.length > 0;
}
