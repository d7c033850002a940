// What other writes tell the jobs that infer and check joins.
import { nameHash } from '../../../../model/joins/dependencies.js';
import { JOIN_RULES_VERSION } from '../../../../model/joins/infer.js';
import type { Sql } from '../database.js';
import { kindHas } from '../kind-condition.js';
import { advanceProgress } from '../progress.js';
import { queueForCatalog } from '../queue.js';

export async function markFamiliesChanged(sql: Sql, families: { family: string; source: string }[]): Promise<void> {
  if (families.length === 0) return;
  const distinct = new Map(families.map(({ family, source }) => [family, { family, source }]));
  await sql.insert('join_tables', [...distinct.values()], 'ON CONFLICT (family) DO UPDATE SET is_changed = true');
  await queueForCatalog(sql, 'infer', 'NORMAL');
}

/** The joins of a live table follow the keys and the layer that a project's table gives it. `ids` are the project's. */
export async function markAttachedChanged(sql: Sql, ids: number[]): Promise<void> {
  await markFamiliesChanged(
    sql,
    await sql.all(
      `SELECT family, source FROM table_pages tp CROSS JOIN entries e ON e.path = target
       WHERE tp.id IN :ids AND instr(page, '"attachment":') > 0 AND family IS NOT NULL`,
      { ids },
    ),
  );
}

/** After an upgrade, the joins are inferred again although no table has changed. */
export async function markOutdatedJoins(sql: Sql): Promise<void> {
  if (!(await advanceProgress(sql, 'join rules', JOIN_RULES_VERSION))) return;
  await markFamiliesChanged(sql, await sql.all(`SELECT family, source FROM entries WHERE ${kindHas('hasRows')}`));
}

/** These tables have a new profile, so the joins from and to them may need a new check. */
export async function markChecksDue(sql: Sql, tables: { family: string; path: string }[]): Promise<void> {
  await sql.run(
    `UPDATE join_tables SET checks_due = checks_due + 1 WHERE id IN (
       SELECT id FROM join_tables WHERE family IN :families UNION SELECT id FROM sought_names WHERE name IN :names)`,
    { families: tables.map(({ family }) => family), names: tables.map(({ path }) => nameHash('path', path)) },
  );
}
