import type { Column, ForeignKey, Index, TableShape } from '../core/entry.js';
import { lines } from '../text/wording.js';

/** A table's shape, one column to a line. */
export function renderTable({
  columns = [],
  primary_key = [],
  foreign_keys = [],
  indexes = [],
  definition,
}: Partial<TableShape>): string {
  return lines(
    ...columns.map(renderColumn),
    primary_key.length > 0 && `primary key (${primary_key.join(', ')})`,
    ...foreign_keys.map(renderForeignKey),
    ...indexes.map(renderIndex),
    definition,
  );
}

function renderColumn(column: Column): string {
  return [
    `  ${column.name}`,
    column.type,
    column.labels && !column.type.includes("'") && `(${column.labels.join(', ')})`,
    !column.nullable && 'not null',
    column.default !== undefined && `default ${column.default}`,
    column.generated && 'generated',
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
