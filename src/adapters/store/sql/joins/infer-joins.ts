import { candidateJoins, namesOffered, type Part } from '../../../../model/joins/candidates.js';
import { Lookups } from '../../../../model/joins/dependencies.js';
import type { Candidate, InferredJoin } from '../../../../model/joins/inferred-join.js';
import { shortcuts } from '../../../../model/joins/shortcuts.js';
import type { TableCount } from '../../../../model/joins/source-habits.js';
import { compareText, sourceOf } from '../../../../model/paths.js';
import { subwordsOf } from '../../../../model/terms/terms.js';
import { groupBy, memoize } from '../../../../support/records.js';
import type { StoredTable } from '../../joins.js';
import type { Database, Sql } from '../database.js';
import { enqueue } from '../queue.js';
import { spreadChanges, tableCounts } from './changed-tables.js';
import { writeJoinLinks } from './join-links.js';
import { addMissedNames, packNames } from './missed-names.js';
import { tablesToJoin } from './read-tables.js';

/** It bounds the memory that a first scan of very many tables takes. */
const TABLES_AT_ONCE = 25_000;
const TABLES_PER_WRITE = 1000;
const MANY_TABLES = 1000;
/** Once this share of the catalog is needed, it is quicker to load all tables than to find out which others are. */
const LOAD_ALL_SHARE = 0.3;

interface DueTable {
  id: number;
  path: string;
  due: number;
}

interface Inferred {
  candidates: Candidate[];
  shortcuts: InferredJoin[];
  /** The names that it looked up, by whether some table offers them. */
  found: number[];
  missed: number[];
}

interface OfferingTables {
  tables: StoredTable[];
  /** The paths of the tables that offer each name. */
  owners: Map<number, string[]>;
}

interface Inference {
  inferredFor(path: string): Inferred;
  /** The result is right only if every table that offers one of these names was given. */
  namesNeeded(): Set<number>;
}

/** Only the writing takes a lock. If a table changes meanwhile, its commit queues this job again. */
export async function updateInferredJoins(database: Database): Promise<void> {
  while (await database.write('entries', spreadChanges));
  const inferrer = new Inferrer(database.sql, await tableCounts(database.sql));
  let inferred = 0;
  for (let after = 0; ; ) {
    const due = await database.sql.all<DueTable>(
      `SELECT id, path, due FROM join_tables WHERE due > 0 AND path IS NOT NULL AND id > :after ORDER BY id LIMIT ${TABLES_AT_ONCE}`,
      { after },
    );
    if (due.length === 0) break;
    inferred += due.length;
    const inferredFor = await inferrer.inferFor(new Set(due.map(({ path }) => path)));
    for (let from = 0; from < due.length; from += TABLES_PER_WRITE) {
      const results = due
        .slice(from, from + TABLES_PER_WRITE)
        .map((table) => ({ ...table, ...inferredFor(table.path) }));
      await database.write('entries', (sql) => putInferred(sql, results));
    }
    after = due.at(-1)?.id ?? after;
  }
  // Beside the links of many pages, these are too few to make the server renew its statistics.
  if (inferred >= MANY_TABLES) for (const table of ['entries', 'heads', 'links']) await database.sql.analyze?.(table);
}

/** Loads the tables that a batch needs. If that is most of them, they are kept for the next batches. */
class Inferrer {
  private all?: OfferingTables;

  constructor(
    private readonly sql: Sql,
    private readonly counts: TableCount[],
  ) {}

  /** What a table looks up depends on what it has found so far. So tables are loaded until no sought name is left out. */
  async inferFor(paths: Set<string>): Promise<(path: string) => Inferred> {
    const { sql, counts } = this;
    const many = LOAD_ALL_SHARE * counts.reduce((sum, { count }) => sum + count, 0);
    const tables: StoredTable[] = [];
    const asked = new Set<string>();
    for (let wanted = [...paths]; !this.all && asked.size + wanted.length < many; ) {
      for (const path of wanted) asked.add(path);
      for (const table of await tablesToJoin(sql, 'path IN :wanted', { wanted })) tables.push(table);
      tables.sort((a, b) => compareText(a.path, b.path));
      const { inferredFor, namesNeeded } = infer(withOwners(tables), paths, counts);
      wanted = await nextToLoad(sql, [...namesNeeded()], asked);
      if (wanted.length === 0) return inferredFor;
    }
    // They are loaded again below, and need not be in memory twice.
    tables.length = 0;
    this.all ??= withOwners(await tablesToJoin(sql));
    return infer(this.all, paths, counts).inferredFor;
  }
}

/**
 * The tables that offer one of these names, are not loaded yet, and share that name with the fewest others. A rule tries
 * `order_line_id` before `line_id`, so a common name is often no longer needed once a rare one is there.
 */
async function nextToLoad(sql: Sql, names: number[], loaded: Set<string>): Promise<string[]> {
  const counts = await sql.all<{ name: number; tables: number }>(
    'SELECT name, count(*) AS tables FROM offered_names WHERE name IN :names GROUP BY name ORDER BY tables',
    { names },
  );
  // Names go together by powers of four: those of 1 to 3 tables, of 4 to 15, and so on.
  for (const similar of groupBy(counts, ({ tables }) => Math.floor(Math.log2(tables) / 2)).values()) {
    const offering = await sql.column<string>(
      'SELECT DISTINCT path FROM offered_names CROSS JOIN join_tables USING (id) WHERE name IN :names',
      { names: similar.map(({ name }) => name) },
    );
    const lacking = offering.filter((path) => !loaded.has(path));
    if (lacking.length > 0) return lacking;
  }
  return [];
}

function withOwners(tables: StoredTable[]): OfferingTables {
  const wordsOf = memoize(subwordsOf);
  const owners = new Map<number, string[]>();
  for (const table of tables)
    for (const name of namesOffered(table, wordsOf))
      if (!owners.get(name)?.push(table.path)) owners.set(name, [table.path]);
  return { tables, owners };
}

function infer({ tables, owners }: OfferingTables, paths: Set<string>, counts: TableCount[]): Inference {
  const lookups = new Lookups();
  // No query can join a table that only a project knows to one in another source.
  const groups = [...groupBy(tables, ({ path, isOfProject }) => isOfProject && sourceOf(path)).values()];
  const partOf = (group: StoredTable[]): Part => ({
    wanted: group.filter(({ path }) => paths.has(path)),
    counts,
    onLookup: lookups.note,
  });
  const bySource = <Item extends { source: string }>(
    rule: (group: StoredTable[], part: Part) => Item[],
  ): Map<string, Item[]> =>
    groupBy(
      groups.flatMap((group) => rule(group, partOf(group))),
      ({ source }) => source,
    );
  const [candidates, direct] = [bySource(candidateJoins), bySource(shortcuts)];
  // Each target's path is noted, so that the join is inferred again when the target appears, and checked again when it is profiled.
  for (const { source, target } of [...candidates.values(), ...direct.values()].flat())
    lookups.note(source, 'path', target);

  return {
    inferredFor(path) {
      const names = groupBy(lookups.of(path), (name) => owners.has(name));
      return {
        candidates: candidates.get(path) ?? [],
        shortcuts: direct.get(path) ?? [],
        found: names.get(true) ?? [],
        missed: names.get(false) ?? [],
      };
    },
    namesNeeded: () => lookups.neededBy(paths, owners),
  };
}

async function putInferred(sql: Sql, results: (DueTable & Inferred)[]): Promise<void> {
  const stored = await sql.all<{ id: number; due: number }>('SELECT id, due FROM join_tables WHERE id IN :ids', {
    ids: results.map(({ id }) => id),
  });
  const dueNow = new Map(stored.map(({ id, due }) => [id, due]));
  const current = results.filter(({ id, due }) => dueNow.get(id) === due);
  const ids = current.map(({ id }) => id);
  for (const table of ['join_candidates', 'sought_names'])
    await sql.run(`DELETE FROM ${table} WHERE id IN :ids`, { ids });
  await sql.insert(
    'join_candidates',
    current.map(({ id, candidates, shortcuts, missed }) => ({
      id,
      candidates: JSON.stringify(candidates),
      shortcuts: JSON.stringify(shortcuts),
      missed_names: packNames(missed),
    })),
  );
  await addMissedNames(sql, current);
  // A dropped table offers its names until the next `spreadChanges`. If it is back before that, they won't count as new, so
  // they are stored as sought.
  const unsettled = new Set(
    await sql.column<number>(
      'SELECT name FROM offered_names WHERE id IN (SELECT id FROM join_tables WHERE is_changed)',
    ),
  );
  await sql.insert(
    'sought_names',
    current.flatMap(({ id, found, missed }) =>
      [...found, ...missed.filter((name) => unsettled.has(name))].map((name) => ({ name, id })),
    ),
  );
  await sql.run('UPDATE join_tables SET due = 0, checks_due = checks_due + 1 WHERE id IN :ids', { ids });
  await writeJoinLinks(sql, ids);

  // A table without a profile is checked once it has one.
  const profiled = await sql.all<{ source: string; fingerprint: string }>(
    `SELECT DISTINCT e.source, fingerprint FROM join_tables t CROSS JOIN entries e ON e.path = t.path
     WHERE t.id IN :ids AND profiled_at IS NOT NULL AND fingerprint <> ''`,
    { ids },
  );
  await enqueue(
    sql,
    profiled.map((source) => ({ ...source, task: 'check_joins', path: '', priority: 'LOW' })),
  );
}
