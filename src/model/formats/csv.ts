import { stringify } from 'csv-stringify/sync';
import type { Cell } from '../cells.js';
import { isNumeric } from './delimited.js';

const FORMULA = /^[\t\r]|^\s*[=+\-@＝＋－＠]/;

/** A null is an empty field, and empty text is `""`. */
export function csv(rows: Cell[][]): string {
  // Some spreadsheets split at a semicolon or a tab too.
  return stringify(
    rows.map((row) => row.map(harmless)),
    { quoted_match: /^$|[;\t\r]/ },
  );
}

function harmless(cell: Cell): Cell {
  if (typeof cell === 'boolean') return String(cell);
  return typeof cell === 'string' && FORMULA.test(cell) && !isNumeric(cell) ? `'${cell}` : cell;
}
