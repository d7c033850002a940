import * as z from 'zod';
import { type Affected, impactOf } from '../catalog/lineage/impact.js';
import { PinaxError } from '../model/errors.js';
import { holdsKindWith } from '../model/kinds.js';
import { suggest } from '../support/nearest.js';
import { lines, listed } from '../support/wording.js';
import { findEntry } from './find-entry.js';
import { MAX_QUERIES, queriesOn, querySchema, renderQuery } from './impact-queries.js';
import { pathInput } from './inputs.js';
import { defineOperation } from './operation.js';
import { pageEnd, pageInputs, pageOf, pageOutputs, renderPageEnd } from './paging.js';
import { completenessNotice } from './source-states.js';

export const affectedSchema = z.object({
  path: z.string(),
  kind: z.enum(['document', 'view', 'computation']),
  lines: z.array(z.number()),
  columns: z.array(z.string()).describe('Those that it names; `*` is all of them'),
  via: z.string().optional().describe('The view through which it depends on it'),
});

export function renderAffected({ path, kind, lines: numbers, via }: Affected): string {
  const marks = [kind !== 'document' && kind, via && `via ${via}`].filter(Boolean);
  const atLines = numbers.length > 0 ? `:${listed(numbers.map(String))}` : '';
  return `${path}${atLines}${marks.length > 0 ? ` [${marks.join(', ')}]` : ''}`;
}

export const getImpact = defineOperation({
  command: 'impact',
  description: 'List the documents, views, computations and queries that depend on an entry, or on one column.',
  positional: ['path'],
  needs: (source) => holdsKindWith(source, 'hasSchema'),
  input: z.strictObject({ path: pathInput, column: z.string().min(1).max(1024).optional(), ...pageInputs(100, 1000) }),
  output: z.object({
    path: z.string(),
    column: z.string().optional(),
    affects: z.array(affectedSchema),
    queries: z
      .array(querySchema)
      .optional()
      .describe(`On the first page: up to ${MAX_QUERIES} statements that have run`),
    more_queries: z.boolean().optional(),
    total_matches: z.number(),
    ...pageOutputs,
    notice: z.string().optional(),
  }),

  async run(context, input) {
    const { path, table } = await findEntry(context, input.path);
    const names = table?.columns.map(({ name }) => name) ?? [];
    const column =
      names.find((name) => name === input.column) ??
      names.find((name) => name.toLowerCase() === input.column?.toLowerCase());
    const columns = input.column === undefined ? undefined : [column ?? input.column];
    const [affects = []] = await impactOf(context.reader(), [{ path, columns }]);
    const views = affects.filter(({ kind }) => kind === 'view').map((view) => view.path);
    const found = await queriesOn(context.reader(), path, columns?.[0], views);
    const queries = input.cursor === undefined ? found.queries : [];
    // A column that has just been dropped is accepted, as long as something still names it.
    const isNamed =
      found.namesColumn ||
      affects.some((affected) => affected.columns.some((name) => name.toLowerCase() === input.column?.toLowerCase()));
    if (input.column !== undefined && column === undefined && !isNamed)
      throw new PinaxError(
        'not_found',
        `${path} has no column "${input.column}".`,
        suggest(input.column, names.slice(0, 200)),
      );
    return {
      path,
      column: columns?.[0],
      affects: pageOf(affects, input),
      queries: queries.length > 0 ? queries.slice(0, MAX_QUERIES) : undefined,
      more_queries: queries.length > MAX_QUERIES || undefined,
      total_matches: affects.length,
      ...pageEnd(input, affects.length),
      notice: await completenessNotice(context),
    };
  },

  render(result) {
    const subject = result.column === undefined ? result.path : `the column ${result.column} of ${result.path}`;
    return lines(
      result.total_matches === 0 && !result.queries
        ? `Nothing in the catalog depends on ${subject}.`
        : `These depend on ${subject}:`,
      ...result.affects.map((affected) => `  ${renderAffected(affected)}`),
      ...(result.queries ?? []).map((query) => `  ${renderQuery(query)}`),
      result.more_queries && '  … and more queries.',
      renderPageEnd(result, result.total_matches),
      result.notice,
    );
  },
});
