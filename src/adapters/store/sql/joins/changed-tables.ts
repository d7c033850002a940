// Inferred joins are kept current table by table. A commit marks the tables that it changes. The job `infer` then finds
// which others that concerns, in this file, and infers the joins of only those, in `infer-joins.ts`.
import { namesOffered } from '../../../../model/joins/candidates.js';
import { countOf, sourcesWithNewHabits, type TableCount } from '../../../../model/joins/source-habits.js';
import { subwordsOf } from '../../../../model/terms/terms.js';
import { memoize } from '../../../../support/records.js';
import type { Sql } from '../database.js';
import { tablesThatMissed } from './missed-names.js';
import { tablesToJoin } from './read-tables.js';

const TABLES_AT_ONCE = 2000;

const MARK_DUE = 'UPDATE join_tables SET due = due + 1';
/** See `nameHash`. */
const IS_INDIRECT = 'name % 2 = 1';

/** Stores the names that some changed tables now offer, and makes all that they concern due. Returns whether there were any. */
export async function spreadChanges(sql: Sql): Promise<boolean> {
  const changed = await sql.all<{ id: number; family: string; path: string | null; traits: string | null }>(
    `SELECT id, family, path, traits FROM join_tables WHERE is_changed LIMIT ${TABLES_AT_ONCE}`,
  );
  if (changed.length === 0) return false;
  const tables = await tablesToJoin(sql, 'e.family IN :families', { families: changed.map(({ family }) => family) });
  const byFamily = new Map(tables.map((table) => [table.family, table]));
  const current = changed.flatMap(({ id, family }) => {
    const table = byFamily.get(family);
    return table ? { id, table } : [];
  });
  const gone = changed.filter(({ family }) => !byFamily.has(family)).map(({ id }) => id);
  const wordsOf = memoize(subwordsOf);
  const offers = current.flatMap(({ id, table }) => namesOffered(table, wordsOf).map((name) => ({ name, id })));

  await markSeekersDue(
    sql,
    changed.map(({ id }) => id),
    offers,
  );
  // A newer shard has taken the place of these.
  await sql.run(
    'DELETE FROM links WHERE entry_id IN (SELECT id FROM entries WHERE path IN :paths) AND +inference IS NOT NULL',
    { paths: changed.flatMap(({ family, path }) => (path && path !== byFamily.get(family)?.path ? path : [])) },
  );
  const before = await tableCounts(sql);
  await sql.run('DELETE FROM sought_names WHERE id IN :gone', { gone });
  for (const table of ['join_tables', 'join_candidates'])
    await sql.run(`DELETE FROM ${table} WHERE id IN :gone`, { gone });
  const settled = current.map(({ id, table }) => ({
    id,
    path: table.path,
    is_changed: 0,
    traits: JSON.stringify(countOf(table)),
  }));
  await sql.update('join_tables', settled);
  await recountTraits(sql, changed, settled);
  await sql.run(`${MARK_DUE} WHERE id IN :ids`, { ids: current.map(({ id }) => id) });
  await markSourcesDue(sql, sourcesWithNewHabits(before, await tableCounts(sql)));
  await markIndirectSeekersDue(sql);
  return true;
}

/** A source's habits decide the joins from its tables, and whether its views can be joined to from anywhere. */
async function markSourcesDue(sql: Sql, sources: string[]): Promise<void> {
  if (sources.length === 0) return;
  await sql.run(`${MARK_DUE} WHERE source IN :sources OR ${seeksNameOf('source IN :sources')}`, { sources });
}

/**
 * Whether a table has a composite or shared key depends on its own joins, so the seekers of that key are due whenever it is.
 * Storing its lookups with each of them would grow with the square of the tables that share a `tenant_id`.
 */
async function markIndirectSeekersDue(sql: Sql): Promise<void> {
  const [hasMoreChanges] = await sql.column('SELECT EXISTS (SELECT 1 FROM join_tables WHERE is_changed)');
  if (hasMoreChanges) return;
  await sql.run(`${MARK_DUE} WHERE ${seeksNameOf(`due > 0 AND ${IS_INDIRECT}`)}`);
}

/** The condition that a table has sought a name which is offered under this condition. */
function seeksNameOf(offered: string): string {
  return `id IN (SELECT id FROM sought_names WHERE name IN (
    SELECT name FROM join_tables CROSS JOIN offered_names USING (id) WHERE ${offered}))`;
}

export async function tableCounts(sql: Sql): Promise<TableCount[]> {
  const rows = await sql.all<{ traits: string; count: number }>(
    'SELECT traits, count FROM trait_counts WHERE count > 0',
  );
  return rows.map(({ traits, count }) => ({ ...JSON.parse(traits), count }));
}

async function recountTraits(
  sql: Sql,
  before: { traits: string | null }[],
  after: { traits: string }[],
): Promise<void> {
  const changes = new Map<string, number>();
  for (const { traits } of before) if (traits) changes.set(traits, (changes.get(traits) ?? 0) - 1);
  for (const { traits } of after) changes.set(traits, (changes.get(traits) ?? 0) + 1);
  await sql.insert(
    'trait_counts',
    Array.from(changes, ([traits, count]) => ({ traits, count })),
    'ON CONFLICT (traits) DO UPDATE SET count = trait_counts.count + excluded.count',
  );
}

/** Replaces the names that these tables offer. Every table that has sought an old or a new one becomes due. */
async function markSeekersDue(sql: Sql, ids: number[], offers: { name: number; id: number }[]): Promise<void> {
  const names = [...new Set(offers.map(({ name }) => name))];
  const known = new Set(
    await sql.column<number>('SELECT DISTINCT name FROM offered_names WHERE name IN :names', { names }),
  );
  const former = await sql.column<number>('DELETE FROM offered_names WHERE id IN :ids RETURNING name', { ids });
  await sql.insert('offered_names', offers);
  await sql.run(`${MARK_DUE} WHERE id IN (SELECT id FROM sought_names WHERE name IN :names)`, {
    names: [...new Set([...former, ...names])],
  });
  const fresh = names.filter((name) => !known.has(name));
  await sql.run(`${MARK_DUE} WHERE id IN :missing`, { missing: await tablesThatMissed(sql, fresh) });
}
