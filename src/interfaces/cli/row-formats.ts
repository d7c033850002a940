import stringWidth from 'string-width';
import type { Cell } from '../../model/cells.js';
import { cellText, isNumeric } from '../../model/formats/delimited.js';

const WIDEST_PADDED = 60;

export function table(header: string[], rows: Cell[][]): string {
  const texts = [header, ...rows].map((row) => row.map(cellText));
  const columns = header.map((_, at) => ({
    width: Math.min(WIDEST_PADDED, Math.max(...texts.map((row) => stringWidth(row[at] ?? '')))),
    isRight: rows.every((row) => row[at] === null || isNumeric(row[at])),
  }));
  const line = (row: string[]): string =>
    columns
      .map(({ width, isRight }, at) => {
        const padding = ' '.repeat(Math.max(0, width - stringWidth(row[at] ?? '')));
        return isRight ? padding + row[at] : row[at] + padding;
      })
      .join('  ')
      .trimEnd();
  return texts
    .map(line)
    .toSpliced(1, 0, columns.map(({ width }) => '─'.repeat(width)).join('  '))
    .join('\n');
}
