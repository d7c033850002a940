import type { Column, ForeignKey, Index, Metadata, TableSchema } from '../model/entry.js';
import { storageLabels } from '../model/formats/storage-text.js';
import { describedBy } from '../model/mentions.js';
import type { Profile } from '../model/profile.js';
import { counted, lines } from '../support/wording.js';
import { type NotesResult, renderNotes } from './notes.js';
import { renderTableCuration, type TableCuration } from './table-curation.js';

/** Renders a table's schema, with one column on each line. */
export function renderTable({
  columns = [],
  primary_key = [],
  unique_keys = [],
  foreign_keys = [],
  indexes = [],
  definition,
  children,
  metadata,
  profile,
  notes = [],
  more_notes,
  curation,
  joins,
  cautions = [],
  ...storage
}: Partial<TableSchema> & TableCuration & NotesResult & { metadata?: Metadata; profile?: Profile }): string {
  const profiles = new Map(profile?.columns.map((column) => [column.column, column]));
  const pages = notes.filter(({ note }) => !note);
  return lines(
    metadata?.readable === false && '[denied] The login may not read it.',
    children !== undefined && `includes the rows of ${counted(children, 'child table')}`,
    ...cautions,
    ...pages.map(({ path, description }) => `See ${path}${description ? `: ${description}` : ''}`),
    ...describedBy(pages, columns).map((column) => renderColumn(column, profiles.get(column.name))),
    profile?.columns.some(({ values, null_share }) => values || null_share) &&
      `the sample is ${counted(profile.rows, 'row')}, taken at ${profile.taken_at}`,
    primary_key.length > 0 && `primary key (${primary_key.join(', ')})`,
    ...unique_keys.map((key) => `unique (${key.join(', ')}), as dbt declares`),
    ...storageLabels(storage),
    ...foreign_keys.map(renderForeignKey),
    renderTableCuration({ curation, joins }),
    ...indexes.map(renderIndex),
    definition,
    notes.length > pages.length && `notes:\n${renderNotes({ notes, more_notes })}`,
  );
}

function renderColumn(column: Column, profile?: Profile['columns'][number]): string {
  return [
    `  ${column.name}`,
    column.type,
    column.readable === false && '[denied]',
    column.labels && !column.type.includes("'") && `(${column.labels.join(', ')})`,
    column.check && `check ${column.check}`,
    !column.nullable && 'not null',
    column.default !== undefined && `default ${column.default}`,
    column.generated && 'generated',
    column.presence !== undefined && column.presence < 1 && `in ${percent(column.presence)} of the sample`,
    column.presence === undefined && profile?.null_share && `${percent(profile.null_share)} null in the sample`,
    !column.labels && profile?.values && `sample has ${JSON.stringify(profile.values)}`,
    column.description && `-- ${column.description}`,
  ]
    .filter(Boolean)
    .join(' ');
}

function renderForeignKey({ columns, target, target_columns }: ForeignKey): string {
  return `foreign key (${columns.join(', ')}) -> ${target} (${target_columns.join(', ')})`;
}

function renderIndex({ name, columns, unique, where }: Index): string {
  return `${unique ? 'unique ' : ''}index ${name} (${columns.join(', ')})${where ? ` where ${where}` : ''}`;
}

function percent(share: number): string {
  return `${Number((share * 100).toPrecision(2))}%`;
}
