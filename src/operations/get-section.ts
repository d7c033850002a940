import * as z from 'zod';
import { PinaxError } from '../model/errors.js';
import { sourceOf } from '../model/paths.js';
import { findSection } from '../retrieval/search/section.js';
import { suggest } from '../support/nearest.js';
import { lines, shorten } from '../support/wording.js';
import { findEntry } from './find-entry.js';
import { pathInput } from './inputs.js';
import { defineOperation } from './operation.js';
import { renderTextEnd, textInputs, textWindow } from './paging.js';
import { completenessNotice } from './source-states.js';
import { renderSummary, summarize, summarySchema } from './summary.js';

export const getSection = defineOperation({
  command: 'section',
  description: 'Read one section of a document, with its subsections, as Markdown.',
  positional: ['path', 'heading'],
  input: z.strictObject({
    path: pathInput,
    heading: z.string().trim().min(1).max(4096).describe('Its title or anchor'),
    ...textInputs,
  }),
  output: summarySchema.extend({
    heading: z.string(),
    anchor: z.string(),
    level: z.number(),
    line: z.number(),
    content: z.string(),
    notice: z.string().optional(),
    next_offset: z.number().optional(),
  }),

  async run(context, input) {
    const entry = await findEntry(context, input.path);
    const headings = entry.document?.headings ?? [];
    const section = findSection(entry.body ?? '', headings, input.heading);
    if (!section) {
      const titles = headings.map(({ title }) => title);
      const hint =
        titles.length > 0
          ? shorten(suggest(input.heading, titles), 1000)
          : 'It has no headings. Read it whole instead.';
      throw new PinaxError('not_found', `${entry.path} has no section "${input.heading}".`, hint);
    }
    const { title, anchor, level, line } = section.heading;
    const { text, next_offset } = textWindow(section.markdown, input);
    const notice = await completenessNotice(context, [sourceOf(entry.path)]);
    return { ...summarize(entry), heading: title, anchor, level, line, content: text, next_offset, notice };
  },

  render: (result) =>
    lines(`${renderSummary(result)}, line ${result.line}`, result.content, renderTextEnd(result), result.notice),
});
