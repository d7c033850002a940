// The result fields of `get` that say how a table is to be used: what pages state about it, and its final joins.
import * as z from 'zod';
import type { CatalogReader, StoredEntry } from '../adapters/store/reader.js';
import { finalLinksOf } from '../catalog/links/final-joins.js';
import { curationSchema } from '../model/curation.js';
import { curationLines } from '../model/formats/curation-text.js';
import { plainLine } from '../model/formats/note-text.js';
import { lines } from '../support/wording.js';
import { evidenceOf, type Link, linkResult, linkSchema } from './links.js';

const MAX_JOINS = 50;
const MAX_STATEMENTS = 50;

export const tableCurationSchema = z.object({
  curation: curationSchema.optional().describe('What pages state about a table'),
  joins: z
    .array(linkSchema)
    .optional()
    .describe(`A table's joins other than foreign keys, and those that a page rejects. At most ${MAX_JOINS}`),
});
export type TableCuration = z.output<typeof tableCurationSchema>;

export async function tableCurationOf(reader: CatalogReader, entry: StoredEntry): Promise<TableCuration> {
  if (!entry.table) return {};
  // A page's join is listed at both of its ends, since the page is about both.
  const incoming = entry.curation ? await finalLinksOf(reader, entry, 'to') : [];
  const links = [
    ...(await finalLinksOf(reader, entry, 'from')),
    ...incoming.filter(({ statedBy, source }) => statedBy && source !== entry.path),
  ];
  const joins = links
    .filter(({ inference, statedBy }) => statedBy || inference?.confidence === 'high')
    .sort((a, b) => Number(b.statedBy?.verified ?? false) - Number(a.statedBy?.verified ?? false));
  return { curation: entry.curation, joins: joins.length > 0 ? joins.slice(0, MAX_JOINS).map(linkResult) : undefined };
}

export function renderTableCuration({ curation, joins = [] }: TableCuration): string {
  const stated = curation && curationLines(curation, MAX_STATEMENTS).replace(/^ {2}/gm, '');
  return lines(stated, ...joins.map(renderJoin));
}

function renderJoin(link: Link): string {
  const { relation, source, columns = [], target, target_columns = [], stated_by, reason } = link;
  const ends = `${source} (${columns.join(', ')}) -> ${target} (${target_columns.join(', ')})`;
  return plainLine(`${relation.replace('_', ' ')} ${ends}: ${stated_by?.page ?? reason}${evidenceOf(link)}`);
}
