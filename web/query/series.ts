import type { Cell } from '../../src/model/cells.js';
import { isNumeric } from '../../src/model/formats/delimited.js';

const MAX_BARS = 30;
const MAX_POINTS = 1000;
const IDENTIFIER = /(?:^|_)(?:[iI][dD]|key|no)$|[a-z]I[dD]$/;
const TIME = /^(?:1[89]|2[01])\d\d(?:-\d\d){0,2}(?:[T ]\d.*)?$/;

export interface Series {
  title: string;
  /** Sorted by `time`, if they have one. */
  points: { label: string; value: number; time?: number }[];
}

/**
 * Returns a series to chart if the first column has unique labels and the (at most three) other columns are numeric.
 */
export function seriesOf(header: string[], rows: Cell[][]): Series | undefined {
  const isMeasure = (at: number): boolean => rows.every((row) => row[at] === null || isNumeric(row[at]));
  const valueColumn = header.findIndex((name, at) => at > 0 && !IDENTIFIER.test(name));
  const labels = rows.map(([label]) => String(label));
  if (valueColumn < 0 || header.length > 4 || !header.every((_, at) => at === 0 || isMeasure(at))) return undefined;
  if (rows.length > MAX_POINTS || new Set(labels).size < rows.length) return undefined;

  const title = `${header[valueColumn]} by ${header[0]}`;
  const points = rows
    .filter((row) => row[valueColumn] !== null)
    .map((row) => ({ label: String(row[0]), value: Number(row[valueColumn]) }));
  if (points.length < 2 || !points.every(({ value }) => Number.isFinite(value))) return undefined;
  const timed = points.map((point) => ({
    ...point,
    time: TIME.test(point.label) ? Date.parse(point.label) : Number.NaN,
  }));
  if (timed.length > 2 && !timed.some(({ time }) => Number.isNaN(time)))
    return { title, points: timed.sort((a, b) => a.time - b.time) };
  return points.length <= MAX_BARS ? { title, points } : undefined;
}
