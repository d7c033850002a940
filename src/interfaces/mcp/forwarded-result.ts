import type { CallToolResult, Server } from '@modelcontextprotocol/server';
import { exactJson, withDoubles } from '../../model/formats/exact-json.js';
import { encodeNumbers } from '../../model/formats/exact-messages.js';

/** Another server's result, in the form that this client's revision of the protocol takes. */
export function forwardedResult(server: Server, result: Record<string, unknown>): CallToolResult {
  const exact: CallToolResult = { content: [], ...result };
  const rounded = withDoubles(exact);
  const projected = server.projectCallToolResult(rounded, undefined);
  if (rounded === exact) return projected;
  // The SDK repeats structured content that is no object as text, and wraps it for old clients. It can do so only with doubles.
  const { content, structuredContent } = exact;
  const isRepeated = projected.content.length > content.length;
  const isWrapped = projected.structuredContent !== rounded.structuredContent;
  return encodeNumbers({
    ...exact,
    ...(isRepeated && { content: [...content, { type: 'text' as const, text: exactJson(structuredContent) }] }),
    ...(isWrapped && { structuredContent: { result: structuredContent } }),
  });
}
