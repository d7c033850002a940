import * as z from 'zod';
import type { StoredLink } from '../adapters/store/links.js';
import type { StoredEntry } from '../adapters/store/reader.js';
import { isComputation } from '../model/computation.js';
import { headingSchema, parseErrorSchema, parseStatusSchema, tableShapeSchema } from '../model/entry.js';
import { DOCUMENT_KINDS } from '../model/impact.js';
import { KINDS, type Kind } from '../model/kinds.js';
import { sourceOf } from '../model/paths.js';
import { profileSchema } from '../model/profile.js';
import { toolShapeSchema } from '../model/tool.js';
import { lines, shorten } from '../support/wording.js';
import { lineageSchema, readLineage, renderLineage } from './column-lineage.js';
import { findEntry } from './find-entry.js';
import { generatedOf, generatedSchema, renderGenerated } from './generated.js';
import { pathInput } from './inputs.js';
import { linkSchema } from './links.js';
import { notesOf, notesOutputs } from './notes.js';
import { defineOperation } from './operation.js';
import { renderTextEnd, textInputs, textWindow } from './paging.js';
import { modelResultOf, modelResultSchema, renderModel } from './project-model.js';
import { renderTable } from './render-table.js';
import { completenessNotice, sourceStates } from './source-states.js';
import { label, renderSummary, summarize, summarySchema } from './summary.js';
import { tableCurationOf, tableCurationSchema } from './table-curation.js';
import { readUsage, renderUsage, usageSchema } from './usage.js';

const PARTS = ['metadata', 'headings', 'body', 'columns', 'indexes', 'usage', 'lineage', 'targets'] as const;
const MAX_TARGETS = 5000;
const MAX_HEADINGS = 500;
const MAX_METADATA_CHARS = 8000;
const MAX_SCHEMA_CHARS = 40_000;
const TOOL_FIELDS = ['last_seen', 'annotations', 'input_schema', 'output_schema'] as const;
/** The metadata keys that the text already shows elsewhere. */
const SHOWN_ELSEWHERE = ['title', 'type', 'description'];

export const entrySchema = summarySchema.extend({
  description: z.string().optional(),
  generated: generatedSchema.optional(),
  ...notesOutputs,
  tags: z.array(z.string()),
  metadata: z.record(z.string(), z.unknown()).optional(),
  parse_status: parseStatusSchema,
  parse_errors: z.array(parseErrorSchema),
  content_hash: z.string(),
  headings: z.array(headingSchema).optional(),
  body: z.string().optional().describe('Markdown, without the front matter'),
  ...tableShapeSchema.partial().shape,
  ...modelResultSchema.shape,
  profile: profileSchema.optional(),
  ...toolShapeSchema.partial().shape,
});

type EntryResult = z.infer<typeof entrySchema>;

/** The result fields that only one kind of entry has. */
const FIELDS_BY_KIND: Record<Kind, (entry: StoredEntry) => Partial<EntryResult> | undefined> = {
  document: ({ document }) => ({ headings: document?.headings }),
  table: (entry) => ({ ...entry.table, ...modelResultOf(entry) }),
  tool: ({ tool }) => tool,
};

export function entryResult(entry: StoredEntry): EntryResult {
  return {
    ...summarize(entry),
    title: entry.title,
    description: entry.description,
    generated: generatedOf(entry),
    ...notesOf(entry),
    tags: entry.tags,
    metadata: entry.metadata,
    parse_status: entry.parseStatus,
    parse_errors: entry.parseErrors,
    content_hash: entry.hash,
    ...FIELDS_BY_KIND[entry.kind](entry),
    body: entry.body,
    profile: entry.profile,
  };
}

export const getDocument = defineOperation({
  command: 'get',
  description:
    "Read one entry: a document's metadata and text, a table's columns, keys and indexes, or a tool's schema.",
  coreInputs: ['path', 'include', 'offset'],
  positional: ['path'],
  input: z.strictObject({
    path: pathInput,
    include: z.array(z.enum(PARTS)).optional().describe('Only these parts'),
    ...textInputs,
  }),
  output: entrySchema.extend({
    read_at: z.string(),
    ...tableCurationSchema.shape,
    usage: usageSchema.optional(),
    lineage: lineageSchema.optional().describe('For a view, a model or a computation: where its columns come from'),
    targets: z
      .array(linkSchema.pick({ target: true, anchor: true, state: true }).extend({ written: z.string() }))
      .optional()
      .describe(`Only if \`include\` names it: where each link leads, as it is written. At most ${MAX_TARGETS}`),
    format: z.string().optional().describe("With `targets`: the `format` of the page's source"),
    body_line: z.number().optional().describe('With `targets`: the line of the file on which the body starts'),
    last_seen: z.string().optional().describe("When a tool's server last listed it"),
    notice: z.string().optional(),
    next_offset: z.number().optional(),
    more_headings: z.number().optional().describe(`How many are left out, after ${MAX_HEADINGS} from the offset on`),
  }),

  async run(context, input) {
    const entry = await findEntry(context, input.path);
    const { metadata, headings, body, columns, indexes, ...always } = entryResult(entry);
    const part = <Value>(name: (typeof PARTS)[number], value: Value): Value | undefined =>
      !input.include?.length || input.include.includes(name) ? value : undefined;
    const window = part('body', body === undefined ? undefined : textWindow(body, input));
    const headingsAhead = part('headings', headings)?.filter((heading) => heading.offset >= input.offset);
    const omittedHeadings = (headingsAhead?.length ?? 0) - MAX_HEADINGS;
    const { isProse, isCallable, hasRows } = KINDS[entry.kind];
    const source = sourceOf(entry.path);
    const [sourceState] = isCallable ? await sourceStates(context, [source]) : [];
    const hasColumns = hasRows || isComputation(entry) || DOCUMENT_KINDS.get(entry.type ?? '') === 'model';
    const wantsTargets = isProse && input.include?.includes('targets');
    return {
      ...always,
      ...(await tableCurationOf(context.reader(), entry)),
      title: label(always.title),
      read_at: new Date(entry.readAt).toISOString(),
      last_seen: sourceState?.surveyed_at,
      metadata: part('metadata', metadata),
      headings: headingsAhead
        ?.slice(0, MAX_HEADINGS)
        .map((heading) => ({ ...heading, title: label(heading.title), anchor: label(heading.anchor) })),
      notice: await completenessNotice(context, [source]),
      more_headings: omittedHeadings > 0 ? omittedHeadings : undefined,
      body: window?.text,
      next_offset: window?.next_offset,
      columns: part('columns', columns),
      indexes: part('indexes', indexes),
      usage: part('usage', hasRows) ? await readUsage(context.reader(), entry.path) : undefined,
      lineage: part('lineage', hasColumns) ? await readLineage(context.reader(), entry.path) : undefined,
      ...(wantsTargets && {
        targets: targetsOf(await context.reader().linksFrom([entry.path])),
        format: entry.document?.format,
        body_line: entry.document?.bodyLine,
      }),
    };
  },

  render(result) {
    const fields = Object.entries(result.metadata ?? {})
      .filter(([key]) => !SHOWN_ELSEWHERE.includes(key))
      .map(([key, value]) => `${key}: ${typeof value === 'string' ? value : JSON.stringify(value)}`);
    // The headings are listed only if the body is missing or cut, since a whole body shows them itself.
    const outline = result.body === undefined || result.next_offset !== undefined ? (result.headings ?? []) : [];
    const hasOnlyLineage = result.lineage !== undefined && !result.columns && !result.indexes && !result.body;
    return lines(
      renderSummary(result),
      result.description && shorten(result.description, MAX_METADATA_CHARS),
      renderGenerated(result.generated),
      ...result.parse_errors.map(({ line, message }) => `Problem${line ? ` in line ${line}` : ''}: ${message}`),
      shorten(fields.join('\n'), MAX_METADATA_CHARS),
      ...outline.map(({ level, title }) => `${'  '.repeat(level - 1)}§ ${title}`),
      outline.length > 0 && result.more_headings !== undefined && `[${result.more_headings} more headings.]`,
      !hasOnlyLineage && lines(renderModel(result), renderTable(result)),
      result.lineage && renderLineage(result.lineage, hasOnlyLineage),
      result.usage && renderUsage(result.usage),
      ...(result.targets ?? []).map(({ written, target, state }) => `${written} -> ${target} (${state})`),
      ...TOOL_FIELDS.map((key) => result[key] && shorten(`${key}: ${JSON.stringify(result[key])}`, MAX_SCHEMA_CHARS)),
      result.body?.trim() && `\n${result.body.replace(/^\n+/, '').trimEnd()}`,
      renderTextEnd(result),
      result.notice,
    );
  },
});

function targetsOf(links: StoredLink[]): Pick<StoredLink, 'written' | 'target' | 'anchor' | 'state'>[] {
  const byText = new Map(links.flatMap((link) => (link.isDerived ? [] : [[link.written, link] as const])));
  return [...byText.values()]
    .slice(0, MAX_TARGETS)
    .map(({ written, target, anchor, state }) => ({ written, target, anchor, state }));
}
