import * as z from 'zod';
import type { CatalogReader, SourceCount } from '../adapters/store/reader.js';
import { parseErrorSchema } from '../model/entry.js';
import { KINDS } from '../model/kinds.js';
import { counted, lines } from '../support/wording.js';
import { sourcesInput } from './inputs.js';
import { defineOperation } from './operation.js';

const PROBLEMS_NAMED = 10;

const problemSchema = parseErrorSchema.extend({ path: z.string() });

export const scan = defineOperation({
  command: 'scan',
  role: 'admin',
  description: 'Bring the catalog up to date with its sources. Reads only what changed.',
  writes: true,
  input: z.strictObject({
    sources: sourcesInput,
    full: z.boolean().default(false).describe('Read everything again'),
    allow_empty: z.boolean().default(false).describe('Delete the entries of a source that is now empty'),
  }),
  output: z.object({
    total: z.number(),
    total_files: z.number(),
    added: z.number(),
    modified: z.number(),
    deleted: z.number(),
    unchanged: z.number(),
    parse_failures: z.number(),
    broken_links: z.number(),
    total_links: z.number(),
    duration_secs: z.number(),
    failed_sources: z.array(z.object({ source: z.string(), message: z.string() })),
    warnings: z
      .array(z.object({ source: z.string(), code: z.literal('history'), message: z.string() }))
      .describe("Why a source's history is missing"),
    problems: z.array(problemSchema).describe(`The first ${PROBLEMS_NAMED} entries that could not be read in full`),
  }),

  async run(context, input) {
    const started = performance.now();
    const sources = context.sources(input.sources);
    const reader = context.reader(sources);
    const before = await reader.lastSeq();
    await context.sync.request(sources, 'NORMAL', { full: input.full, mayEmpty: input.allow_empty });
    await context.sync.settled(sources);

    const changes = await reader.changeCounts(before);
    const counts = await reader.entryCounts();
    const links = await reader.linkCounts();
    const records = await reader.sources();
    const total = sum(counts, 'entries');
    const fileCounts = counts.filter(({ kind }) => KINDS[kind].isFile);
    return {
      total,
      total_files: sum(fileCounts, 'entries'),
      ...changes,
      unchanged: total - changes.added - changes.modified,
      parse_failures: sum(counts, 'parseFailures'),
      broken_links: links.broken,
      total_links: links.total,
      failed_sources: records.flatMap(({ name, error }) => (error ? { source: name, message: error } : [])),
      warnings: records.flatMap(({ name, historyProblem: message }) =>
        message ? { source: name, code: 'history' as const, message } : [],
      ),
      problems: await problems(reader),
      duration_secs: Math.round(performance.now() - started) / 1000,
    };
  },

  render: (result) =>
    lines(
      `${counted(result.total, 'entry', 'entries')}: ${result.added} added, ${result.modified} modified, ${result.deleted} deleted, ` +
        `${result.unchanged} unchanged. ${counted(result.total_links, 'link')}, ${result.broken_links} broken. ${result.duration_secs.toFixed(1)} s.`,
      ...result.problems.map(({ path, line, message }) => `${path}${line ? `:${line}` : ''}: ${message}`),
      result.parse_failures > result.problems.length &&
        `${result.parse_failures} entries have such problems; \`validate\` lists them all.`,
      ...result.warnings.map(({ source, message }) => `${source}: ${message}`),
      ...result.failed_sources.map(({ source, message }) => `${source} failed, and keeps any entries. ${message}`),
    ),

  failed: (result) => result.failed_sources.length > 0,
});

export function sum(counts: SourceCount[], figure: 'entries' | 'parseFailures'): number {
  return counts.reduce((total, count) => total + count[figure], 0);
}

async function problems(reader: CatalogReader): Promise<z.infer<typeof problemSchema>[]> {
  const unread = (await reader.failedReads(PROBLEMS_NAMED)).map(({ path, error = '' }) => ({ path, message: error }));
  const unparsed = (await reader.parseProblems(PROBLEMS_NAMED)).flatMap(({ path, errors }) =>
    errors.slice(0, 1).map((error) => ({ path, ...error })),
  );
  return [...unread, ...unparsed].slice(0, PROBLEMS_NAMED);
}
