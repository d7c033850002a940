import { BSON, type Document } from 'mongodb';
import { messageOf, PinaxError } from '../../model/errors.js';
import { instantOf } from '../../model/staleness.js';
import { isRecord } from '../../support/records.js';

const WRAPPER =
  /^\$(?:oid|uuid|date|number(?:Int|Long|Double|Decimal)|binary|timestamp|regularExpression|symbol|m(?:in|ax)Key)$/;

/**
 * Converts the Extended JSON values in a pipeline to BSON, one by one. Given a whole pipeline, the driver would drop
 * the keys beside `$regex`, and turn an unreadable date into 1970.
 */
export function withTypes(pipeline: Document[]): Document[] {
  try {
    return pipeline.map(toBson) as Document[];
  } catch (error) {
    throw new PinaxError('invalid_input', `The pipeline is not valid Extended JSON: ${messageOf(error)}.`);
  }
}

function toBson(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(toBson);
  if (!isRecord(value)) return typeof value === 'number' ? deserialized(value) : value;
  const keys = Object.keys(value);
  if (typeof value.$regex === 'string' && keys.every((key) => key === '$regex' || key === '$options'))
    return deserialized(value);
  const wrapper = keys.find((key) => WRAPPER.test(key));
  if (!wrapper) return Object.fromEntries(keys.map((key) => [key, toBson(value[key])]));
  if (keys.length > 1) throw new Error(`${wrapper} must stand alone in its object`);

  const text = value[wrapper];
  const result =
    wrapper === '$date' && typeof text === 'string' ? new Date(instantOf(text) ?? Number.NaN) : deserialized(value);
  if (isMisread(wrapper, text, result))
    throw new Error(
      `${JSON.stringify(text)} is no ${wrapper}${wrapper === '$date' ? ' such as 2030-06-30T14:00:00Z' : ''}`,
    );
  return result;
}

/** Whether the converted value differs from what was written, as after an overflow. */
function isMisread(wrapper: string, text: unknown, result: unknown): boolean {
  if (result instanceof Date) return Number.isNaN(result.getTime());
  if (/Int|Long/.test(wrapper)) return BigInt(String(result)) !== BigInt(String(text));
  return wrapper === '$numberDouble' && String(result) !== String(Number(text));
}

function deserialized(value: unknown): unknown {
  return BSON.EJSON.parse(JSON.stringify(value), { relaxed: false });
}
