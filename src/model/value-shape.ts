import { Digits, type TypedCell, type ValueKind, widerKind } from './cells.js';

/** An object with more keys than this is a map, whose keys are data. */
const MAX_FIELDS = 200;
const MAX_DEPTH = 20;

/**
 * The types that documents have at one field. `kind`, `fields` and `items` are all absent while only nulls were seen.
 */
export interface ValueShape {
  kind?: ValueKind;
  fields?: Map<string, ValueShape>;
  items?: ValueShape;
  /** The most digits that an exact number had before its point, and after it. */
  digits?: [whole: number, fraction: number];
}

/** Returns a scalar's cell, or says that the value is an object or an array. */
export type Inspect = (value: unknown) => TypedCell | 'object' | 'array';

/** Widens a shape, so that it holds this value too. */
export function addToShape(shape: ValueShape, value: unknown, inspect: Inspect, depth = 0): void {
  const found = inspect(value);
  if (found === null || shape.kind === 'irregular') return;
  if (found === 'array') {
    shape.items ??= {};
    for (const item of value as unknown[]) addToShape(shape.items, item, inspect, depth + 1);
  } else if (found === 'object') {
    shape.fields ??= new Map();
    for (const [key, item] of Object.entries(value as object)) {
      const field = shape.fields.get(key) ?? {};
      shape.fields.set(key, field);
      addToShape(field, item, inspect, depth + 1);
    }
  } else {
    addScalar(shape, found);
  }
  const isMixed = [shape.kind, shape.fields, shape.items].filter(Boolean).length > 1;
  if (isMixed || depth > MAX_DEPTH || (shape.fields?.size ?? 0) > MAX_FIELDS)
    Object.assign(shape, { kind: 'irregular', fields: undefined, items: undefined });
}

function addScalar(shape: ValueShape, [cell, , kind]: NonNullable<TypedCell>): void {
  shape.kind = widerKind(shape.kind ?? kind, kind);
  if (kind !== 'exact') return;
  const [, whole, fraction = ''] = /^-?(\d+)(?:\.(\d+))?$/.exec(String(cell)) ?? [];
  const [mostWhole, mostFraction] = shape.digits ?? [0, 0];
  if (whole === undefined) shape.kind = 'irregular';
  else shape.digits = [Math.max(mostWhole, whole.length), Math.max(mostFraction, fraction.length)];
}

/** Tells objects and arrays from scalars, in parsed JSON whose long numbers are `Digits`. */
export function holdsValues(value: unknown): 'object' | 'array' | undefined {
  if (Array.isArray(value)) return 'array';
  return typeof value === 'object' && value !== null && !(value instanceof Digits) ? 'object' : undefined;
}
