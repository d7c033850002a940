import type { Profile } from '../../../model/profile.js';
import type { Sql } from './database.js';
import { indexFamilies } from './write-heads.js';

/** Does nothing if the entry has changed or been deleted since the sample was taken. */
export async function putProfile(
  sql: Sql,
  path: string,
  hash: string,
  profile: Profile,
  dataVersion?: string,
): Promise<void> {
  const [entry] = await sql.all<{ id: number; family: string; source: string }>(
    `UPDATE entries SET profiled_at = :now, profiled_rows = row_count, profiled_version = :dataVersion WHERE path = :path AND hash = :hash
     RETURNING id, family, source`,
    { path, hash, dataVersion, now: Date.now() },
  );
  if (!entry) return;
  await sql.update('outlines', [{ id: entry.id, profile: JSON.stringify(profile) }]);
  await indexFamilies(sql, new Map([[entry.family, entry.source]]));
}
