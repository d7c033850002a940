import * as z from 'zod';
import type { StoredLink } from '../adapters/store/links.js';
import { distinct, isWithinPage, withRelations } from '../catalog/links/edges.js';
import { cardinalitySchema, confidenceSchema, joinOriginSchema } from '../model/joins/inferred-join.js';
import { isBroken, keyColumnsOf, LINK_STATES } from '../model/references.js';
import { lines } from '../support/wording.js';
import { findEntry } from './find-entry.js';
import { listInput, pathInput } from './inputs.js';
import { defineOperation, type OperationContext } from './operation.js';
import { pageEnd, pageInputs, pageOf, pageOutputs, renderPageEnd } from './paging.js';
import { label } from './summary.js';

export const relationsInput = listInput.describe('Only these, such as links_to, source, foreign_key or inferred_join');

export const linkSchema = z.object({
  source: z.string(),
  target: z.string(),
  relation: z.string(),
  broken: z.boolean(),
  state: z.enum(LINK_STATES),
  anchor: z.string().optional(),
  line: z.number().optional(),
  inferred: z.boolean().optional(),
  columns: z.array(z.string()).optional().describe('Of a foreign key or an inferred join'),
  target_columns: z.array(z.string()).optional().describe('Of an inferred join'),
  reason: z.string().optional().describe('Why it was inferred'),
  origin: joinOriginSchema
    .optional()
    .describe('Guessed from `names`, confirmed by `rows`, or implied by declared `keys`'),
  confidence: confidenceSchema.optional().describe('A context offers a join only if this is `high`'),
  needs_cast: z.boolean().optional().describe("The engine can't compare the two types as they are"),
  cardinality: cardinalitySchema.optional().describe('As sampled rows show it, such as `many-to-one`'),
});
type Link = z.infer<typeof linkSchema>;

export function linkResult({ source, target, relation, state, anchor, line, inference, written }: StoredLink): Link {
  return {
    source,
    target,
    relation,
    broken: isBroken(state),
    state,
    anchor,
    line,
    ...(relation === 'foreign_key' && { columns: keyColumnsOf({ written }) }),
    ...(inference && { inferred: true, ...inference }),
  };
}

const input = z.strictObject({ path: pathInput, relations: relationsInput, ...pageInputs(100, 1000) });
const output = z.object({ path: z.string(), links: z.array(linkSchema), total_matches: z.number(), ...pageOutputs });
type Links = z.infer<typeof output>;

async function listLinks(
  context: OperationContext,
  given: z.output<typeof input>,
  load: (path: string) => Promise<StoredLink[]>,
): Promise<Links> {
  const { path } = await findEntry(context, given.path);
  const links = distinct(withRelations(await load(path), given.relations), { byAnchor: true });
  return {
    path,
    links: pageOf(links, given).map(linkResult),
    total_matches: links.length,
    ...pageEnd(given, links.length),
  };
}

function evidenceOf({ origin, confidence, cardinality }: Link): string {
  const notes = [
    origin === 'rows' && 'confirmed by rows',
    cardinality,
    confidence === 'low' && 'low confidence',
  ].filter(Boolean);
  return notes.length > 0 ? ` (${notes.join(', ')})` : '';
}

function renderLinks(result: Links, otherEnd: (link: Link) => string): string {
  const notes: Partial<Record<Link['state'], string>> = {
    missing: ' (broken)',
    missing_anchor: ' (no such anchor)',
    file: ' (no entry)',
  };
  return lines(
    `${result.path}${result.total_matches === 0 ? ' has none.' : ''}`,
    ...result.links.map(
      (link) => `  ${otherEnd(link)}${link.reason ? `: ${link.reason}${evidenceOf(link)}` : (notes[link.state] ?? '')}`,
    ),
    renderPageEnd(result, result.total_matches),
  );
}

export const getLinks = defineOperation({
  command: 'links',
  description: "List what an entry points at: a document's links, a table's foreign keys.",
  positional: ['path'],
  input,
  output,
  run: (context, given) => listLinks(context, given, (path) => context.reader().linksFrom([path])),
  render: (result) =>
    renderLinks(result, ({ relation, target, anchor }) => `${relation} ${label(target)}${anchor ? `#${anchor}` : ''}`),
});

export const getBacklinks = defineOperation({
  command: 'backlinks',
  description: 'List what points at an entry.',
  positional: ['path'],
  input,
  output,
  run: (context, given) =>
    listLinks(context, given, async (path) =>
      (await context.reader().linksTo([path])).filter((link) => !isWithinPage(link)),
    ),
  render: (result) =>
    renderLinks(
      result,
      ({ relation, source, line, anchor }) =>
        `${source}${line ? `:${line}` : ''} ${relation}${anchor ? ` #${anchor}` : ''}`,
    ),
});
