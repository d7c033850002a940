import type { Profile } from '../../core/profile.js';
import type { Connection } from './connection.js';
import { indexFamilies } from './write-heads.js';

/** Does nothing if the entry has changed since the sample, or is gone. */
export function putProfile(sql: Connection, path: string, hash: string, profile: Profile): void {
  const entry = sql.get<{ id: number; family: string; source: string }>(
    `UPDATE entries SET profiled_at = :now, profiled_rows = row_count WHERE path = :path AND hash = :hash
     RETURNING id, family, source`,
    { path, hash, now: Date.now() },
  );
  if (!entry) return;
  sql.run('UPDATE outlines SET profile = ? WHERE id = ?', JSON.stringify(profile), entry.id);
  indexFamilies(sql, new Map([[entry.family, entry.source]]));
}
