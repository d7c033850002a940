import type { Column } from '../../../model/entry.js';
import { ALL_COLUMNS } from '../../../model/mentions.js';
import { type KnownQuery, type QueryOrigin, queryOriginSchema } from '../../../model/usage.js';
import { type VisibleTable, visiblePartOf } from '../../../model/visible-usage.js';
import type { KnownQueryOptions, UsageReader } from '../usage.js';
import { numbered, type ScopedReader } from './scope.js';
import { LEAST_PRIORITY_OF_USAGE } from './write-usage.js';

/** SQLite allows 500 parts in one UNION. */
const LISTS_PER_QUERY = 100;

interface QueryRow {
  id: number;
  origin: QueryOrigin;
  key: string;
  file: string | null;
  calls: number;
  seen_at: number;
  uses: string;
}

export function usageReader(scope: ScopedReader): UsageReader {
  return {
    async knownQueries(paths, options) {
      const lists = await scope.all<{ path: string; origin: QueryOrigin }>(
        `SELECT p.value AS path, o.value AS origin FROM EACH :paths p CROSS JOIN EACH :origins o ON true
         WHERE (SELECT max(priority) FROM query_tables t WHERE t.path = p.value AND t.origin = o.value) IS NOT NULL`,
        { paths, origins: queryOriginSchema.options },
      );
      const rows = new Map<number, QueryRow>();
      for (let from = 0; from < lists.length; from += LISTS_PER_QUERY)
        for (const row of await firstOfEach(scope, lists.slice(from, from + LISTS_PER_QUERY), options))
          rows.set(row.id, row);
      if (rows.size === 0) return [];

      const queries = [...rows.values()].sort((a, b) => a.id - b.id).map(toQuery);
      const tables = await visibleTables(scope, queries, options);
      return queries.flatMap((query) => visiblePartOf(query, tables) ?? []);
    },
  };
}

function firstOfEach(
  scope: ScopedReader,
  lists: { path: string; origin: QueryOrigin }[],
  { limit, column, withAllDependents }: KnownQueryOptions,
): Promise<QueryRow[]> {
  const readsColumn = column === undefined ? '' : 'AND (instr(columns, :column) > 0 OR instr(columns, :all) > 0)';
  const isUsage = withAllDependents ? '' : `AND priority > ${LEAST_PRIORITY_OF_USAGE}`;
  const selects = lists.map(
    (_, at) => `SELECT id FROM (SELECT id FROM query_tables WHERE path = :path${at} AND origin = :origin${at}
      AND +source IN :permitted ${readsColumn} ${isUsage} ORDER BY priority DESC, id DESC LIMIT :limit) list`,
  );
  return scope.all(
    `SELECT q.id, origin, key, calls, seen_at, uses, (SELECT path FROM entries WHERE entries.id = entry_id) AS file
     FROM (${selects.join(' UNION ')}) listed CROSS JOIN known_queries q ON q.id = listed.id`,
    {
      ...numbered(
        'path',
        lists.map(({ path }) => path),
      ),
      ...numbered(
        'origin',
        lists.map(({ origin }) => origin),
      ),
      limit,
      column: JSON.stringify(column)?.toLowerCase(),
      all: JSON.stringify(ALL_COLUMNS),
    },
  );
}

function toQuery({ id, origin, key, file, calls, seen_at, uses }: QueryRow): KnownQuery {
  return { ...JSON.parse(uses), id, origin, key, file: file ?? undefined, calls, seenAt: seen_at };
}

async function visibleTables(
  scope: ScopedReader,
  queries: KnownQuery[],
  { denied }: KnownQueryOptions,
): Promise<Map<string, VisibleTable>> {
  const rows = await scope.all<{ path: string; shape: string; metadata: string }>(
    'SELECT path, shape, metadata FROM entries e CROSS JOIN outlines USING (id) WHERE path IN :paths AND +e.source IN :permitted',
    { paths: [...new Set(queries.flatMap(({ tables }) => tables.map(({ path }) => path)))] },
  );
  const tables = new Map<string, VisibleTable>();
  for (const { path, shape, metadata } of rows) {
    const columns: Column[] = JSON.parse(shape).table?.columns ?? [];
    const deniedColumns = denied?.(path, columns) ?? new Set();
    if (deniedColumns === true || JSON.parse(metadata).readable === false) continue;
    const unreadable = columns.filter(({ readable }) => readable === false).map(({ name }) => name);
    tables.set(path, {
      columns: new Set(columns.map(({ name }) => name)),
      denied: new Set([...deniedColumns, ...unreadable]),
    });
  }
  return tables;
}
