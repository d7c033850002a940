import { stringify } from 'csv-stringify/sync';
import type { Cell } from '../cells.js';
import { isNumeric } from './delimited.js';

/** A spreadsheet would run a cell that starts like this as a formula. */
const FORMULA = /^[\t\r]|^\s*[=+\-@＝＋－＠]/;

/** Writes rows as CSV. A null becomes an empty field, and empty text becomes `""`. */
export function csv(rows: Cell[][]): string {
  // Some spreadsheets split at a semicolon or a tab too.
  return stringify(
    rows.map((row) => row.map(escapeFormula)),
    { quoted_match: /^$|[;\t\r]/ },
  );
}

function escapeFormula(cell: Cell): Cell {
  if (typeof cell === 'boolean') return String(cell);
  return typeof cell === 'string' && FORMULA.test(cell) && !isNumeric(cell) ? `'${cell}` : cell;
}
