// The MCP SDK reads, checks and writes messages with doubles, which would round long numbers. So a tool's arguments and
// its result pass through the SDK rounded, with the exact digits in one extra member. The `encode` functions add that
// member on the way into the SDK, and the `decode` functions put the digits back on the way out.
import { randomUUID } from 'node:crypto';
import { LosslessNumber } from 'lossless-json';
import { isRecord, listOf } from '../../support/records.js';
import { exactJson, hasExactNumber, isExactNumber, mayLoseDigits, parseExactJson, withDoubles } from './exact-json.js';

/** The extra member's name. It is random, so that no client or server can forge the member. */
const DIGITS_KEY = `pinax/digits/${randomUUID()}`;
const INTERNAL_ERROR = -32603;

type JsonObject = Record<string, unknown>;
/** The exact numbers of a value, each under the keys that lead to it. */
type DigitTree = string | { [key: string]: DigitTree };

/** Prepares arguments or a result for the SDK. */
export function encodeNumbers<Value extends JsonObject>(value: Value): Value {
  return hasExactNumber(value) ? { ...withDoubles(value), [DIGITS_KEY]: digitsIn(value) } : value;
}

/** Restores the exact numbers in arguments or a result that came from the SDK. */
export function decodeNumbers<Value>(value: Value): Value {
  if (!isRecord(value) || !(DIGITS_KEY in value)) return value;
  const { [DIGITS_KEY]: digits, ...rounded } = value;
  return withDigits(rounded, digits as DigitTree) as Value;
}

/** Prepares a received message or batch for the SDK. Text that is not valid JSON stays as it is. */
export function encodeMessage(json: string): string {
  if (!mayLoseDigits(json)) return json;
  let parsed: unknown;
  try {
    parsed = JSON.parse(json);
    const exact = listOf(parseExactJson(json));
    for (const [at, message] of listOf(parsed).entries()) {
      const payload = payloadOf(message);
      if (payload) payload[DIGITS_KEY] = digitsIn(payloadOf(exact[at]));
    }
    return JSON.stringify(parsed);
  } catch (error) {
    // The JSON is nested too deeply to walk. A request can pass, because a later check refuses it. A result would lose
    // digits, so it is replaced by an error.
    if (!(error instanceof RangeError) || !isRecord(parsed) || !('result' in parsed)) return json;
    const message = 'The result is nested too deep to keep its numbers exact.';
    return JSON.stringify({ jsonrpc: '2.0', id: parsed.id, error: { code: INTERNAL_ERROR, message } });
  }
}

/** Restores the exact numbers in a message or batch that the SDK has written, before it is sent. */
export function decodeMessage(json: string): string {
  return json.includes(DIGITS_KEY) ? exactJson(JSON.parse(json, (_, value) => decodeNumbers(value))) : json;
}

/** The part of a message whose numbers must stay exact: the arguments of `call_tool`, or a result. */
function payloadOf(message: unknown): JsonObject | undefined {
  const { method, params, result } = Object(message);
  const payload: unknown = method === 'tools/call' && params?.name === 'call_tool' ? params.arguments : result;
  return isRecord(payload) ? payload : undefined;
}

function digitsIn(value: unknown): DigitTree | undefined {
  if (isExactNumber(value)) return String(value);
  if (typeof value !== 'object' || value === null) return undefined;
  const found: [string, DigitTree][] = [];
  for (const [key, item] of Object.entries(value)) {
    const digits = digitsIn(item);
    if (digits !== undefined) found.push([key, digits]);
  }
  return found.length > 0 ? Object.fromEntries(found) : undefined;
}

/**
 * Puts the digits back into `value`. Members that the SDK added are kept, and those that it dropped are not restored.
 */
function withDigits(value: unknown, digits: DigitTree | undefined): unknown {
  if (digits === undefined) return value;
  if (typeof digits === 'string') return new LosslessNumber(digits);
  if (Array.isArray(value)) return value.map((item, at) => withDigits(item, digits[at]));
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [
      key,
      Object.hasOwn(digits, key) ? withDigits(item, digits[key]) : item,
    ]),
  );
}
