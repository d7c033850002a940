import * as z from 'zod';
import { type EntryReader, entryPages, type LinkReader } from '../adapters/store/reader.js';
import type { BundleFile } from '../catalog/export/bundle.js';
import { holdsKindWith } from '../model/kinds.js';
import { entryResult, entrySchema } from './get-document.js';
import { sourcesInput } from './inputs.js';
import { linkResult, linkSchema } from './links.js';
import { defineOperation, type OperationContext } from './operation.js';
import { configuredSources } from './visible-sources.js';

const input = z.strictObject({
  format: z
    .enum(['json', 'okf'])
    .default('json')
    .describe('`okf` is a bundle of Markdown pages for the tables and tools'),
  sources: sourcesInput,
  profiles: z
    .boolean()
    .default(false)
    .describe('In JSON, also the profiles. Under `profile: true` they hold values from the data'),
});

export const exportCatalog = defineOperation({
  command: 'export',
  description: 'Write out the whole catalog.',
  input,
  output: z.object({
    version: z.literal(1).describe('Of this format'),
    entries: z.array(entrySchema),
    links: z.array(linkSchema),
    files: z
      .array(z.object({ path: z.string(), content: z.string() }))
      .optional()
      .describe('With `okf`, in place of entries and links'),
    counts: z.object({ entries: z.number(), links: z.number(), broken_links: z.number() }),
  }),
  stream: exportPieces,

  async run(context, { format, sources, profiles }) {
    const { reader, close } = await context.snapshot(sources);
    const counts = { entries: 0, links: 0, broken_links: 0 };
    const empty = { version: 1 as const, entries: [], links: [], counts };
    try {
      if (format === 'okf') return { ...empty, files: await gather(files(context, reader, sources)) };
      return {
        ...empty,
        entries: await gather(entries(reader, counts, profiles)),
        links: await gather(links(reader, counts)),
      };
    } finally {
      await close();
    }
  },

  render: (result) => JSON.stringify(result),
});

interface Counts {
  entries: number;
  links: number;
  broken_links: number;
}

export function exportPieces(context: OperationContext, given: z.output<typeof input>): AsyncIterable<string> {
  // This throws for an unknown source now, before any part of the answer has been sent.
  context.sources(given.sources);
  return stream(context, given);
}

/** Writes one entry, link or file on each line, so that two exports can be compared with diff. */
async function* stream(
  context: OperationContext,
  { format, sources, profiles }: z.output<typeof input>,
): AsyncGenerator<string> {
  const { reader, close } = await context.snapshot(sources);
  const counts = { entries: 0, links: 0, broken_links: 0 };
  try {
    yield '{"version":1,"entries":[';
    if (format === 'json') yield* jsonItems(entries(reader, counts, profiles));
    yield '\n],"links":[';
    if (format === 'okf') yield '\n],"files":[';
    yield* jsonItems(format === 'okf' ? files(context, reader, sources) : links(reader, counts));
    yield `\n],"counts":${JSON.stringify(counts)}}\n`;
  } finally {
    await close();
  }
}

async function* entries(
  reader: EntryReader & LinkReader,
  counts: Counts,
  profiles: boolean,
): AsyncGenerator<z.infer<typeof entrySchema>[]> {
  for await (const page of entryPages(reader, { bodies: true })) {
    counts.entries += page.length;
    yield page.map((entry) => entryResult(profiles ? entry : { ...entry, profile: undefined }));
  }
}

async function* links(reader: EntryReader & LinkReader, counts: Counts): AsyncGenerator<z.infer<typeof linkSchema>[]> {
  for await (const page of entryPages(reader)) {
    const found = (await reader.linksFrom(page.map(({ path }) => path))).map(linkResult);
    counts.links += found.length;
    counts.broken_links += found.filter(({ broken }) => broken).length;
    yield found;
  }
}

async function* files(
  context: OperationContext,
  reader: EntryReader & LinkReader,
  named?: string[],
): AsyncGenerator<BundleFile[]> {
  const { bundleFiles } = await import('../catalog/export/bundle.js');
  const sources = configuredSources(context, named).filter((source) => holdsKindWith(source, 'hasSchema'));
  yield* bundleFiles(reader, sources);
}

async function* jsonItems(pages: AsyncIterable<unknown[]>): AsyncGenerator<string> {
  let separator = '\n';
  for await (const page of pages) {
    if (page.length === 0) continue;
    yield separator + page.map((item) => JSON.stringify(item)).join(',\n');
    separator = ',\n';
  }
}

async function gather<Item>(pages: AsyncIterable<Item[]>): Promise<Item[]> {
  const all: Item[][] = [];
  for await (const page of pages) all.push(page);
  return all.flat();
}
