import { HALF_LIFE_MS, type QueryOrigin, type QueryUses, tableSetOf, weightOf } from '../../../model/usage.js';
import { hashOf } from '../../../support/hash.js';
import { groupBy } from '../../../support/records.js';
import type { RanQuery, UsageProgress } from '../usage.js';
import type { Sql } from './database.js';
import { holdsLease, putProgress } from './usage-progress.js';

/** The statements that are no evidence of usage lie far below this, so that an index can pass over them. */
export const LEAST_PRIORITY_OF_USAGE = -1000;

interface NewQuery extends QueryUses {
  source: string;
  origin: QueryOrigin;
  calls: number;
  entryId?: number;
  /** Default: now. */
  seenAt?: number;
  /** How many stored queries had the same tables before it. */
  place?: number;
}

export async function addKnownQueries(
  sql: Sql,
  source: string,
  origin: QueryOrigin,
  queries: RanQuery[],
  progress?: UsageProgress,
): Promise<boolean> {
  if (progress && !(await holdsLease(sql, progress.lease))) return false;
  if (progress) await putProgress(sql, source, progress);
  const byKey = groupBy(queries, ({ key }) => key);
  const stored = await sql.all<{ id: number; key: string; calls: number; place: number; seen_at: number }>(
    'SELECT id, key, calls, place, seen_at FROM known_queries INDEXED BY known_queries_by_key WHERE source = :source AND origin = :origin AND key IN :keys',
    { source, origin, keys: [...byKey.keys()] },
  );
  const before = new Map(stored.map((row) => [row.key, row]));
  await deleteKnownQueries(
    sql,
    stored.map(({ id }) => id),
  );
  const now = Date.now();
  await insertQueries(
    sql,
    [...byKey].flatMap(([key, alike]) => {
      const earlier = before.get(key);
      const fresh = alike.filter(({ isRepeat }) => !isRepeat || !earlier);
      const calls = fresh.reduce((total, query) => total + query.calls, earlier?.calls ?? 0);
      // The server's clock may be ahead.
      const seenAt = Math.min(now, Math.max(earlier?.seen_at ?? 0, ...fresh.map(({ ranAt = now }) => ranAt)));
      return alike.slice(0, 1).map((query) => ({ ...query, source, origin, calls, seenAt, place: earlier?.place }));
    }),
  );
  return true;
}

/** Stores the queries of `.sql` files. Each stays until its file changes. */
export function addFileQueries(sql: Sql, files: { id: number; source: string; queries: QueryUses[] }[]): Promise<void> {
  return insertQueries(
    sql,
    files.flatMap(({ id, source, queries }) =>
      queries.map((query): NewQuery => ({ ...query, source, origin: 'file', calls: 1, entryId: id })),
    ),
  );
}

export async function dropFileQueries(sql: Sql, entryIds: number[]): Promise<void> {
  await deleteKnownQueries(
    sql,
    await sql.column('SELECT id FROM known_queries WHERE entry_id IN :entryIds', { entryIds }),
  );
}

async function deleteKnownQueries(sql: Sql, ids: number[]): Promise<void> {
  if (ids.length === 0) return;
  for (const table of ['known_queries', 'query_tables'])
    await sql.run(`DELETE FROM ${table} WHERE id IN :ids`, { ids });
}

async function insertQueries(sql: Sql, queries: NewQuery[]): Promise<void> {
  if (queries.length === 0) return;
  const now = Date.now();
  const [lastId = 0] = await sql.column<number>('SELECT coalesce(max(id), 0) FROM known_queries');
  const withSets = queries.map((query) => ({
    ...query,
    tableSet: hashOf(`${query.origin}${query.isOnlyDependent ? '!' : ''}${tableSetOf(query)}`),
  }));
  const lastPlaces = await sql.all<{ value: string; place: number | null }>(
    'SELECT value, (SELECT max(place) FROM known_queries WHERE table_set = value) AS place FROM EACH :sets sets',
    { sets: [...new Set(withSets.map(({ tableSet }) => tableSet))] },
  );
  const nextPlaces = new Map(lastPlaces.map(({ value, place }) => [value, (place ?? -1) + 1]));
  const rows = withSets.map((query, at) => {
    const place = query.place ?? nextPlaces.get(query.tableSet) ?? 0;
    if (query.place === undefined) nextPlaces.set(query.tableSet, place + 1);
    return { ...query, id: lastId + 1 + at, place, seenAt: query.seenAt ?? now };
  });

  await sql.insert(
    'known_queries',
    rows.map(
      ({
        id,
        source,
        origin,
        key,
        entryId,
        calls,
        seenAt,
        tableSet,
        place,
        sql: text,
        line,
        fills,
        tables,
        joins,
      }) => ({
        id,
        source,
        origin,
        key,
        entry_id: entryId,
        calls,
        seen_at: seenAt,
        table_set: tableSet,
        place,
        uses: JSON.stringify({ sql: text, line, fills, tables, joins }),
      }),
    ),
  );
  await sql.insert(
    'query_tables',
    rows.flatMap((row) =>
      row.tables.map(({ path, columns }) => ({
        id: row.id,
        path,
        source: row.source,
        origin: row.origin,
        priority: priorityOf(row),
        columns: JSON.stringify(columns).toLowerCase(),
      })),
    ),
  );
}

/**
 * The logarithm of a query's weight, counted from 1970, so that the order of queries stays right as they all fade. A
 * thousand variants of one query must not crowd out the rest, so each comes later than those before it.
 */
function priorityOf(query: NewQuery & { place: number; seenAt: number }): number {
  const recency = query.origin === 'file' ? 0 : query.seenAt / HALF_LIFE_MS;
  return (
    Math.log2(weightOf(query, query.seenAt) / (1 + query.place)) +
    recency +
    (query.isOnlyDependent ? 2 * LEAST_PRIORITY_OF_USAGE : 0)
  );
}
