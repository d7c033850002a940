import * as z from 'zod';
import type { CatalogReader } from '../adapters/store/reader.js';
import { type Folder, listFolder } from '../catalog/lookup/folders.js';
import { lookUpFolder } from '../catalog/lookup/paths.js';
import { sourceOf } from '../model/paths.js';
import { openingOf } from '../retrieval/search/excerpt.js';
import { counted, lines } from '../support/wording.js';
import { defineOperation } from './operation.js';
import { pageEnd, pageInputs, pageOf, pageOutputs, renderPageEnd } from './paging.js';
import { completenessNotice } from './source-states.js';
import { label, renderSummary, summarize, summarySchema } from './summary.js';

const folderSchema = z.object({
  path: z.string(),
  entry_count: z.number().describe('At any depth'),
  summary: z.string().optional().describe('From its index.md or README.md'),
});

export const browse = defineOperation({
  command: 'browse',
  description: "List a folder's or schema's entries and subfolders, or without a path the sources.",
  positional: ['path'],
  input: z.strictObject({
    path: z.string().max(4096).optional(),
    depth: z.int().min(1).max(20).default(1),
    ...pageInputs(100, 1000),
  }),
  output: folderSchema.extend({
    folders: z.array(folderSchema),
    entries: z.array(summarySchema.extend({ description: z.string().optional() })),
    ...pageOutputs,
    notice: z.string().optional(),
  }),

  async run(context, input) {
    const reader = context.reader();
    const prefix = await lookUpFolder(reader, context.sources(), input.path ?? '');
    const { self, folders, entries } = listFolder(prefix, await reader.paths(prefix), input.depth);
    const page = pageOf([...folders, ...entries], input);
    const summaries = await reader.summaries(page.filter((item) => typeof item === 'string'));
    return {
      ...(await describeFolder(reader, self)),
      folders: await Promise.all(
        page.filter((item) => typeof item !== 'string').map((folder) => describeFolder(reader, folder)),
      ),
      entries: summaries.map((entry) => ({ ...summarize(entry), description: label(entry.description) })),
      ...pageEnd(input, folders.length + entries.length),
      notice: await completenessNotice(context, prefix ? [sourceOf(prefix)] : undefined),
    };
  },

  render: (result) =>
    lines(
      result.path ? renderFolder(result) : result.entry_count === 0 && 'The catalog is empty.',
      ...result.folders.map(renderFolder),
      ...result.entries.map((entry) => renderSummary(entry) + (entry.description ? `: ${entry.description}` : '')),
      renderPageEnd(result),
      result.notice,
    ),
});

async function describeFolder(
  reader: CatalogReader,
  { path, entries, page }: Folder,
): Promise<z.infer<typeof folderSchema>> {
  if (!page) return { path, entry_count: entries };
  const [summary] = await reader.summaries([page]);
  const opening = async (): Promise<string | undefined> => openingOf((await reader.passages([page])).get(page) ?? []);
  return { path, entry_count: entries, summary: label(summary?.description ?? (await opening()) ?? summary?.title) };
}

function renderFolder({ path, entry_count, summary }: z.infer<typeof folderSchema>): string {
  return `${path} (${counted(entry_count, 'entry', 'entries')})${summary ? `: ${summary}` : ''}`;
}
