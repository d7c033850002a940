import { INFERRED_JOIN, inferJoins } from '../../core/inferred-joins.js';
import type { Connection } from './connection.js';

/** Only the writing is a transaction. A table that changes meanwhile queues this again. */
export function replaceInferredJoins(sql: Connection): void {
  const tables = sql
    .all<{ path: string; title: string; shape: string }>(
      `SELECT path, title, shape FROM heads CROSS JOIN entries USING (id) CROSS JOIN outlines USING (id)
       WHERE kind = 'table' ORDER BY path`,
    )
    .map(({ path, title, shape }) => ({ path, title, table: JSON.parse(shape).table }));
  const joins = inferJoins(tables).map(({ source, target, ...inference }) => ({ source, target, inference }));

  sql.write(() => {
    const missing = new Map(
      joins.map((join) => [[join.source, join.target, JSON.stringify(join.inference)].join('\0'), join]),
    );
    const stored = sql.all<{ id: number; key: string }>(
      `SELECT l.id, concat_ws(char(0), e.path, target, inference) AS key
       FROM links l CROSS JOIN entries e ON e.id = entry_id WHERE inference IS NOT NULL`,
    );
    for (const { id, key } of stored) if (!missing.delete(key)) sql.run('DELETE FROM links WHERE id = ?', id);
    for (const { source, target, inference } of missing.values())
      sql.run(
        `INSERT INTO links (entry_id, due, state, target_id, target, expected, relation, written, inference)
         SELECT e.id, 0, 'entry', t.id, t.path, t.path, ?, ?, ? FROM entries e, entries t WHERE e.path = ? AND t.path = ?`,
        INFERRED_JOIN,
        inference.columns.join(', '),
        JSON.stringify(inference),
        source,
        target,
      );
  });
}
