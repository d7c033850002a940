import { stringify } from 'csv-stringify/sync';
import stringWidth from 'string-width';
import type { Cell } from '../core/cells.js';
import { cellText, tabbed } from '../text/delimited.js';

/** Exact numbers are text here, and a sign makes no formula of them. */
const NUMBER = /^-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?$/;
const FORMULA = /^[\t\r]|^\s*[=+\-@＝＋－＠]/;
const WIDEST_PADDED = 60;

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
  return typeof cell === 'string' && FORMULA.test(cell) && !NUMBER.test(cell) ? `'${cell}` : cell;
}

export function tsv(rows: Cell[][]): string {
  return rows.map((row) => `${tabbed(row)}\n`).join('');
}

export function table(header: string[], rows: Cell[][]): string {
  const texts = [header, ...rows].map((row) => row.map(cellText));
  const columns = header.map((_, at) => ({
    width: Math.min(WIDEST_PADDED, Math.max(...texts.map((row) => stringWidth(row[at] ?? '')))),
    isNumeric: rows.every((row) => row[at] === null || NUMBER.test(String(row[at]))),
  }));
  const line = (row: string[]): string =>
    columns
      .map(({ width, isNumeric }, at) => {
        const padding = ' '.repeat(Math.max(0, width - stringWidth(row[at] ?? '')));
        return isNumeric ? padding + row[at] : row[at] + padding;
      })
      .join('  ')
      .trimEnd();
  return texts
    .map(line)
    .toSpliced(1, 0, columns.map(({ width }) => '─'.repeat(width)).join('  '))
    .join('\n');
}
