// How a client reads the server's JSON. Only a tool's numbers are kept exact: elsewhere, a long number is a float or a schema's
// bound, and programs expect a plain number there.

import { mayLoseDigits, parseExactJson, withBigInts } from '../../model/formats/exact-json.js';
import { isRecord, listOf } from '../../support/records.js';

/** `TOOL_RECORDS` has these too, but would bring zod into the page. */
const TOOL_CALL_SCHEMA = /^tool\.(?:request|response)\.v1$/;

export function parseResult(operation: string, json: string): unknown {
  if (operation === 'call_tool') return parseExactJson(json);
  const result: unknown = JSON.parse(json);
  if (operation !== 'ask' || !isRecord(result) || !mayLoseDigits(json)) return result;
  return { ...result, tool_results: Object(parseExactJson(json)).tool_results };
}

/** A breadcrumb, an event or a list of them, with bigints in tool requests and responses. For a history, give its breadcrumb. */
export function parseBreadcrumbs(json: string, breadcrumb?: unknown): unknown {
  const parsed: unknown = JSON.parse(json);
  const isToolCall = (item: unknown): boolean => TOOL_CALL_SCHEMA.test(Object(breadcrumb ?? item).schema_name);
  if (!listOf(parsed).some(isToolCall) || !mayLoseDigits(json)) return parsed;
  const exact = withBigInts(parseExactJson(json));
  return Array.isArray(parsed) ? parsed.map((item, at) => (isToolCall(item) ? listOf(exact)[at] : item)) : exact;
}
