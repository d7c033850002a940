import { randomInt } from 'node:crypto';
import { leavesOf, type SourceFacts } from '../../../model/mentions.js';
import { leafOf, sourceOf } from '../../../model/paths.js';
import type { MentionWriter } from '../mentions.js';
import type { Sql } from './database.js';
import { markAttachedChanged } from './joins/marks.js';
import { indexable } from './keys.js';
import { takeMemories } from './past-mentions.js';
import { startGeneration } from './read-cache.js';
import { addAnnotations, addTablePages } from './write-annotations.js';
import { idsOf } from './write-links.js';
import { addFileQueries, dropFileQueries } from './write-usage.js';

const MARK_DUE = 'UPDATE mentions SET due = true, turn = turn + 1';

/**
 * Stores the entries' mentions. The memory of what they last resolved to survives an edit. New mentions are not due
 * for resolving until the catalog has a database or a tool server.
 */
export async function putMentions(sql: Sql, entries: { id: number; path: string; written: string }[]): Promise<void> {
  if (entries.length === 0) return;
  const [due] = await sql.column('SELECT EXISTS (SELECT 1 FROM sources WHERE facts IS NOT NULL)');
  const memories = await takeMemories(
    sql,
    entries.map(({ path }) => path),
  );
  await sql.insert(
    'mentions',
    // The first turn is random, so that an entry which is deleted and added again doesn't repeat an earlier turn.
    entries.map(({ id, path, written }) => ({
      id,
      written,
      memory: memories.get(path) ?? '{}',
      due,
      turn: randomInt(2 ** 40),
    })),
    'ON CONFLICT (id) DO UPDATE SET due = true, turn = mentions.turn + 1, written = excluded.written',
  );
  await sql.run('DELETE FROM mention_keys WHERE id IN :ids', { ids: entries.map(({ id }) => id) });
  await sql.insert(
    'mention_keys',
    entries.flatMap(({ id, written }) => leavesOf(JSON.parse(written)).map((leaf) => ({ leaf: indexable(leaf), id }))),
    'ON CONFLICT DO NOTHING',
  );
}

export async function dropMentions(sql: Sql, entryIds: number[]): Promise<void> {
  if (entryIds.length === 0) return;
  const ids = await sql.column<number>('DELETE FROM mentions WHERE id IN :entryIds RETURNING id', { entryIds });
  if (ids.length === 0) return;
  await sql.run('DELETE FROM mention_keys WHERE id IN :ids', { ids });
  await dropResolutions(sql, ids);
}

/** Marks the mentions that could mean one of these tables or tools as due. */
export async function markMentionsDue(sql: Sql, paths: string[]): Promise<void> {
  if (paths.length === 0) return;
  await sql.run(`${MARK_DUE} WHERE id IN (SELECT id FROM mention_keys WHERE leaf IN :leaves)`, {
    leaves: paths.map(leafOf).map(indexable),
  });
}

/** Stores what resolving needs to know about a source. If that has changed, all mentions become due. */
export async function putFacts(sql: Sql, source: string, facts: SourceFacts | undefined): Promise<void> {
  const changed = await sql.run(
    'UPDATE sources SET facts = :facts WHERE name = :source AND facts IS DISTINCT FROM :facts',
    {
      source,
      facts: JSON.stringify(facts),
    },
  );
  if (changed > 0) await sql.run(MARK_DUE);
}

export async function putResolutions(
  sql: Sql,
  resolutions: Parameters<MentionWriter['putResolutions']>[0],
): Promise<void> {
  const rows = await sql.all<{ id: number; path: string; family: string | null; turn: number }>(
    'SELECT id, path, family, turn FROM entries CROSS JOIN mentions USING (id) WHERE path IN :paths',
    { paths: resolutions.map(({ path }) => path) },
  );
  const stored = new Map(rows.map((row) => [row.path, row]));
  const current = resolutions.flatMap((resolution) => {
    const row = stored.get(resolution.path);
    return row?.turn === resolution.turn ? { ...resolution, id: row.id } : [];
  });
  await sql.update(
    'mentions',
    current.map(({ id, memory }) => ({ id, due: 0, memory: JSON.stringify(memory) })),
  );
  const ids = current.map(({ id }) => id);
  await dropResolutions(sql, ids);

  const links = current.flatMap(({ id, links }) => links.map((link) => ({ ...link, id })));
  const targetIds = await idsOf(
    sql,
    links.map(({ target }) => target),
  );
  await sql.insert(
    'links',
    links.map(({ id, relation, target, column, line }) => ({
      entry_id: id,
      due: 0,
      is_derived: 1,
      relation,
      line,
      anchor: column,
      state: targetIds.has(target) ? 'entry' : 'missing',
      target_id: targetIds.get(target),
      target,
      last_target: target,
      written: target,
      expected: target,
    })),
  );
  await sql.insert(
    'drift',
    current.flatMap(({ id, drift }) =>
      drift.map((found, place) => ({ id, place, source: sourceOf(found.target), found: JSON.stringify(found) })),
    ),
  );

  await addFileQueries(
    sql,
    current.map(({ id, path, queries }) => ({ id, source: sourceOf(path), queries })),
  );

  await addTablePages(sql, current);
  await addAnnotations(sql, current);
  await markAttachedChanged(sql, ids);
  // A project's table is no longer found once it is attached.
  if (rows.some(({ family }) => family !== null)) await startGeneration(sql, 'tables');
}

async function dropResolutions(sql: Sql, ids: number[]): Promise<void> {
  await markAttachedChanged(sql, ids);
  await sql.run('DELETE FROM links WHERE entry_id IN :ids AND is_derived', { ids });
  await dropFileQueries(sql, ids);
  for (const table of ['drift', 'table_pages', 'table_page_postings', 'annotations', 'annotation_postings'])
    await sql.run(`DELETE FROM ${table} WHERE id IN :ids`, { ids });
}
