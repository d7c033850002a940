import * as z from 'zod';
import { entryPages } from '../adapters/store/reader.js';
import { fieldsOf, parseFilter, valueAt } from '../catalog/lookup/metadata.js';
import { lines, shorten } from '../support/wording.js';
import { filterInputs, filterOf, listInput } from './inputs.js';
import { defineOperation } from './operation.js';
import { offsetOf, pageEnd, pageInputs, pageOutputs, renderPageEnd } from './paging.js';
import { completenessNotice } from './source-states.js';
import { renderSummary, summarize, summarySchema } from './summary.js';

const MAX_VALUE_CHARS = 1000;

const resultSchema = summarySchema.extend({
  fields: z.record(z.string(), z.unknown()).describe('The values of `select`'),
});

export const queryMetadata = defineOperation({
  command: 'metadata',
  description: 'List the entries whose front matter passes every filter.',
  input: z.strictObject({
    filters: listInput.describe('Such as type=Metric, tags!=draft, generated.at>2030-01-01, owner=null'),
    select: listInput.describe('Keys whose values to return'),
    ...filterInputs,
    ...pageInputs(50, 1000),
  }),
  output: z.object({
    results: z.array(resultSchema),
    total_matches: z.number(),
    ...pageOutputs,
    notice: z.string().optional(),
  }),

  async run(context, input) {
    const filters = (input.filters ?? []).map(parseFilter);
    const keys = (input.select ?? []).flatMap((list) => list.split(',').map((key) => key.trim()));
    const results: z.infer<typeof resultSchema>[] = [];
    let total = 0;
    for await (const entries of entryPages(context.reader(input.sources), { filter: await filterOf(context, input) })) {
      for (const entry of entries) {
        const fields = fieldsOf(entry);
        if (!filters.every((passes) => passes(fields))) continue;
        if (total++ < offsetOf(input) || results.length === input.limit) continue;
        results.push({
          ...summarize(entry),
          fields: Object.fromEntries(keys.map((key) => [key, valueAt(fields, key) ?? null])),
        });
      }
    }
    return {
      results,
      total_matches: total,
      ...pageEnd(input, total),
      notice: await completenessNotice(context, input.sources),
    };
  },

  render: (result) =>
    lines(
      ...result.results.map((entry) => {
        const values = Object.entries(entry.fields).map(
          ([key, value]) => `${key}=${shorten(JSON.stringify(value), MAX_VALUE_CHARS)}`,
        );
        return [renderSummary(entry), ...values].join(' ');
      }),
      result.results.length === 0 && 'Nothing matches.',
      renderPageEnd(result, result.total_matches),
      result.notice,
    ),
});
