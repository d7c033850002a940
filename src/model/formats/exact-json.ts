// Reads and writes JSON without rounding numbers. A number that a double would alter is held as a `LosslessNumber`,
// or as a bigint if it comes from a caller of the library.
import { isLosslessNumber, isSafeNumber, LosslessNumber, parse, stringify } from 'lossless-json';
import { PinaxError } from '../errors.js';

/** Finds the numbers that may not fit a double. Any number with under 16 digits and no exponent fits. */
const LONG_NUMBER = /(?<=^|[:,[\s])-?\d(?:[\d.]{15}[\d.]*(?:e[+-]?\d+)?|[\d.]*e[+-]?\d+)/gi;
const WHOLE_NUMBER = /^(-?\d+)(?:\.0+)?$/;

export function isExactNumber(value: unknown): value is LosslessNumber | bigint {
  return typeof value === 'bigint' || isLosslessNumber(value);
}

export function hasExactNumber(value: unknown): boolean {
  if (isExactNumber(value)) return true;
  if (typeof value !== 'object' || value === null) return false;
  return (Array.isArray(value) ? value : Object.values(value)).some(hasExactNumber);
}

/** Whether `JSON.parse` could alter a number. Digits within a string may raise a false alarm. */
export function mayLoseDigits(json: string): boolean {
  for (const [number] of json.matchAll(LONG_NUMBER)) if (!isSafeNumber(number)) return true;
  return false;
}

export function parseExactJson(json: string): unknown {
  // The native parser is several times faster, and its errors are the same for all input.
  const value: unknown = JSON.parse(json);
  if (!mayLoseDigits(json)) return value;
  return parse(json, null, {
    parseNumber: (text) => (isSafeNumber(text) ? Number(text) : new LosslessNumber(text)),
    onDuplicateKey: ({ newValue }) => newValue,
  });
}

/** Like `JSON.stringify`, but keeps every digit, and returns an empty string for `undefined`. */
export function exactJson(value: unknown, indent?: number): string {
  return (hasExactNumber(value) ? stringify(value, null, indent) : JSON.stringify(value, null, indent)) ?? '';
}

/** Applies `change` to every scalar at any depth. Lists and objects are copied only if something in them changes. */
export function mapScalars<Value>(value: Value, change: (scalar: unknown) => unknown): Value {
  if (typeof value !== 'object' || value === null || isExactNumber(value)) return change(value) as Value;
  let copy: Record<string, unknown> | undefined;
  for (const [key, item] of Object.entries(value)) {
    const changed: unknown = mapScalars(item, change);
    if (Object.is(changed, item)) continue;
    copy ??= (Array.isArray(value) ? [...value] : { ...value }) as Record<string, unknown>;
    copy[key] = changed;
  }
  return (copy ?? value) as Value;
}

/**
 * Throws at an integer that is too large for a double to hold exactly. Only a JavaScript caller can pass one, and it
 * may have lost digits already. A number past 64 bits is assumed to be meant as a float.
 */
export function refuseUnsafeIntegers(input: unknown): void {
  mapScalars(input, (scalar) => {
    if (Number.isInteger(scalar) && !Number.isSafeInteger(scalar) && Math.abs(Number(scalar)) <= 2 ** 64)
      throw new PinaxError(
        'invalid_input',
        `The argument ${scalar} is too large for a JavaScript number, and may have been rounded.`,
        'Give it as a bigint.',
      );
    return scalar;
  });
}

/** Rounds exact numbers to doubles, as `JSON.parse` would have read them. */
export function withDoubles<Value>(value: Value): Value {
  if (!hasExactNumber(value)) return value;
  return mapScalars(value, (scalar) => (isExactNumber(scalar) ? Number(String(scalar)) : scalar));
}

/**
 * Prepares a value for a caller of the library: a long integer becomes a bigint, and a long decimal the nearest double.
 */
export function withBigInts<Value>(value: Value): Value {
  if (!hasExactNumber(value)) return value;
  return mapScalars(value, (scalar) => {
    if (!isLosslessNumber(scalar)) return scalar;
    const [, digits] = WHOLE_NUMBER.exec(scalar.value) ?? [];
    return digits ? BigInt(digits) : Number(scalar.value);
  });
}
