import { type Cell, type TypedCell, widen } from '../../model/cells.js';
import type { ExtractedColumn } from '../../model/extract.js';
import { addToShape, type Inspect } from '../../model/value-shape.js';

/**
 * Returns a function that turns a document into a row, and adds a column for each new field. With `inspect`, a column
 * of objects or lists also records the types inside them.
 */
export function documentRows(
  columns: ExtractedColumn[],
  cellOf: (value: unknown) => TypedCell,
  inspect?: Inspect,
): (document: object) => Cell[] {
  const places = new Map<string, number>();
  return (document) => {
    const row: Cell[] = [];
    for (const [name, value] of Object.entries(document)) {
      if (!places.has(name)) {
        places.set(name, columns.length);
        columns.push({ name, type: 'null' });
      }
      const place = places.get(name) ?? 0;
      const column = columns[place];
      const typed = cellOf(value);
      if (!typed || !column) continue;
      const [cell, type, kind] = typed;
      row[place] = cell;
      widen(column, type, kind);
      if (!inspect || kind !== 'json') continue;
      column.shape ??= {};
      addToShape(column.shape, value, inspect);
    }
    return Array.from(columns, (_, place) => row[place] ?? null);
  };
}
