import type { Cell } from '../cells.js';

/** A line of tab-separated text. Text that could be misread is written as a JSON string. */
export function tsvLine(cells: Cell[]): string {
  return cells.map(cellText).join('\t');
}

export function tsv(rows: Cell[][]): string {
  return rows.map((row) => `${tsvLine(row)}\n`).join('');
}

export function cellText(cell: Cell): string {
  if (typeof cell !== 'string') return cell === null ? 'NULL' : String(cell);
  return /^(?:NULL|)$|^["\s]|\s$|\p{Cc}/u.test(cell) ? JSON.stringify(cell) : cell;
}

/** Also true for numeric text, because numbers that a double would round are passed as text. */
export function isNumeric(cell: Cell | undefined): boolean {
  return /^-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?$/.test(String(cell));
}
