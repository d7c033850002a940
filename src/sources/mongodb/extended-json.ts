import { BSON, type Document } from 'mongodb';
import { messageOf, PinaxError } from '../../model/errors.js';
import { instantOf } from '../../model/staleness.js';
import { isRecord } from '../../support/records.js';

const WRAPPER =
  /^\$(?:oid|uuid|date|number(?:Int|Long|Double|Decimal)|binary|timestamp|regularExpression|symbol|m(?:in|ax)Key)$/;

/** The driver, given a whole pipeline, drops what stands beside `$regex` and takes a date that it can't read for 1970. */
export function withTypes(pipeline: Document[]): Document[] {
  try {
    return pipeline.map(typed) as Document[];
  } catch (error) {
    throw new PinaxError('invalid_input', `The pipeline is not valid Extended JSON: ${messageOf(error)}.`);
  }
}

function typed(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(typed);
  if (!isRecord(value)) return typeof value === 'number' ? deserialized(value) : value;
  const keys = Object.keys(value);
  if (typeof value.$regex === 'string' && keys.every((key) => key === '$regex' || key === '$options'))
    return deserialized(value);
  const wrapper = keys.find((key) => WRAPPER.test(key));
  if (!wrapper) return Object.fromEntries(keys.map((key) => [key, typed(value[key])]));
  if (keys.length > 1) throw new Error(`${wrapper} must stand alone in its object`);

  const text = value[wrapper];
  const result =
    wrapper === '$date' && typeof text === 'string' ? new Date(instantOf(text) ?? Number.NaN) : deserialized(value);
  const isMisread =
    result instanceof Date
      ? Number.isNaN(result.getTime())
      : /Int|Long/.test(wrapper)
        ? BigInt(String(result)) !== BigInt(String(text))
        : wrapper === '$numberDouble' && String(result) !== String(Number(text));
  if (isMisread)
    throw new Error(
      `${JSON.stringify(text)} is no ${wrapper}${wrapper === '$date' ? ' such as 2030-06-30T14:00:00Z' : ''}`,
    );
  return result;
}

function deserialized(value: unknown): unknown {
  return BSON.EJSON.parse(JSON.stringify(value), { relaxed: false });
}
