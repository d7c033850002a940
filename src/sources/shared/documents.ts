import { type Cell, type TypedCell, widen } from '../../model/cells.js';
import type { ExtractedColumn } from '../../model/extract.js';
import { addToShape, type Inspect } from '../../model/value-shape.js';

/**
 * Returns the function that makes a row of a document's fields, and adds a column for each new one.
 * With `inspect`, each column that holds objects or lists also learns the types inside them.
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
      const place = places.get(name) ?? columns.push({ name, type: 'null' }) - 1;
      places.set(name, place);
      const typed = cellOf(value);
      const column = columns[place];
      row[place] = typed?.[0] ?? null;
      if (!typed || !column) continue;
      widen(column, typed[1], typed[2]);
      if (!inspect || typed[2] !== 'json') continue;
      column.shape ??= {};
      addToShape(column.shape, value, inspect);
    }
    return Array.from(columns, (_, place) => row[place] ?? null);
  };
}
