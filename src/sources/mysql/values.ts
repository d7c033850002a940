import mysql, { type FieldPacket, type QueryOptions } from 'mysql2';
import {
  binaryCell,
  type Cell,
  floatCell,
  integerCell,
  type ResultColumn,
  singleFloatCell,
  type ValueKind,
} from '../../model/cells.js';

const BINARY_CHARSET = 63;
const TYPES: Record<string, [name: string, kind: ValueKind]> = {
  TINY: ['tinyint', 'exact'],
  SHORT: ['smallint', 'exact'],
  INT24: ['mediumint', 'exact'],
  LONG: ['int', 'exact'],
  LONGLONG: ['bigint', 'exact'],
  YEAR: ['year', 'exact'],
  BIT: ['bit', 'exact'],
  NEWDECIMAL: ['decimal', 'exact'],
  FLOAT: ['float', 'float'],
  DOUBLE: ['double', 'float'],
  DATE: ['date', 'date'],
  TIME: ['time', 'time'],
  DATETIME: ['datetime', 'timestamp'],
  TIMESTAMP: ['timestamp', 'timestamp'],
  JSON: ['json', 'json'],
  GEOMETRY: ['geometry', 'binary'],
  VECTOR: ['vector', 'json'],
  NULL: ['null', 'text'],
};

/** By default the driver rounds large integers, and reads times in this machine's zone. */
export const EXACT_VALUES = {
  rowsAsArray: true,
  supportBigNumbers: true,
  bigNumberStrings: true,
  dateStrings: true,
  typeCast: (field, next) => (field.type === 'GEOMETRY' ? field.buffer() : next()),
} satisfies Omit<QueryOptions, 'sql'>;

export function columnOf({ name, columnType = 0, characterSet }: FieldPacket): ResultColumn {
  const driversName = (mysql.Types as unknown as Record<number, string>)[columnType] ?? '';
  const [type, kind] =
    TYPES[driversName] ?? (characterSet === BINARY_CHARSET ? ['binary', 'binary'] : ['text', 'text']);
  return { name, type, kind };
}

export function cellOf(value: unknown, { type }: ResultColumn): Cell {
  if (typeof value === 'string') return type === 'bigint' ? integerCell(value) : value;
  if (typeof value === 'number') return type === 'float' ? singleFloatCell(value) : floatCell(value);
  if (value instanceof Uint8Array)
    return type === 'bit' ? integerCell(BigInt(`0x0${binaryCell(value).slice(2)}`)) : binaryCell(value);
  return value === null ? null : JSON.stringify(value);
}

/** Converts parameters for the driver, which binds every number as a double. LIMIT refuses a double. */
export function bindable(params: Cell[]): unknown[] {
  return params.map((value) => (Number.isInteger(value) ? mysql.TypedParameter.BIGINT(Number(value)) : value));
}

/** Text as a literal that means the same in every `sql_mode`. */
export function literal(text: string): string {
  return `_utf8mb4 X'${Buffer.from(text).toString('hex')}'`;
}
