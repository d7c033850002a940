import type { Kind } from '../../core/entry.js';
import { leavesOf } from '../../core/mentions.js';
import { folderOf } from '../../core/paths.js';
import type { DueMentions, MentionReader } from '../mentions.js';
import { LINK_COLUMNS, type LinkRow, toLink } from './read-links.js';
import { type ChangeRow, toChange } from './read-progress.js';
import { among, type Scope, VISIBLE } from './scope.js';

interface MentionerRow {
  path: string;
  kind: Kind;
  status: string | null;
  written: string;
  memory: string;
  turn: number;
}

export function mentionReader(scope: Scope): MentionReader {
  return {
    dueMentions: async (limit) => scope.atOnce(() => dueMentions(scope, limit)),

    drift: async (paths) =>
      scope
        .all<{ path: string; found: string }>(
          `SELECT path, found FROM entries e CROSS JOIN drift d USING (id)
           WHERE path ${among('paths')} AND ${VISIBLE} AND d.source ${among('permitted')} ORDER BY path, place`,
          { paths },
        )
        .map(({ path, found }) => ({ path, ...JSON.parse(found) })),

    dependents: async (paths) =>
      scope
        .all<LinkRow>(
          `WITH found AS (
             SELECT l.id, t.path FROM entries t CROSS JOIN links l ON l.target_id = t.id WHERE t.path ${among('paths')} UNION ALL
             SELECT id, coalesce(last_target, expected) AS path FROM links INDEXED BY links_broken
             WHERE state IN ('missing', 'missing_anchor') AND target_id IS NULL AND path ${among('paths')})
           SELECT ${LINK_COLUMNS}, found.path AS target FROM found CROSS JOIN links l USING (id)
           CROSS JOIN entries e ON e.id = l.entry_id WHERE ${VISIBLE} ORDER BY e.path, l.line, l.id`,
          { paths },
        )
        .map(toLink),

    history: async (path, limit) =>
      scope
        .all<ChangeRow>(
          `SELECT seq, at, path, kind, change, details FROM changes e
           WHERE path = :path AND kind <> 'document' AND ${VISIBLE} ORDER BY seq DESC LIMIT :limit`,
          { path, limit },
        )
        .map(toChange),
  };
}

function dueMentions(scope: Scope, limit: number): DueMentions {
  const entries = scope
    .all<MentionerRow>(
      `SELECT path, kind, status, written, memory, turn FROM mentions INDEXED BY mentions_due CROSS JOIN entries USING (id)
       WHERE due LIMIT :limit`,
      { limit },
    )
    .map(({ status, written, memory, ...row }) => ({
      ...row,
      status: status ?? undefined,
      mentions: JSON.parse(written),
      memory: JSON.parse(memory),
    }));
  if (entries.length === 0) return { entries, targets: [], sources: [], folders: [], unread: [] };
  const unread = scope.column<string>(
    `SELECT path FROM sources CROSS JOIN jobs ON source = name
     WHERE facts IS NOT NULL AND task = 'read' AND state <> 'completed' AND sighting IS NOT NULL`,
  );
  return {
    entries,
    targets: scope
      .all<{ path: string; parse_status: string; shape: string }>(
        `SELECT path, parse_status, shape FROM entries CROSS JOIN outlines USING (id)
         WHERE leaf ${among('leaves')} AND kind <> 'document' ORDER BY +path`,
        { leaves: leavesOf(entries.flatMap(({ mentions }) => mentions)) },
      )
      .map(({ path, parse_status, shape }) => ({
        path,
        table: JSON.parse(shape).table,
        isPartial: parse_status !== 'ok',
      })),
    sources: scope
      .all<{ name: string; facts: string }>('SELECT name, facts FROM sources WHERE facts IS NOT NULL ORDER BY name')
      .map(({ name, facts }) => ({ name, ...JSON.parse(facts) })),
    folders: [...new Set([...scope.column<string>('SELECT DISTINCT folder FROM heads'), ...unread.map(folderOf)])],
    unread,
  };
}
