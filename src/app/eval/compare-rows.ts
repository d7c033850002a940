import type { Cell } from '../../model/cells.js';
import { keywordOf, type Token, unquote, withoutComments } from '../../sql/tokens.js';
import { counted } from '../../support/wording.js';

/** Sums of floating-point numbers differ in their last digits when they are added in another order. */
const SIGNIFICANT_DIGITS = 12;
const DECIMAL = /^-?(?:0|[1-9]\d*)(?:\.\d+)?$/;
const SORT_OPTIONS = ['ASC', 'DESC', 'NULLS', 'FIRST', 'LAST'];

export interface Table {
  columns: { name: string }[];
  rows: Cell[][];
}

/**
 * Says how an answer's rows differ from the reference's, or nothing if they don't. The names and the order of the columns
 * don't count. `sortedBy` has the positions of the reference's columns whose order counts, so that ties may come in any order.
 */
export function differenceOf(reference: Table, answer: Table, sortedBy: number[]): string | undefined {
  const sizes = (noun: string, key: keyof Table): string =>
    `It has ${counted(answer[key].length, noun)}, and the reference ${reference[key].length}.`;
  if (answer.rows.length !== reference.rows.length) return sizes('row', 'rows');
  if (reference.rows.length === 0) return undefined;
  if (answer.columns.length !== reference.columns.length) return sizes('column', 'columns');
  const [wanted, given] = [comparable(reference), comparable(answer)];
  let difference = 'Its values differ.';
  for (const places of columnMatches(wanted, given, [])) {
    const matched = sortedBy.map((at) => places[at] ?? at);
    if (project(wanted, sortedBy).join('\n') === project(given, matched).join('\n')) return undefined;
    difference = 'Its rows are in another order.';
  }
  return difference;
}

/**
 * The columns that the statement's outermost ORDER BY sorts by. If it sorts by something that is not plainly a column of
 * the result, ties can't be told, so all columns count.
 */
export function sortColumns(all: Token[], { columns }: Table): number[] {
  let depth = 0;
  const tokens = withoutComments(all).filter((token) => {
    if (keywordOf(token) === ')') return --depth < 0;
    return (keywordOf(token) === '(' ? depth++ : depth) === 0;
  });
  const start = tokens.findIndex((token, at) => keywordOf(token) === 'ORDER' && keywordOf(tokens[at + 1]) === 'BY');
  if (start < 0) return [];
  const keys: Token[][] = [[]];
  for (const token of tokens.slice(start + 2)) {
    if (['LIMIT', 'OFFSET', 'FETCH', ';'].includes(keywordOf(token))) break;
    if (keywordOf(token) === ',') keys.push([]);
    else if (!SORT_OPTIONS.includes(keywordOf(token))) keys.at(-1)?.push(token);
  }
  const names = columns.map(({ name }) => name.toLowerCase());
  const positions = keys.map((key) => {
    const last = key.at(-1);
    if (!last || key.some((token, at) => (at % 2 === 1) !== (keywordOf(token) === '.'))) return -1;
    return /^\d+$/.test(last.text) ? Number(last.text) - 1 : names.indexOf(unquote(last).toLowerCase());
  });
  return positions.includes(-1) ? [...names.keys()] : positions;
}

/** Each way to give every reference column an answer column, such that both then have the same rows in some order. */
function* columnMatches(wanted: string[][], given: string[][], places: number[]): Generator<number[]> {
  const width = wanted[0]?.length ?? 0;
  if (places.length === width) return yield places;
  const target = project(wanted, [...places.keys(), places.length])
    .sort()
    .join('\n');
  // Equal columns can stand for each other, so only one of them is tried.
  const tried = new Set<string>();
  for (let place = 0; place < width; place++) {
    const column = project(given, [place]).join('\n');
    if (places.includes(place) || tried.has(column)) continue;
    tried.add(column);
    if (
      project(given, [...places, place])
        .sort()
        .join('\n') === target
    )
      yield* columnMatches(wanted, given, [...places, place]);
  }
}

function project(rows: string[][], places: number[]): string[] {
  return rows.map((row) => places.map((at) => row[at]).join());
}

/** `5`, `5.0` and the decimal `"5.00"` are equal. A whole number keeps every digit. */
function comparable({ rows }: Table): string[][] {
  const textOf = (cell: Cell): string => {
    if (typeof cell !== 'number' && !(typeof cell === 'string' && DECIMAL.test(cell))) return JSON.stringify(cell);
    const text = String(cell).replace(/\.0+$/, '');
    return /^-?\d+$/.test(text) ? text : String(Number(Number(text).toPrecision(SIGNIFICANT_DIGITS)));
  };
  return rows.map((row) => row.map(textOf));
}
