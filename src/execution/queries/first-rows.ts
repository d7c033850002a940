import type { Cell } from '../../model/cells.js';
import type { Cursor } from '../../model/database.js';
import { counted, safeCut } from '../../support/wording.js';

const MAX_RESULT_CHARS = 500_000;

export interface RowLimits {
  max_rows: number;
  max_cell_chars: number;
}

export interface FirstRows {
  rows: Cell[][];
  truncated: boolean;
  /** What was cut, and how to get it. */
  notice?: string;
}

/** Reads one row more than it keeps, to tell whether the result was cut. */
export async function firstRows(
  { columns, rows: all }: Cursor,
  { max_rows, max_cell_chars }: RowLimits,
): Promise<FirstRows> {
  const rows: Cell[][] = [];
  const notices: string[] = [];
  let chars = 0;
  let cutCells = 0;
  // Documents can add columns with each row. Those of a row that is not kept are dropped.
  let width = 0;
  for await (const whole of all) {
    // Even a first row with many large cells stays within the limit.
    const longCells = whole.filter((cell) => typeof cell === 'string' && cell.length > 100).length;
    const longest = Math.min(max_cell_chars, Math.max(100, Math.floor(MAX_RESULT_CHARS / longCells)));
    const row = whole.map((cell) => (typeof cell === 'string' && cell.length > longest ? cut(cell, longest) : cell));
    for (const cell of row) chars += String(cell).length + 1;
    if (rows.length === max_rows || (chars > MAX_RESULT_CHARS && rows.length > 0)) {
      const limit = rows.length === max_rows ? '`max_rows`' : `the limit of ${counted(MAX_RESULT_CHARS, 'character')}`;
      notices.push(`There are more rows, past ${limit}.`);
      columns.length = width;
      break;
    }
    cutCells += row.filter((cell, at) => cell !== whole[at]).length;
    width = columns.length;
    rows.push(row);
  }
  if (cutCells > 0) notices.push(`${counted(cutCells, 'cell was', 'cells were')} cut: see \`max_cell_chars\`.`);
  return {
    rows: rows.map((row) => (row.length < columns.length ? columns.map((_, at) => row[at] ?? null) : row)),
    truncated: notices.length > 0,
    notice: notices.join(' ') || undefined,
  };
}

/** Copies the start of the text, since a slice would keep all of it in memory. */
function cut(text: string, chars: number): string {
  return `${Buffer.from(text.slice(0, safeCut(text, chars)))}…[cut from ${counted(text.length, 'character')}]`;
}
