import { Binary, BSON } from 'mongodb';
import { binaryCell, Digits, floatCell, integerCell, jsonText, type TypedCell } from '../../model/cells.js';
import type { Inspect } from '../../model/value-shape.js';
import { typeOf } from './documents.js';

/** A BSON value's cell. Numbers must still have their BSON types. */
export function cellOf(value: unknown): TypedCell {
  const type = typeOf(value);
  if (type === 'null') return null;
  if (type === 'bool') return [Boolean(value), type, 'boolean'];
  if (type === 'int' || type === 'long') return [integerCell(String(value)), type, 'exact'];
  if (type === 'double') return [floatCell(Number(value)), type, 'float'];
  if (type === 'decimal') return [String(value), type, 'exact'];
  const plain = plainOf(value);
  if (value instanceof Date && !/^\d{4}-/.test(String(plain))) return [String(plain), type, 'irregular'];
  if (typeof plain !== 'string') return [jsonText(plain), type, 'json'];
  if (type === 'date') return [plain, type, 'instant'];
  // A UUID is binary data too, but is shown as text.
  return [plain, type, type === 'binData' && plain.startsWith('\\x') ? 'binary' : 'text'];
}

export const inspect: Inspect = (value) => {
  const type = typeOf(value);
  if (type === 'array' || type === 'object') return type;
  const typed = cellOf(value);
  // Inside JSON, bytes are text and a type such as a regular expression is an object.
  return typed?.[2] === 'json' || typed?.[2] === 'binary' ? [typed[0], type, 'irregular'] : typed;
};

function plainOf(value: unknown): unknown {
  const type = typeOf(value);
  if (type === 'null' || typeof value !== 'object') return value;
  if (Array.isArray(value)) return value.map(plainOf);
  if (type === 'object')
    return Object.fromEntries(Object.entries(value as object).map(([key, item]) => [key, plainOf(item)]));
  if (type === 'double') return floatCell(Number(value));
  if (['int', 'long', 'decimal'].includes(type))
    return /\d/.test(String(value)) ? new Digits(String(value)) : String(value);
  if (type === 'objectId') return String(value);
  if (value instanceof Date) return Number.isNaN(value.getTime()) ? 'a date out of range' : value.toISOString();
  if (value instanceof Binary)
    return value.sub_type === Binary.SUBTYPE_UUID && value.length() === 16
      ? String(value.toUUID())
      : binaryCell(value.value());
  return BSON.EJSON.serialize(value);
}
