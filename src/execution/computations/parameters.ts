import * as z from 'zod';
import type { Cell } from '../../model/cells.js';
import { PinaxError } from '../../model/errors.js';
import { suggest } from '../../support/nearest.js';
import { shorten } from '../../support/wording.js';

const digits = (pattern: RegExp): z.ZodType<Cell> =>
  z
    .string()
    .regex(pattern)
    // What a JSON number would round stays text.
    .transform((text) => (text.replace(/\D/g, '').length <= 15 ? Number(text) : text));

/** Engines ignore a value's offset when they compare it with a column that has no zone, so it is bound in UTC. */
function inUtc(time: string): string {
  if (!/[+-]\d\d:\d\d$/.test(time)) return time;
  const seconds = new Date(time.replace(' ', 'T')).toISOString().replace(/\.\d+Z$/, '');
  return `${seconds.replace('T', time.charAt(10))}${/\.\d+/.exec(time)?.[0] ?? ''}Z`;
}

const FRACTION = /^(?:number|numeric|decimal|float|float64|double|real)$/;

/** Each type with the names that a page may give it, its description in an error, and its check. */
const TYPES: [names: RegExp, wanted: string, schema: z.ZodType<Cell>][] = [
  [/^(?:string|str|text|(?:var)?char)$/, 'text', z.string().refine((text) => !text.includes('\0'))],
  [/^(?:integer|int|int64|bigint|smallint)$/, 'a whole number', z.union([z.int(), digits(/^-?\d+$/)])],
  [FRACTION, 'a number', z.union([z.number(), digits(/^-?\d+(?:\.\d+)?$/)])],
  [/^bool(?:ean)?$/, 'true or false', z.boolean()],
  [/^date$/, 'a date such as 2030-06-30', z.iso.date()],
  [
    /^(?:timestamp|timestamptz|datetime)$/,
    'a time such as 2030-06-30T14:00:00Z',
    z
      .string()
      .refine((text) => z.iso.datetime({ local: true, offset: true }).safeParse(text.replace(' ', 'T')).success)
      .transform(inUtc),
  ],
  [/^uuid$/, 'a UUID', z.guid()],
];

export const parametersSchema = z
  .array(
    z.object({
      name: z.string().regex(/^[\p{L}_][\p{L}\d_]*$/u, 'must be a name such as `year`'),
      type: z
        .string()
        .refine(
          (type) => typeNamed(type) !== undefined,
          'must be string, integer, number, boolean, date, timestamp or uuid',
        ),
      required: z.boolean().default(false),
      default: z.unknown().optional(),
    }),
  )
  .max(100)
  .refine((all) => new Set(all.map(({ name }) => name)).size === all.length, 'has a name twice');
export type Parameter = z.output<typeof parametersSchema>[number];

function typeNamed(type: string): (typeof TYPES)[number] | undefined {
  return TYPES.find(([names]) => names.test(type.toLowerCase().replace(/\s*\(.*/, '')));
}

export function takesFractions({ type }: Parameter): boolean {
  return typeNamed(type)?.[0] === FRACTION;
}

/** A value for each parameter, in their order. One that is left out gets its default, or null. */
export function checkValues(parameters: Parameter[], given: Record<string, unknown>): Map<string, Cell> {
  const values = new Map(Object.entries(given));
  const names = parameters.map(({ name }) => name);
  const unknown = [...values.keys()].find((name) => !names.includes(name));
  if (unknown !== undefined)
    throw new PinaxError(
      'invalid_input',
      `The computation has no parameter "${shorten(unknown, 100)}".`,
      suggest(unknown, names),
    );
  return new Map(parameters.map((parameter) => [parameter.name, checked(parameter, values.get(parameter.name))]));
}

function checked({ name, type, required, default: fallback }: Parameter, given: unknown): Cell {
  const [, wanted, schema] = typeNamed(type) ?? [];
  const value = given ?? fallback ?? null;
  if (value === null && !required) return null;
  const result = schema?.safeParse(value);
  if (result?.success) return result.data;
  const fault = value === null ? 'is required, and must be' : 'must be';
  throw new PinaxError('invalid_input', `The value of \`${name}\` ${fault} ${wanted}.`);
}

export function describeParameters(parameters: Parameter[]): string {
  const parts = parameters.map(
    ({ name, type, required, default: fallback }) => `${name}${required && fallback === undefined ? '' : '?'}: ${type}`,
  );
  return `{${parts.join(', ')}}`;
}
