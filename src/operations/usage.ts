// How `get` shows what known queries say of a table.
import * as z from 'zod';
import type { UsageReader } from '../adapters/store/usage.js';
import { usageOf, weighed } from '../catalog/usage/table-usage.js';
import { type QueryOrigin, queryOriginSchema } from '../model/usage.js';
import { counted, lines } from '../support/wording.js';

/** For each origin. */
const MAX_QUERIES = 1000;
const MAX_LISTED = 20;

const share = z.number().describe('Of its queries, by their weights');

export const usageSchema = z
  .object({
    queries: z.partialRecord(queryOriginSchema, z.number()).describe(`By origin, each up to ${MAX_QUERIES}`),
    last_run: z.string().optional(),
    columns: z.array(z.object({ column: z.string(), share })),
    filters: z
      .array(z.object({ column: z.string(), condition: z.string(), share }))
      .describe('Those that nearly all have'),
    used_with: z.array(z.object({ path: z.string(), share })),
  })
  .describe('What known queries do with a table');
type Usage = z.infer<typeof usageSchema>;

const ORIGIN_NAMES: Record<QueryOrigin, string> = {
  file: 'in files',
  history: "in the database's history",
  pinax: 'through Pinax',
};

/** Returns nothing for a table that no known query reads. */
export async function readUsage(reader: UsageReader, path: string): Promise<Usage | undefined> {
  const queries = weighed(await reader.knownQueries([path], { limit: MAX_QUERIES }));
  const usage = usageOf(path, queries);
  if (!usage) return undefined;
  const rounded = (value: number): number => Number(value.toPrecision(2));
  const lastRun = Math.max(0, ...queries.filter(({ origin }) => origin !== 'file').map(({ seenAt }) => seenAt));
  return {
    queries: usage.queries,
    last_run: lastRun > 0 ? new Date(lastRun).toISOString() : undefined,
    columns: Array.from(usage.columns, ([column, used]) => ({ column, share: rounded(used) })),
    filters: usage.filters.map((filter) => ({ ...filter, share: rounded(filter.share) })),
    used_with: [...usage.usedWith].slice(0, MAX_LISTED).map(([other, used]) => ({ path: other, share: rounded(used) })),
  };
}

export function renderUsage({ queries, columns, filters, used_with }: Usage): string {
  const percent = (name: string, used: number): string => `${name} ${Math.round(100 * used)}%`;
  const list = (label: string, items: string[]): string | false =>
    items.length > 0 && `  ${label}: ${items.slice(0, MAX_LISTED).join(', ')}`;
  const counts = queryOriginSchema.options.flatMap((origin) => {
    const count = queries[origin];
    return count
      ? `${count < MAX_QUERIES ? '' : 'at least '}${counted(count, 'query', 'queries')} ${ORIGIN_NAMES[origin]}`
      : [];
  });
  return lines(
    `read by ${counts.join(', ')}`,
    list(
      'columns',
      columns.map((used) => percent(used.column, used.share)),
    ),
    list(
      'usual filters',
      filters.map((used) => percent(`${used.column} ${used.condition}`, used.share)),
    ),
    list(
      'used with',
      used_with.map((used) => percent(used.path, used.share)),
    ),
  );
}
