// The MCP SDK reads, checks and writes messages with doubles. So a call's arguments and its result pass through it rounded, with
// the true digits in one more member. That member is added where they enter the SDK, and applied where they leave it.
import { randomUUID } from 'node:crypto';
import { LosslessNumber } from 'lossless-json';
import { isRecord, listOf } from '../../support/records.js';
import { exactJson, hasExactNumber, isExactNumber, mayLoseDigits, parseExactJson, withDoubles } from './exact-json.js';

/** It is random, so that no client or server can send a member that passes for ours. */
const DIGITS_KEY = `pinax/digits/${randomUUID()}`;
const INTERNAL_ERROR = -32603;

type JsonObject = Record<string, unknown>;
/** The exact numbers of a value, each under the keys that lead to it. */
type DigitTree = string | { [key: string]: DigitTree };

/** Arguments or a result, for the SDK. */
export function encodeNumbers<Value extends JsonObject>(value: Value): Value {
  return hasExactNumber(value) ? { ...withDoubles(value), [DIGITS_KEY]: digitsIn(value) } : value;
}

/** Arguments or a result, from the SDK. */
export function decodeNumbers<Value>(value: Value): Value {
  if (!isRecord(value) || !(DIGITS_KEY in value)) return value;
  const { [DIGITS_KEY]: digits, ...rounded } = value;
  return withDigits(rounded, digits as DigitTree) as Value;
}

/** A message or a batch as it was received, for the SDK. Text that is no JSON stays as it is. */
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
    // Arguments that overflow the stack are refused later for their depth. A result must not go on rounded.
    if (!(error instanceof RangeError) || !isRecord(parsed) || !('result' in parsed)) return json;
    const message = 'The result is nested too deep to keep its numbers exact.';
    return JSON.stringify({ jsonrpc: '2.0', id: parsed.id, error: { code: INTERNAL_ERROR, message } });
  }
}

/** A message or a batch as the SDK has written it, for sending. */
export function decodeMessage(json: string): string {
  return json.includes(DIGITS_KEY) ? exactJson(JSON.parse(json, (_, value) => decodeNumbers(value))) : json;
}

/** Of the requests that Pinax receives, only `call_tool` takes exact numbers. */
function payloadOf(message: unknown): JsonObject | undefined {
  const { method, params, result } = Object(message);
  const payload: unknown = method === 'tools/call' && params?.name === 'call_tool' ? params.arguments : result;
  return isRecord(payload) ? payload : undefined;
}

function digitsIn(value: unknown): DigitTree | undefined {
  if (isExactNumber(value)) return String(value);
  if (typeof value !== 'object' || value === null) return undefined;
  const found = Object.entries(value).flatMap(([key, item]): [string, DigitTree][] => {
    const digits = digitsIn(item);
    return digits === undefined ? [] : [[key, digits]];
  });
  return found.length > 0 ? Object.fromEntries(found) : undefined;
}

/** What the SDK has added stays, and what it has dropped stays away. */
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
