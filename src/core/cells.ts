import { isRecord } from './records.js';

/** A value in a result. What a JSON number would round, and all that is no number or boolean, is text. */
export type Cell = string | number | boolean | null;

/** What a column's values are in any engine. An `exact` one holds integers or decimals. An `irregular` one has mixed types, or text that sorts unlike its values. */
export type ValueKind =
  | 'exact'
  | 'float'
  | 'boolean'
  | 'date'
  | 'time'
  | 'timestamp'
  | 'instant'
  | 'interval'
  | 'irregular'
  | 'binary'
  | 'json'
  | 'text';

export interface ResultColumn {
  name: string;
  /** As its engine names it. */
  type: string;
  /** Absent for as long as a column without a fixed type has had only nulls. */
  kind?: ValueKind;
}

export function integerCell(value: bigint | string): Cell {
  return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
}

export function floatCell(value: number): Cell {
  return Number.isFinite(value) ? value : String(value);
}

/** Widening a 4-byte float would show 0.1 as 0.10000000149011612. */
export function singleFloatCell(value: number): Cell {
  const candidates = [6, 7, 8, 9].map((digits) => Number(value.toPrecision(digits)));
  return floatCell(candidates.find((candidate) => Math.fround(candidate) === value) ?? value);
}

export function binaryCell(bytes: Uint8Array): string {
  return `\\x${Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength).toString('hex')}`;
}

/** A number that goes into JSON text digit for digit. */
export class Digits {
  constructor(readonly text: string) {}
}

export function jsonText(value: unknown): string {
  if (value instanceof Digits) return value.text;
  if (Array.isArray(value)) return `[${value.map(jsonText)}]`;
  if (!isRecord(value)) return JSON.stringify(value ?? null);
  return `{${Object.entries(value).map(([key, item]) => `${JSON.stringify(key)}:${jsonText(item)}`)}}`;
}

/** Notes a value's type in a column that has no fixed one. */
export function widen(column: ResultColumn, type: string, kind: ValueKind): void {
  if (column.kind === undefined) {
    Object.assign(column, { type, kind });
    return;
  }
  if (column.type !== type && !column.type.split(' | ').includes(type)) column.type += ` | ${type}`;
  const isNumeric = (either: ValueKind): boolean => either === 'exact' || either === 'float';
  if (column.kind !== kind) column.kind = isNumeric(kind) && isNumeric(column.kind) ? 'float' : 'irregular';
}

export type TypedCell = [cell: Cell, type: string, kind: ValueKind] | null;

/** Returns the function that makes a row of a document's fields, and adds a column for each new one. */
export function documentRows(
  columns: ResultColumn[],
  cellOf: (value: unknown) => TypedCell,
): (document: object) => Cell[] {
  const places = new Map<string, number>();
  return (document) => {
    const row: Cell[] = [];
    for (const [name, value] of Object.entries(document)) {
      const place = places.get(name) ?? columns.push({ name, type: 'null' }) - 1;
      places.set(name, place);
      const typed = cellOf(value);
      const column = columns[place];
      if (typed && column) widen(column, typed[1], typed[2]);
      row[place] = typed?.[0] ?? null;
    }
    return Array.from(columns, (_, place) => row[place] ?? null);
  };
}
