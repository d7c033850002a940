import * as z from 'zod';
import type { BundleFile } from '../export/bundle.js';
import { type CatalogReader, entryPages } from '../store/reader.js';
import { entryResult, entrySchema } from './get-document.js';
import { sourcesInput } from './inputs.js';
import { linkResult, linkSchema } from './links.js';
import { type Context, defineOperation } from './operation.js';
import { configuredSources } from './visible-sources.js';

const input = z.strictObject({
  format: z
    .enum(['json', 'okf'])
    .default('json')
    .describe('`okf` is a bundle of Markdown pages for the tables and tools'),
  sources: sourcesInput,
  profiles: z.boolean().default(false).describe('In JSON, also the profiles, which hold values from the data'),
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

  async run(context, given) {
    const reader = context.reader(given.sources);
    const counts = { entries: 0, links: 0, broken_links: 0 };
    if (given.format === 'okf')
      return {
        version: 1 as const,
        entries: [],
        links: [],
        files: await gather(files(context, given.sources)),
        counts,
      };
    return {
      version: 1 as const,
      entries: await gather(entries(reader, counts, given.profiles)),
      links: await gather(links(reader, counts)),
      counts,
    };
  },

  render: (result) => JSON.stringify(result),
});

interface Counts {
  entries: number;
  links: number;
  broken_links: number;
}

export function exportPieces(
  context: Context,
  { format, sources, profiles }: z.output<typeof input>,
): AsyncIterable<string> {
  return stream(context.reader(sources), profiles, format === 'okf' ? files(context, sources) : undefined);
}

/** One entry, link or file to a line, so that two exports diff well. */
async function* stream(
  reader: CatalogReader,
  profiles: boolean,
  bundle?: AsyncIterable<BundleFile[]>,
): AsyncGenerator<string> {
  const counts = { entries: 0, links: 0, broken_links: 0 };
  yield '{"version":1,"entries":[';
  if (!bundle) yield* jsonItems(entries(reader, counts, profiles));
  yield '\n],"links":[';
  if (bundle) yield '\n],"files":[';
  yield* jsonItems(bundle ?? links(reader, counts));
  yield `\n],"counts":${JSON.stringify(counts)}}\n`;
}

async function* entries(
  reader: CatalogReader,
  counts: Counts,
  profiles: boolean,
): AsyncGenerator<z.infer<typeof entrySchema>[]> {
  for await (const page of entryPages(reader, { bodies: true })) {
    counts.entries += page.length;
    yield page.map((entry) => entryResult(profiles ? entry : { ...entry, profile: undefined }));
  }
}

async function* links(reader: CatalogReader, counts: Counts): AsyncGenerator<z.infer<typeof linkSchema>[]> {
  for await (const page of entryPages(reader)) {
    const found = (await reader.linksFrom(page.map(({ path }) => path))).map(linkResult);
    counts.links += found.length;
    counts.broken_links += found.filter(({ broken }) => broken).length;
    yield found;
  }
}

async function* files(context: Context, named?: string[]): AsyncGenerator<BundleFile[]> {
  const { bundleFiles } = await import('../export/bundle.js');
  const sources = configuredSources(context, named).flatMap(({ name, holds }) => (holds === 'document' ? [] : name));
  yield* bundleFiles(context.reader(named), sources);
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
