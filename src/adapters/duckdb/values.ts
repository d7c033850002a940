import {
  DuckDBArrayValue,
  DuckDBBlobValue,
  DuckDBDateValue,
  DuckDBDecimalValue,
  DuckDBGeometryValue,
  DuckDBListValue,
  DuckDBMapValue,
  DuckDBStructValue,
  DuckDBTimestampTZValue,
  DuckDBTimestampValue,
  DuckDBTupleValue,
  DuckDBUnionValue,
  type DuckDBValue,
  DuckDBVariantValue,
} from '@duckdb/node-api';
import {
  binaryCell,
  type Cell,
  Digits,
  floatCell,
  integerCell,
  jsonText,
  type ResultColumn,
  singleFloatCell,
  type ValueKind,
} from '../../model/cells.js';

const KINDS: [RegExp, ValueKind][] = [
  [/^JSON$|^(?:STRUCT|MAP|TUPLE)|\]$/, 'json'],
  [/^(?:U?(?:TINY|SMALL|BIG|HUGE)INT|U?INTEGER|BIGNUM|DECIMAL)/, 'exact'],
  [/^(?:FLOAT|DOUBLE)/, 'float'],
  [/^BOOLEAN/, 'boolean'],
  [/^DATE/, 'date'],
  [/^TIME$/, 'time'],
  [/^TIMESTAMP WITH/, 'instant'],
  [/^TIMESTAMP/, 'timestamp'],
  [/^INTERVAL/, 'interval'],
  [/^TIME|^UNION|^VARIANT/, 'irregular'],
  [/^BLOB/, 'binary'],
];

export function columnOf(name: string, type: string): ResultColumn {
  return { name, type, kind: KINDS.find(([pattern]) => pattern.test(type))?.[1] ?? 'text' };
}

export function cellOf(value: DuckDBValue, { type }: ResultColumn): Cell {
  const hasOnlySingleFloats = /\bFLOAT\b/.test(type) && !/DOUBLE|VARIANT/.test(type);
  const plain = plainOf(value, hasOnlySingleFloats ? singleFloatCell : floatCell);
  if (plain instanceof Digits) return typeof value === 'bigint' ? integerCell(value) : plain.text;
  return plain !== null && typeof plain === 'object' ? jsonText(plain) : (plain as Cell);
}

function plainOf(value: DuckDBValue, cellOfFloat: (value: number) => Cell): unknown {
  const inner = (item: DuckDBValue): unknown => plainOf(item, cellOfFloat);
  if (typeof value === 'number') return Number.isSafeInteger(value) ? value : cellOfFloat(value);
  if (typeof value === 'bigint' || value instanceof DuckDBDecimalValue) return new Digits(String(value));
  if (value === null || typeof value !== 'object') return value;
  if (value instanceof DuckDBListValue || value instanceof DuckDBArrayValue || value instanceof DuckDBTupleValue)
    return value.items.map(inner);
  if (value instanceof DuckDBStructValue)
    return Object.fromEntries(Object.entries(value.entries).map(([key, item]) => [key, inner(item)]));
  if (value instanceof DuckDBMapValue)
    return Object.fromEntries(value.entries.map(({ key, value: item }) => [String(key), inner(item)]));
  if (value instanceof DuckDBUnionValue || value instanceof DuckDBVariantValue) return inner(value.value);
  if (value instanceof DuckDBBlobValue || value instanceof DuckDBGeometryValue) return binaryCell(value.bytes);
  if (value instanceof DuckDBDateValue && !value.isFinite) return value.days > 0 ? 'infinity' : '-infinity';
  // The driver would show the instant in this machine's time zone.
  if (value instanceof DuckDBTimestampTZValue && value.isFinite) return `${new DuckDBTimestampValue(value.micros)}+00`;
  return String(value);
}

/**
 * DuckDB reports a generated column's expression as its default. This returns the default without its strings, since
 * only in a string could a real default contain a column's name.
 */
export function expressionIn(columnDefault: string | null | undefined): string | undefined {
  return columnDefault?.replace(/("(?:[^"]|"")*")|'(?:[^']|'')*'/g, '$1');
}
