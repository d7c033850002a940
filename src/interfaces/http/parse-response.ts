// Parses the server's JSON on the client's side. Long numbers keep all their digits only in a tool's input and output.
// Elsewhere they are floats or bounds in a schema, where programs expect a plain number.

import { mayLoseDigits, parseExactJson, withBigInts } from '../../model/formats/exact-json.js';
import { isRecord, listOf } from '../../support/records.js';

/** Repeats two names from `TOOL_RECORDS`, because importing that would add zod to the web page. */
const TOOL_CALL_SCHEMA = /^tool\.(?:request|response)\.v1$/;

export function parseResult(operation: string, json: string): unknown {
  if (operation === 'call_tool') return parseExactJson(json);
  const result: unknown = JSON.parse(json);
  if (operation !== 'ask' || !isRecord(result) || !mayLoseDigits(json)) return result;
  return { ...result, tool_results: Object(parseExactJson(json)).tool_results };
}

/**
 * Parses a breadcrumb, an event or a list of either. Long integers in tool requests and responses become bigints. To
 * parse a history, also pass its breadcrumb, which has the schema name.
 */
export function parseBreadcrumbs(json: string, breadcrumb?: unknown): unknown {
  const parsed: unknown = JSON.parse(json);
  const isToolCall = (item: unknown): boolean => TOOL_CALL_SCHEMA.test(Object(breadcrumb ?? item).schema_name);
  if (!listOf(parsed).some(isToolCall) || !mayLoseDigits(json)) return parsed;
  const exact = withBigInts(parseExactJson(json));
  return Array.isArray(parsed) ? parsed.map((item, at) => (isToolCall(item) ? listOf(exact)[at] : item)) : exact;
}
