import * as z from 'zod';
import type { StoredLink } from '../adapters/store/links.js';
import { distinct, isWithinPage, withRelations } from '../catalog/links/edges.js';
import { finalLinksOf } from '../catalog/links/final-joins.js';
import { statedSchema } from '../model/curation.js';
import { statedBy } from '../model/formats/curation-text.js';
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
    .describe(
      'Guessed from `names`, confirmed by `rows`, implied by declared `keys`, made by known `queries`, or stated by a `page`',
    ),
  confidence: confidenceSchema.optional().describe('A context offers a join only if this is `high`'),
  needs_cast: z.boolean().optional().describe("The engine can't compare the two types as they are"),
  cardinality: cardinalitySchema
    .optional()
    .describe('As sampled rows show it or a page states it, such as `many-to-one`'),
  stated_by: statedSchema.optional().describe('Of a `declared_join` or a `rejected_join`'),
  disputed_by: statedSchema.optional().describe('An unverified page that rejects this join'),
});
export type Link = z.infer<typeof linkSchema>;

export function linkResult({
  source,
  target,
  relation,
  state,
  anchor,
  line,
  inference,
  written,
  statedBy,
  disputedBy,
}: StoredLink): Link {
  return {
    source,
    target,
    relation,
    broken: isBroken(state),
    state,
    anchor,
    line,
    ...(relation === 'foreign_key' && { columns: keyColumnsOf({ written }) }),
    ...(inference && { inferred: !statedBy, ...inference, stated_by: statedBy, disputed_by: disputedBy }),
  };
}

const input = z.strictObject({ path: pathInput, relations: relationsInput, ...pageInputs(100, 1000) });
const output = z.object({ path: z.string(), links: z.array(linkSchema), total_matches: z.number(), ...pageOutputs });
type Links = z.infer<typeof output>;

async function listLinks(
  context: OperationContext,
  given: z.output<typeof input>,
  direction: 'from' | 'to',
): Promise<Links> {
  const entry = await findEntry(context, given.path);
  const { path } = entry;
  const all = (await finalLinksOf(context.reader(), entry, direction)).filter(
    (link) => direction === 'from' || !isWithinPage(link),
  );
  const links = distinct(withRelations(all, given.relations), { byAnchor: true });
  return {
    path,
    links: pageOf(links, given).map(linkResult),
    total_matches: links.length,
    ...pageEnd(given, links.length),
  };
}

export function evidenceOf({ origin, confidence, cardinality, stated_by, disputed_by }: Link): string {
  const notes = [
    origin === 'rows' && 'confirmed by rows',
    cardinality,
    confidence === 'low' && !stated_by && 'low confidence',
    stated_by?.verified === false && 'unverified',
    disputed_by && `disputed in ${statedBy(disputed_by)}`,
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
  description: "List what an entry points at: a document's links, a table's joins.",
  positional: ['path'],
  input,
  output,
  run: (context, given) => listLinks(context, given, 'from'),
  render: (result) =>
    renderLinks(result, ({ relation, target, anchor }) => `${relation} ${label(target)}${anchor ? `#${anchor}` : ''}`),
});

export const getBacklinks = defineOperation({
  command: 'backlinks',
  description: 'List what points at an entry.',
  positional: ['path'],
  input,
  output,
  run: (context, given) => listLinks(context, given, 'to'),
  render: (result) =>
    renderLinks(
      result,
      ({ relation, source, line, anchor }) =>
        `${source}${line ? `:${line}` : ''} ${relation}${anchor ? ` #${anchor}` : ''}`,
    ),
});
