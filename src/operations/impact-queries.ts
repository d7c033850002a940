// How `impact` lists the statements that have run.
import * as z from 'zod';
import type { UsageReader } from '../adapters/store/usage.js';
import { ALL_COLUMNS } from '../model/mentions.js';
import { type KnownQuery, queryOriginSchema, weightOf } from '../model/usage.js';
import { counted, oneLine, shorten } from '../support/wording.js';

export const MAX_QUERIES = 20;
const MAX_SQL_CHARS = 300;

export const querySchema = z.object({
  origin: queryOriginSchema.exclude(['file']),
  sql: z.string().optional().describe("Without its values. Absent if it is very long, or names what you can't see"),
  calls: z.number(),
  last_run: z.string(),
  via: z.string().optional().describe('The view through which it depends on it'),
});
type Query = z.infer<typeof querySchema>;

/** The statements that ran on the table or on a view over it. Those of files are entries, and are listed as such. */
export async function queriesOn(
  reader: UsageReader,
  path: string,
  column: string | undefined,
  views: string[],
): Promise<{ queries: Query[]; namesColumn: boolean }> {
  const options = { limit: MAX_QUERIES + 1, withAllDependents: true };
  const columnsOf = ({ tables }: KnownQuery): string[] =>
    tables.find((use) => use.path === path)?.columns.map((name) => name.toLowerCase()) ?? [];
  // A query is found by a column that is denied too, but then it does not list that column.
  const direct = (await reader.knownQueries([path], { ...options, column })).filter(
    (query) =>
      column === undefined || [ALL_COLUMNS, column.toLowerCase()].some((name) => columnsOf(query).includes(name)),
  );
  const isNew = ({ id }: KnownQuery): boolean => !direct.some((query) => query.id === id);
  const indirect = views.length > 0 ? (await reader.knownQueries(views, options)).filter(isNew) : [];
  const now = Date.now();
  const queries = [...direct, ...indirect]
    .sort((a, b) => weightOf(b, now) - weightOf(a, now) || b.calls - a.calls)
    .flatMap((query) => {
      const { origin, sql, calls, seenAt, tables } = query;
      const via = isNew(query) ? tables.find((use) => views.includes(use.path))?.path : undefined;
      return origin === 'file' ? [] : { origin, sql, calls, last_run: new Date(seenAt).toISOString(), via };
    });
  return { queries, namesColumn: direct.flatMap(columnsOf).includes(column?.toLowerCase() ?? '') };
}

export function renderQuery({ origin, sql, calls, last_run, via }: Query): string {
  const marks = [
    origin === 'pinax' ? 'through Pinax' : origin,
    counted(calls, 'call'),
    `last on ${last_run.slice(0, 10)}`,
    via && `via ${via}`,
  ];
  return `[${marks.filter(Boolean).join(', ')}] ${sql ? shorten(oneLine(sql), MAX_SQL_CHARS) : '(text not shown)'}`;
}
