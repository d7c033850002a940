import type { Profile } from '../../core/profile.js';
import { indexText } from '../../text/terms.js';
import type { Connection } from './connection.js';

/** Does nothing if the entry has changed since the sample, or is gone. */
export function putProfile(sql: Connection, path: string, hash: string, profile: Profile): void {
  const [id] = sql.column<number>(
    'UPDATE entries SET profiled_at = :now, profiled_rows = row_count WHERE path = :path AND hash = :hash RETURNING id',
    { path, hash, now: Date.now() },
  );
  if (id === undefined) return;
  sql.run('UPDATE outlines SET profile = ? WHERE id = ?', JSON.stringify(profile), id);
  const values = profile.columns.flatMap((column) => column.values ?? []);
  sql.run('UPDATE search SET samples = ? WHERE rowid = ?', indexText(values.join('\n')), id);
}
