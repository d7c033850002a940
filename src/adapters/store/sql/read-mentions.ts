import { type Kind, kindsWith } from '../../../model/kinds.js';
import { leavesOf, type Mention } from '../../../model/mentions.js';
import { folderOf } from '../../../model/paths.js';
import type { DueMentions, MentionReader, MentionTargets } from '../mentions.js';
import { settledCurations } from './read-curation.js';
import { lineageReader } from './read-lineage.js';
import { LINK_COLUMNS, type LinkRow, toLink } from './read-links.js';
import { type ScopedReader, VISIBLE } from './scope.js';

interface DueRow {
  path: string;
  kind: Kind;
  status: string | null;
  written: string;
  memory: string;
  turn: number;
}

export function mentionReader(scope: ScopedReader): MentionReader {
  return {
    dueMentions: (limit) => scope.inSnapshot((snapshot) => dueMentions(snapshot, limit)),
    mentionTargets: (mentions) => scope.inSnapshot((snapshot) => mentionTargets(snapshot, mentions)),
    ...lineageReader(scope),
    curations: (paths) => settledCurations(scope, paths),
    hasNotes: async () => (await scope.value('SELECT 1 FROM annotations WHERE note IS NOT NULL LIMIT 1')) !== undefined,

    async drift(paths) {
      const rows = await scope.all<{ path: string; found: string }>(
        `SELECT path, found FROM entries e CROSS JOIN drift d USING (id)
         WHERE path IN :paths AND ${VISIBLE} AND d.source IN :permitted ORDER BY path, place`,
        { paths },
      );
      return rows.map(({ path, found }) => ({ path, ...JSON.parse(found) }));
    },

    async dependents(paths) {
      const rows = await scope.all<LinkRow>(
        `WITH found AS (
           SELECT l.id, t.path FROM entries t CROSS JOIN links l ON l.target_id = t.id WHERE t.path IN :paths UNION ALL
           SELECT id, coalesce(last_target, expected) FROM links INDEXED BY links_broken
           WHERE state IN ('missing', 'missing_anchor') AND target_id IS NULL AND coalesce(last_target, expected) IN :paths)
         SELECT ${LINK_COLUMNS}, found.path AS target FROM found CROSS JOIN links l USING (id)
         CROSS JOIN entries e ON e.id = l.entry_id WHERE ${VISIBLE} ORDER BY e.path, l.line NULLS FIRST, l.id`,
        { paths },
      );
      return rows.map(toLink);
    },
  };
}

async function dueMentions(scope: ScopedReader, limit: number): Promise<DueMentions> {
  const due = await scope.all<DueRow>(
    `SELECT path, kind, status, written, memory, turn
     FROM (SELECT * FROM mentions INDEXED BY mentions_due WHERE due ORDER BY id LIMIT :limit) m CROSS JOIN entries USING (id)`,
    { limit },
  );
  const entries = due.map(({ status, written, memory, ...row }) => ({
    ...row,
    status: status ?? undefined,
    mentions: JSON.parse(written),
    memory: JSON.parse(memory),
  }));
  if (entries.length === 0) return { entries, targets: [], sources: [], folders: [], unread: [] };
  return {
    entries,
    ...(await mentionTargets(
      scope,
      entries.flatMap(({ mentions }) => mentions),
    )),
  };
}

async function mentionTargets(scope: ScopedReader, mentions: Mention[]): Promise<MentionTargets> {
  const unread = await scope.column<string>(
    `SELECT path FROM sources CROSS JOIN jobs ON source = name
     WHERE facts IS NOT NULL AND task = 'read' AND state <> 'completed' AND item IS NOT NULL`,
  );
  const targets = await scope.all<{ path: string; parse_status: string; shape: string }>(
    `SELECT path, parse_status, shape FROM entries CROSS JOIN outlines USING (id)
     WHERE leaf IN :leaves AND +kind IN :kinds ORDER BY +path`,
    { leaves: leavesOf(mentions), kinds: kindsWith('hasSchema') },
  );
  const sources = await scope.all<{ name: string; facts: string }>(
    'SELECT name, facts FROM sources WHERE facts IS NOT NULL ORDER BY name',
  );
  const indexedFolders = await scope.cached('tables', ['folders'], () =>
    scope.column<string>('SELECT DISTINCT folder FROM heads'),
  );
  return {
    targets: targets.map(({ path, parse_status, shape }) => {
      const { table, model } = JSON.parse(shape);
      return { path, table, model, isPartial: parse_status !== 'ok' };
    }),
    sources: sources.map(({ name, facts }) => ({ name, ...JSON.parse(facts) })),
    folders: [...new Set([...indexedFolders, ...unread.map(folderOf)])],
    unread,
  };
}
