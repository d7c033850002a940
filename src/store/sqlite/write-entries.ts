import { type ColumnChange, columnChanges } from '../../core/column-changes.js';
import type { Column, Kind } from '../../core/entry.js';
import type { PackedEntry, SearchFields } from '../../core/packed-entry.js';
import { leafOf } from '../../core/paths.js';
import type { Change, Job, JobRequest, Outcome } from '../writer.js';
import type { Connection } from './connection.js';
import { addEntryEvents } from './events.js';
import { enqueue, queueForCatalog } from './queue.js';
import { indexFamilies } from './write-heads.js';
import { addLinks, addNames, dropLinks, revisit } from './write-links.js';
import { dropMentions, putMentions, revisitMentions } from './write-mentions.js';

type Read = Extract<Outcome, { result: 'read' }>;

interface Existing {
  id: number;
  kind: Kind;
  hash: string;
  fingerprint: string;
  family: string | null;
}

function findExisting(sql: Connection, path: string): Existing | undefined {
  return sql.get('SELECT id, kind, hash, fingerprint, family FROM entries WHERE path = :path', { path });
}

/** The writes to entries in one transaction. */
export class EntryWrites {
  private readonly followUps: JobRequest[] = [];
  private readonly changes: Change[] = [];
  private readonly keys: string[][] = [];
  private readonly unindexed: number[] = [];
  private readonly indexed: [id: number, fields: SearchFields][] = [];
  private readonly families = new Map<string, string>();
  /** The tables and tools among them. */
  private readonly mentionable: string[] = [];
  private touchesTables = false;

  constructor(private readonly sql: Connection) {}

  put(job: Job, read: Read): void {
    const { entry, stamp = null, rows = null } = read;
    const { sql } = this;
    const existing = findExisting(sql, entry.path);
    if (existing?.hash === entry.hash && existing.fingerprint === job.fingerprint) {
      sql.run(
        'UPDATE entries SET stamp = ?, row_count = ?, read_at = ? WHERE path = ?',
        stamp,
        rows,
        Date.now(),
        entry.path,
      );
      if (read.memo)
        sql.run('UPDATE outlines SET shape = ?, memo = ? WHERE id = ?', entry.json.shape, read.memo, existing.id);
      return;
    }
    if (read.followUp) this.followUps.push(read.followUp);
    const details = existing && entry.kind === 'table' ? this.columnChanges(existing.id, entry) : [];
    const lastTargets = existing && this.deleteRows(job.source, existing);
    const id = insertRows(sql, existing?.id, job, read);
    addLinks(sql, id, JSON.parse(entry.json.references), lastTargets);
    this.keys.push(addNames(sql, { path: entry.path, names: JSON.parse(entry.json.names) }, id));
    if (entry.json.mentions) putMentions(sql, id, entry.json.mentions);
    else if (existing) dropMentions(sql, id);
    if (entry.kind !== 'document') this.mentionable.push(entry.path);
    if (entry.search) this.indexed.push([id, entry.search]);
    if (entry.family) this.families.set(entry.family, job.source);
    this.touchesTables ||= entry.kind === 'table';
    // A new way of reading the same content is no change.
    if (existing?.hash !== entry.hash && !read.isRefinement)
      this.log(job.source, entry, existing ? 'modified' : 'added', details);
  }

  delete(source: string, path: string): void {
    const existing = findExisting(this.sql, path);
    // What could never be read may be gone now.
    if (existing?.kind !== 'document') this.mentionable.push(path);
    if (!existing) return;
    this.deleteRows(source, existing);
    dropMentions(this.sql, existing.id);
    this.sql.run('DELETE FROM embeddings WHERE id = ?', existing.id);
    this.sql.run('DELETE FROM links WHERE target_id = ? AND inference IS NOT NULL', existing.id);
    // The id may go to another entry before these links are resolved again.
    this.sql.run(
      `UPDATE links SET state = 'missing', target_id = NULL, target = iif(is_derived, target, NULL) WHERE target_id = ?`,
      existing.id,
    );
    this.log(source, { path, kind: existing.kind }, 'deleted');
  }

  /** FTS5 writes out a segment whenever a statement on many rows begins, so its own rows come last and together. */
  finish(): Change[] {
    enqueue(this.sql, this.followUps);
    if (this.changes[0]) addEntryEvents(this.sql, this.changes[0].seq);
    revisit(this.sql, this.keys.flat());
    revisitMentions(this.sql, this.mentionable);
    indexFamilies(this.sql, this.families);
    if (this.touchesTables) queueForCatalog(this.sql, 'infer', 'NORMAL');
    for (const id of this.unindexed) this.sql.run('DELETE FROM search WHERE rowid = ?', id);
    for (const [id, fields] of this.indexed) {
      this.sql.run(
        'INSERT INTO search (rowid, title, description, headings, body) VALUES (?, ?, ?, ?, ?)',
        id,
        ...fields,
      );
    }
    return this.changes;
  }

  private columnChanges(id: number, entry: PackedEntry): ColumnChange[] {
    const [stored = '{}'] = this.sql.column<string>('SELECT shape FROM outlines WHERE id = :id', { id });
    const columnsOf = (shape: string): Column[] => JSON.parse(shape).table?.columns ?? [];
    return columnChanges(columnsOf(stored), columnsOf(entry.json.shape));
  }

  private deleteRows(source: string, { id, kind, family }: Existing): ReturnType<typeof dropLinks> {
    for (const table of ['entries', 'outlines', 'texts']) this.sql.run(`DELETE FROM ${table} WHERE id = ?`, id);
    this.keys.push(this.sql.column('DELETE FROM names WHERE entry_id = :id RETURNING key', { id }));
    if (family === null) this.unindexed.push(id);
    else this.families.set(family, source);
    this.touchesTables ||= kind === 'table';
    return dropLinks(this.sql, id);
  }

  private log(
    source: string,
    { path, kind }: Pick<PackedEntry, 'path' | 'kind'>,
    change: Change['change'],
    details: ColumnChange[] = [],
  ): void {
    const at = new Date();
    const { lastInsertRowid } = this.sql.run(
      'INSERT INTO changes (at, source, path, kind, change, details) VALUES (?, ?, ?, ?, ?, ?)',
      at.getTime(),
      source,
      path,
      kind,
      change,
      JSON.stringify(details),
    );
    this.changes.push({ seq: Number(lastInsertRowid), at: at.toISOString(), path, kind, change, details });
  }
}

function insertRows(
  sql: Connection,
  formerId: number | undefined,
  job: Job,
  { entry, stamp, rows, memo, modifiedAt }: Read,
): number {
  const { lastInsertRowid: id } = sql.run(
    `INSERT INTO entries (id, source, kind, path, leaf, type, tags, status, trust, stale_after, parse_status, described,
       hash, fingerprint, stamp, row_count, family, modified_at, read_at)
     VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
    formerId ?? null,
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
    rows ?? null,
    entry.family ?? null,
    modifiedAt ?? null,
    Date.now(),
  );
  sql.run(
    'INSERT INTO outlines (id, title, description, parse_errors, anchors, metadata, shape, memo) VALUES (?, ?, ?, ?, ?, ?, ?, ?)',
    id,
    entry.title,
    entry.description ?? null,
    entry.json.parseErrors,
    entry.json.anchors,
    entry.json.metadata,
    entry.json.shape,
    memo ?? null,
  );
  sql.run('INSERT INTO texts (id, passages, body) VALUES (?, ?, ?)', id, entry.json.passages, entry.body ?? null);
  return Number(id);
}
