import { sourceOf } from '../../core/paths.js';
import { memoize } from '../../core/records.js';
import { bind, type Reading, type Reference, type Target, type Targets } from '../../core/references.js';
import type { Attachment } from '../../core/source.js';
import type { Plan } from '../writer.js';
import type { Connection } from './connection.js';

/** Returns the keys, for `revisit`. */
export function addNames(sql: Connection, { path, names }: Attachment, entryId: number | null): string[] {
  return names.map(({ key, rank }) => {
    // A file that was an attachment can become an entry, and the other way round.
    sql.run('INSERT OR REPLACE INTO names (key, path, rank, entry_id) VALUES (?, ?, ?, ?)', key, path, rank, entryId);
    return key;
  });
}

/** Marks the links that these keys could bind as due for resolving. */
export function revisit(sql: Connection, keys: string[]): void {
  for (const column of ['key', 'other_key']) {
    sql.run(
      `UPDATE links SET due = 1 WHERE ${column} IN (SELECT value FROM json_each(?)) AND NOT due`,
      JSON.stringify(keys),
    );
  }
}

/** Returns what each link last led to, by its text. */
export function dropLinks(sql: Connection, entryId: number): Map<string, string | null> {
  const dropped = sql.all<{ written: string; last_target: string | null }>(
    'DELETE FROM links WHERE entry_id = :entryId RETURNING written, last_target',
    { entryId },
  );
  return new Map(dropped.map((link) => [link.written, link.last_target]));
}

export function addLinks(
  sql: Connection,
  entryId: number,
  references: Reference[],
  lastTargets?: Map<string, string | null>,
): void {
  for (const { relation, line, written, expected, readings } of references) {
    const [first, other] = readings;
    sql.run(
      `INSERT INTO links (entry_id, due, state, last_target, relation, line, written, expected, key, anchor,
         other_key, other_anchor) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
      entryId,
      first ? 1 : 0,
      first ? 'unchecked' : 'external',
      lastTargets?.get(written) ?? null,
      relation,
      line ?? null,
      written,
      expected,
      first?.key ?? null,
      first?.anchor ?? null,
      other?.key ?? null,
      other?.anchor ?? null,
    );
  }
}

/** Brings a source's attachments and unlisted prefixes up to date. */
export function replaceAttachments(
  sql: Connection,
  source: string,
  plan: Pick<Plan, 'attachments' | 'unlisted' | 'kept'>,
): void {
  const stored = sql
    .all<{ key: string; path: string }>('SELECT key, path FROM names WHERE entry_id IS NULL')
    .filter(({ path }) => sourceOf(path) === source);
  const present = new Set(plan.attachments.map(({ path }) => path));
  const gone = stored.filter(({ path }) => !present.has(path) && !plan.kept.some((prefix) => path.startsWith(prefix)));
  for (const { key, path } of gone) sql.run('DELETE FROM names WHERE key = ? AND path = ?', key, path);
  const storedPaths = new Set(stored.map(({ path }) => path));
  const added = plan.attachments
    .filter(({ path }) => !storedPaths.has(path))
    .flatMap((file) => addNames(sql, file, null));
  revisit(sql, [...gone.map(({ key }) => key), ...added]);

  const { changes } = sql.run(
    'UPDATE sources SET unlisted = :unlisted WHERE name = :source AND unlisted <> :unlisted',
    {
      source,
      unlisted: JSON.stringify(plan.unlisted),
    },
  );
  if (changes > 0) sql.run(`UPDATE links SET due = 1 WHERE state IN ('missing', 'unchecked')`);
}

export function hasDueLinks(sql: Connection): boolean {
  return sql.get('SELECT 1 FROM links WHERE due LIMIT 1') !== undefined;
}

interface DueLink {
  id: number;
  path: string;
  expected: string;
  key: string;
  anchor: string | null;
  other_key: string | null;
  other_anchor: string | null;
}

export function resolveLinks(sql: Connection, limit: number): number {
  const due = sql.all<DueLink>(
    `SELECT links.id, path, expected, key, anchor, other_key, other_anchor
     FROM links INDEXED BY links_due CROSS JOIN entries ON entries.id = entry_id WHERE due LIMIT :limit`,
    { limit },
  );
  const targets = storedTargets(sql);
  for (const link of due) {
    const first: Reading = { key: link.key, anchor: link.anchor ?? undefined };
    const readings: Reference['readings'] =
      link.other_key === null ? [first] : [first, { key: link.other_key, anchor: link.other_anchor ?? undefined }];
    const { state, target, entryId } = bind(link.path, { expected: link.expected, readings }, targets);
    const found = entryId !== undefined || state === 'file' ? target : null;
    sql.run(
      `UPDATE links SET due = 0, state = ?, target_id = ?, target = ?, last_target = coalesce(?, last_target)
       WHERE id = ?`,
      state,
      entryId ?? null,
      found,
      found,
      link.id,
    );
  }
  return due.length;
}

function storedTargets(sql: Connection): Targets {
  const unlisted = sql.column<string>('SELECT value FROM sources, json_each(unlisted)');
  const anchorsOf = memoize(
    (id: number) =>
      new Set(sql.column<string>('SELECT value FROM outlines, json_each(anchors) WHERE outlines.id = :id', { id })),
  );
  return {
    named: memoize((key: string) =>
      sql
        .all<{ path: string; rank: number; entry_id: number | null }>(
          'SELECT path, rank, entry_id FROM names WHERE key = :key',
          { key },
        )
        .map(({ path, rank, entry_id }): Target => ({ path, rank, entryId: entry_id ?? undefined })),
    ),
    anchorsOf,
    isUnlisted: (path) => unlisted.some((prefix) => path.startsWith(prefix)),
  };
}
