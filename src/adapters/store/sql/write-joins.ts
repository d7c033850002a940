import { INFERRED_JOIN, inferJoins } from '../../../model/inferred-joins.js';
import type { Database } from './database.js';
import { kindHas } from './kind-condition.js';
import { idsOf } from './write-links.js';

/**
 * Inferring runs without a lock, and only the writing takes one. If a table changes meanwhile, its commit queues this
 * job again.
 */
export async function replaceInferredJoins(database: Database): Promise<void> {
  const rows = await database.read((sql) =>
    sql.all<{ path: string; title: string; shape: string }>(
      `SELECT path, title, shape FROM heads CROSS JOIN entries USING (id) CROSS JOIN outlines USING (id)
       WHERE ${kindHas('hasRows')} ORDER BY path`,
    ),
  );
  const tables = rows.map(({ path, title, shape }) => ({ path, title, table: JSON.parse(shape).table }));
  const joins = inferJoins(tables).map(({ source, target, ...inference }) => ({
    source,
    target,
    inference: JSON.stringify(inference),
    written: inference.columns.join(', '),
  }));
  const keyOf = ({ source, target, inference }: Omit<(typeof joins)[number], 'written'>): string =>
    [source, target, inference].join('\0');

  await database.write('entries', async (sql) => {
    const missing = new Map(joins.map((join) => [keyOf(join), join]));
    const stored = await sql.all<{ id: number; source: string; target: string; inference: string }>(
      'SELECT l.id, e.path AS source, target, inference FROM links l CROSS JOIN entries e ON e.id = entry_id WHERE inference IS NOT NULL',
    );
    const outdated: number[] = [];
    for (const link of stored) {
      const isStillInferred = missing.delete(keyOf(link));
      if (!isStillInferred) outdated.push(link.id);
    }
    await sql.run('DELETE FROM links WHERE id IN :outdated', { outdated });
    const ids = await idsOf(
      sql,
      [...missing.values()].flatMap(({ source, target }) => [source, target]),
    );
    const links = [...missing.values()].map(({ source, target, ...join }) => ({
      entry_id: ids.get(source),
      target_id: ids.get(target),
      target,
      expected: target,
      due: 0,
      state: 'entry',
      relation: INFERRED_JOIN,
      ...join,
    }));
    await sql.insert(
      'links',
      links.filter((link) => link.entry_id && link.target_id),
    );
  });
}
