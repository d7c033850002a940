import type { RootContent } from 'mdast';
import type { StoredLink } from '../../adapters/store/links.js';
import type { StoredEntry } from '../../adapters/store/reader.js';
import type { Curation } from '../../model/curation.js';
import type { Column, ForeignKey, TableSchema } from '../../model/entry.js';
import { curationLines, statedBy } from '../../model/formats/curation-text.js';
import type { Kind } from '../../model/kinds.js';
import { namesOfPath, shortNamesOf, sourceOf } from '../../model/paths.js';
import type { ToolSchema } from '../../model/tool.js';
import { oneLine } from '../../support/wording.js';
import { code, codes, type Inline, link, list, page, section, table } from './markdown.js';

/** Returns the relative URL from the current page to an entry's page, if the bundle has that page. */
export type UrlResolver = (path: string) => string | undefined;

type BodyRenderer = (
  entry: StoredEntry,
  links: StoredLink[],
  urlOf: UrlResolver,
  defaultSchema?: string,
) => RootContent[];

const BODIES: Record<Kind, BodyRenderer> = {
  // A document is a page already, so a bundle leaves it out.
  document: () => [],
  table: ({ table, curation }, links, urlOf, defaultSchema) =>
    table ? [...tableBlocks(table, links, urlOf, defaultSchema), ...curationBlocks(curation)] : [],
  tool: ({ tool }) => (tool ? toolBlocks(tool) : []),
};

export function descriptionOf({ description, generated }: StoredEntry): string | undefined {
  return oneLine(description ?? generated?.text ?? '') || undefined;
}

/** The page of a table or tool. It leaves out counts and samples, so that it changes only when the schema does. */
export function conceptPage(
  entry: StoredEntry,
  links: StoredLink[],
  urlOf: UrlResolver,
  defaultSchema?: string,
): string {
  const { path, title, type = entry.kind, description, generated } = entry;
  const byModel = description === undefined && generated;
  const front = {
    type: type.replace(/\b\p{L}/gu, (letter) => letter.toUpperCase()),
    title: oneLine(title),
    description: descriptionOf(entry),
    resource: `pinax://${[sourceOf(path), ...namesOfPath(path)].map(encodeURIComponent).join('/')}`,
    generated: byModel
      ? { by: `pinax/${byModel.model}`, at: new Date(byModel.at).toISOString() }
      : { by: 'process:pinax' },
  };
  return page(front, BODIES[entry.kind](entry, links, urlOf, defaultSchema));
}

function tableBlocks(
  shape: TableSchema,
  links: StoredLink[],
  urlOf: UrlResolver,
  defaultSchema?: string,
): RootContent[] {
  const { columns, primary_key, foreign_keys, indexes, definition } = shape;
  const named = (path: string): Inline => {
    const name = shortNamesOf(path, defaultSchema).join('.');
    const url = urlOf(path);
    return url ? link(name, url) : oneLine(name);
  };
  const join = ({ columns: own, target, target_columns }: ForeignKey): Inline[] => [
    named(target),
    ' on ',
    ...codes(own),
    ' = ',
    ...codes(target_columns),
  ];
  const joins = foreign_keys.map(join);
  for (const { target, inference, statedBy: page, disputedBy } of links) {
    if (inference?.confidence !== 'high') continue;
    const remarks = [
      page ? `declared in ${statedBy(page)}` : 'inferred',
      inference.needs_cast && 'needs a cast',
      disputedBy && `disputed in ${statedBy(disputedBy)}`,
    ];
    joins.push([...join({ ...inference, target }), ` (${remarks.filter(Boolean).join(', ')})`]);
  }
  const rows = columns.map((column) => [
    [code(column.name)],
    [oneLine(column.type)],
    [constraintsOf(column, primary_key)],
    [oneLine(column.description ?? '')],
  ]);
  const read = new Set(links.flatMap(({ relation, target }) => (relation === 'reads' ? target : [])));
  const indexItems = indexes.map(({ name, columns, unique, where }) => [
    `${oneLine(name)}${unique ? ', unique' : ''}, on `,
    ...codes(columns),
    ...(where ? [' where ', code(where)] : []),
  ]);
  return [
    ...section('Schema', table(['Column', 'Type', 'Constraints', 'Description'], rows)),
    ...section('Joins', list(joins)),
    ...section('Indexes', list(indexItems)),
    ...section('Reads', list([...read].map((path) => [named(path)]))),
    ...section('Definition', definition !== undefined && { type: 'code', lang: 'sql', value: definition.trim() }),
  ];
}

/** Written as text and not as front matter, so that a catalog which reads the bundle does not get each statement twice. */
function curationBlocks(curation?: Curation): RootContent[] {
  const stated = curation ? curationLines(curation, Number.POSITIVE_INFINITY).split('\n').filter(Boolean) : [];
  return section('Curation', list(stated.map((line) => [line.trim()])));
}

function constraintsOf(column: Column, primaryKey: string[]): string {
  const constraints = [
    primaryKey.includes(column.name) && 'primary key',
    !column.nullable && 'not null',
    column.default !== undefined && `default ${column.default}`,
    column.generated && 'generated',
    column.labels && !column.type.includes("'") && `one of ${column.labels.join(', ')}`,
    column.check,
  ];
  return oneLine(constraints.filter(Boolean).join('; '));
}

function toolBlocks({ input_schema, output_schema, annotations }: ToolSchema): RootContent[] {
  const json = (title: string, value: unknown): RootContent[] =>
    section(title, value !== undefined && { type: 'code', lang: 'json', value: JSON.stringify(value, null, 2) });
  return [...json('Input', input_schema), ...json('Output', output_schema), ...json('Annotations', annotations)];
}
