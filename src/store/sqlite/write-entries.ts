import type { Entry, Kind } from '../../core/entry.js';
import { leafOf } from '../../core/paths.js';
import type { SearchFields } from '../search-fields.js';
import type { Change, Job } from '../writer.js';
import type { Connection } from './connection.js';
import { addNames, dropNames, replaceLinks } from './write-links.js';

interface Existing {
  id: number;
  kind: Kind;
  hash: string;
  fingerprint: string;
}

function findExisting(sql: Connection, path: string): Existing | undefined {
  return sql.get('SELECT id, kind, hash, fingerprint FROM entries WHERE path = :path', { path });
}

/** Whether the entry is stored just so already. */
export function isStored(sql: Connection, job: Job, entry: Entry): boolean {
  const existing = findExisting(sql, entry.path);
  return existing?.hash === entry.hash && existing.fingerprint === job.fingerprint;
}

export function touchEntry(sql: Connection, path: string, stamp: string | undefined): void {
  sql.run('UPDATE entries SET stamp = ?, read_at = ? WHERE path = ?', stamp ?? null, Date.now(), path);
}

/** Returns no change if only the way of reading it was new. */
export function putEntry(
  sql: Connection,
  job: Job,
  entry: Entry,
  stamp: string | undefined,
  fields: SearchFields,
): Change | undefined {
  const existing = findExisting(sql, entry.path);
  if (existing) deleteRows(sql, existing.id);
  const id = Number(
    sql.run(
      `INSERT INTO entries (id, source, kind, path, leaf, type, tags, status, trust, stale_after, parse_status, described,
         hash, fingerprint, stamp, read_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
      existing?.id ?? null,
      job.source,
      entry.kind,
      entry.path,
      leafOf(entry.path),
      entry.type ?? null,
      JSON.stringify(entry.tags),
      entry.status ?? null,
      entry.trust ?? null,
      entry.staleAfter ?? null,
      entry.parseStatus,
      entry.description ? 1 : 0,
      entry.hash,
      job.fingerprint,
      stamp ?? null,
      Date.now(),
    ).lastInsertRowid,
  );
  sql.run(
    'INSERT INTO outlines (id, title, description, parse_errors, anchors, metadata, shape) VALUES (?, ?, ?, ?, ?, ?, ?)',
    id,
    entry.title,
    entry.description ?? null,
    JSON.stringify(entry.parseErrors),
    JSON.stringify(entry.anchors),
    JSON.stringify(entry.metadata),
    JSON.stringify({ document: entry.document, table: entry.table }),
  );
  sql.run(
    'INSERT INTO texts (id, passages, body) VALUES (?, ?, ?)',
    id,
    JSON.stringify(entry.passages),
    entry.body ?? null,
  );
  sql.run('INSERT INTO search (rowid, title, description, headings, body) VALUES (?, ?, ?, ?, ?)', id, ...fields);
  addNames(sql, entry, id);
  replaceLinks(sql, id, entry.references);
  if (existing?.hash === entry.hash) return undefined;
  return logChange(sql, job.source, entry, existing ? 'modified' : 'added');
}

export function deleteEntry(sql: Connection, source: string, path: string): Change | undefined {
  const existing = findExisting(sql, path);
  if (!existing) return undefined;
  deleteRows(sql, existing.id);
  replaceLinks(sql, existing.id, []);
  // The id may go to another entry before these links are resolved again.
  sql.run(`UPDATE links SET state = 'missing', target_id = NULL, target = NULL WHERE target_id = ?`, existing.id);
  return logChange(sql, source, { path, kind: existing.kind }, 'deleted');
}

function deleteRows(sql: Connection, id: number): void {
  dropNames(sql, id);
  for (const table of ['entries', 'outlines', 'texts', 'search']) sql.run(`DELETE FROM ${table} WHERE rowid = ?`, id);
}

function logChange(
  sql: Connection,
  source: string,
  { path, kind }: { path: string; kind: Kind },
  change: Change['change'],
): Change {
  const at = new Date();
  const { lastInsertRowid } = sql.run(
    'INSERT INTO changes (at, source, path, kind, change) VALUES (?, ?, ?, ?, ?)',
    at.getTime(),
    source,
    path,
    kind,
    change,
  );
  return { seq: Number(lastInsertRowid), at: at.toISOString(), path, kind, change };
}
