import { resolveReference, type Target, type TargetIndex, type TargetKey } from '../../../model/references.js';
import { groupBy, memoize } from '../../../support/records.js';
import type { Sql } from './database.js';

interface DueLink {
  id: number;
  path: string;
  expected: string;
  last_target: string | null;
  key: string;
  anchor: string | null;
  other_key: string | null;
  other_anchor: string | null;
}

export async function resolveLinks(sql: Sql, limit: number): Promise<number> {
  const due = await sql.all<DueLink>(
    `SELECT l.id, path, expected, last_target, key, anchor, other_key, other_anchor
     FROM (SELECT * FROM links INDEXED BY links_due WHERE due ORDER BY id LIMIT :limit) l CROSS JOIN entries ON entries.id = entry_id`,
    { limit },
  );
  const links = due.map((link) => ({ ...link, readings: targetKeysOf(link) }));
  const targets = await loadTargets(
    sql,
    links.flatMap(({ readings }) => readings),
  );
  const rows = links.map((link) => {
    const { state, target, entryId } = resolveReference(link.path, link, targets);
    const found = entryId !== undefined || state === 'file' ? target : null;
    return { id: link.id, due: 0, state, target_id: entryId, target: found, last_target: found ?? link.last_target };
  });
  await sql.update('links', rows);
  return due.length;
}

function targetKeysOf({ key, anchor, other_key, other_anchor }: DueLink): [TargetKey] | [TargetKey, TargetKey] {
  const first = { key, anchor: anchor ?? undefined };
  return other_key === null ? [first] : [first, { key: other_key, anchor: other_anchor ?? undefined }];
}

/** Loads everything that resolving these keys needs, in three queries. */
async function loadTargets(sql: Sql, targetKeys: TargetKey[]): Promise<TargetIndex> {
  const unlistedBySource = await sql.column<string>('SELECT unlisted FROM sources');
  const unlisted = unlistedBySource.flatMap((json): string[] => JSON.parse(json));
  const names = await sql.all<{ key: string; path: string; rank: number; entry_id: number | null }>(
    'SELECT key, path, rank, entry_id FROM names WHERE key IN :keys',
    { keys: [...new Set(targetKeys.map(({ key }) => key))] },
  );
  const byKey = groupBy(
    names.map(({ entry_id, ...name }): Target & { key: string } => ({ ...name, entryId: entry_id ?? undefined })),
    ({ key }) => key,
  );
  const anchored = new Set(targetKeys.flatMap(({ key, anchor }) => (anchor === undefined ? [] : key)));
  const outlines = await sql.all<{ id: number; anchors: string }>('SELECT id, anchors FROM outlines WHERE id IN :ids', {
    ids: names.flatMap(({ key, entry_id }) => (entry_id !== null && anchored.has(key) ? entry_id : [])),
  });
  const anchors = new Map(outlines.map(({ id, anchors }) => [id, anchors]));
  return {
    named: (key) => byKey.get(key) ?? [],
    anchorsOf: memoize((id: number) => new Set<string>(JSON.parse(anchors.get(id) ?? '[]'))),
    isUnlisted: (path) => unlisted.some((prefix) => path.startsWith(prefix)),
  };
}
