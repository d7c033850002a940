import stringWidth from 'string-width';
import type { Cell } from '../../model/cells.js';
import { cellText, isNumeric } from '../../model/formats/delimited.js';

const MAX_PADDED_WIDTH = 60;

export function table(header: string[], rows: Cell[][]): string {
  const texts = [header, ...rows].map((row) => row.map(cellText));
  const columns = header.map((_, at) => ({
    width: Math.min(MAX_PADDED_WIDTH, Math.max(...texts.map((row) => stringWidth(row[at] ?? '')))),
    alignsRight: rows.every((row) => row[at] === null || isNumeric(row[at])),
  }));
  const line = (row: string[]): string =>
    columns
      .map(({ width, alignsRight }, at) => {
        const padding = ' '.repeat(Math.max(0, width - stringWidth(row[at] ?? '')));
        return alignsRight ? padding + row[at] : row[at] + padding;
      })
      .join('  ')
      .trimEnd();
  const rule = columns.map(({ width }) => '─'.repeat(width)).join('  ');
  return texts.map(line).toSpliced(1, 0, rule).join('\n');
}
