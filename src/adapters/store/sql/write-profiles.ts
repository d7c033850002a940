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
  // A profile without a version may have been indexed by an earlier release.
  const [former] = await sql.all<{ profile: string | null }>(
    'SELECT profile FROM entries CROSS JOIN outlines USING (id) WHERE path = :path AND profiled_version IS NOT NULL',
    { path },
  );
  const [entry] = await sql.all<{ id: number; family: string; source: string }>(
    `UPDATE entries SET profiled_at = :now, profiled_rows = row_count, profiled_version = :dataVersion WHERE path = :path AND hash = :hash
     RETURNING id, family, source`,
    { path, hash, dataVersion, now: Date.now() },
  );
  if (!entry) return;
  await sql.update('outlines', [{ id: entry.id, profile: JSON.stringify(profile) }]);
  // Rows change far more often than the set of their values, which may take thousands of postings.
  if (former?.profile && valuesOf(JSON.parse(former.profile)) === valuesOf(profile)) return;
  await indexFamilies(sql, new Map([[entry.family, entry.source]]));
}

function valuesOf({ columns }: Profile): string {
  return JSON.stringify(columns.map(({ column, values, unlisted_values }) => [column, values ?? unlisted_values]));
}
