import { leavesOf, type SourceFacts } from '../../core/mentions.js';
import { leafOf, sourceOf } from '../../core/paths.js';
import { noteCounts } from '../../core/shape-terms.js';
import type { MentionWriter } from '../mentions.js';
import type { Connection } from './connection.js';

const FALL_DUE = 'UPDATE mentions SET due = 1, turn = turn + 1';

/** What they last meant outlasts an edit. Until there is a database or a tool server, they are not due. */
export function putMentions(sql: Connection, id: number, written: string): void {
  sql.run(
    `INSERT INTO mentions (id, due, written) VALUES (?, EXISTS (SELECT 1 FROM sources WHERE facts IS NOT NULL), ?)
     ON CONFLICT DO UPDATE SET due = 1, turn = turn + 1, written = excluded.written`,
    id,
    written,
  );
  sql.run('DELETE FROM mention_keys WHERE id = ?', id);
  for (const leaf of leavesOf(JSON.parse(written))) sql.run('INSERT INTO mention_keys VALUES (?, ?)', leaf, id);
}

export function dropMentions(sql: Connection, id: number): void {
  if (sql.run('DELETE FROM mentions WHERE id = ?', id).changes === 0) return;
  sql.run('DELETE FROM mention_keys WHERE id = ?', id);
  dropResolution(sql, id);
}

/** Marks the mentions that could mean one of these tables or tools as due. */
export function revisitMentions(sql: Connection, paths: string[]): void {
  if (paths.length === 0) return;
  sql.run(
    `${FALL_DUE} WHERE id IN (SELECT id FROM mention_keys WHERE leaf IN (SELECT value FROM json_each(?)))`,
    JSON.stringify(paths.map(leafOf)),
  );
}

export function putFacts(sql: Connection, source: string, facts: SourceFacts | undefined): void {
  const { changes } = sql.run('UPDATE sources SET facts = :facts WHERE name = :source AND facts IS NOT :facts', {
    source,
    facts: facts ? JSON.stringify(facts) : null,
  });
  if (changes > 0) sql.run(FALL_DUE);
}

export function hasDueMentions(sql: Connection): boolean {
  return sql.get('SELECT 1 FROM mentions WHERE due LIMIT 1') !== undefined;
}

export function putResolutions(sql: Connection, resolutions: Parameters<MentionWriter['putResolutions']>[0]): void {
  const countsOf = noteCounts();
  for (const { path, turn, memory, links, drift, note } of resolutions) {
    const [id] = sql.column<number>(
      `UPDATE mentions SET due = 0, memory = :memory WHERE id = (SELECT id FROM entries WHERE path = :path) AND turn = :turn
       RETURNING id`,
      { path, turn, memory: JSON.stringify(memory) },
    );
    if (id === undefined) continue;
    dropResolution(sql, id);
    for (const { relation, target, column = null, line = null } of links)
      sql.run(
        `INSERT INTO links (entry_id, due, is_derived, state, target_id, target, last_target, relation, line, written, expected, anchor)
         SELECT :id, 0, 1, iif(t.id IS NULL, 'missing', 'entry'), t.id, :target, :target, :relation, :line, :target, :target, :column
         FROM (SELECT 1) LEFT JOIN entries t ON t.path = :target`,
        { id, relation, target, column, line },
      );
    for (const [place, found] of drift.entries())
      sql.run('INSERT INTO drift VALUES (?, ?, ?, ?)', id, place, sourceOf(found.target), JSON.stringify(found));
    if (!note) continue;
    const { target, ...said } = note;
    sql.run('INSERT INTO notes VALUES (?, ?, ?)', id, target, JSON.stringify(said));
    for (const [term, counts] of countsOf(said))
      sql.run('INSERT INTO note_postings VALUES (?, ?, ?)', term, id, counts);
  }
}

function dropResolution(sql: Connection, id: number): void {
  sql.run('DELETE FROM links WHERE entry_id = ? AND is_derived', id);
  for (const table of ['drift', 'notes', 'note_postings']) sql.run(`DELETE FROM ${table} WHERE id = ?`, id);
}
