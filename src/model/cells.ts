import { isRecord } from '../support/records.js';
import type { Warning } from './warnings.js';

/** A value in a result. What a JSON number would round, and all that is no number or boolean, is text. */
export type Cell = string | number | boolean | null;

/**
 * What a column's values are in any engine. An `exact` one holds integers or decimals, an `irregular` one has mixed types, and
 * `other` is a type that DuckDB lacks.
 */
export type ValueKind =
  | 'exact'
  | 'float'
  | 'boolean'
  | 'date'
  | 'time'
  | 'timestamp'
  | 'instant'
  | 'interval'
  | 'uuid'
  | 'enum'
  | 'array'
  | 'irregular'
  | 'other'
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

export interface Cursor<Column extends ResultColumn = ResultColumn> {
  /** Filled in by the time of the first row, or of the end. */
  columns: Column[];
  /** Complete once the rows have been read or left. */
  warnings: Warning[];
  /** Whether any row may add columns, which earlier rows then lack. */
  isOpenEnded?: boolean;
  /** Leaving it early ends the statement. */
  rows: AsyncGenerator<Cell[], void>;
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
  column.kind = widerKind(column.kind, kind);
}

/** The kind that holds the values of both. */
export function widerKind(a: ValueKind, b: ValueKind): ValueKind {
  if (a === b) return a;
  return [a, b].every((kind) => kind === 'exact' || kind === 'float') ? 'float' : 'irregular';
}

export type TypedCell = [cell: Cell, type: string, kind: ValueKind] | null;
