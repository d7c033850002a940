import type { CallToolResult, Server } from '@modelcontextprotocol/server';
import { exactJson, withDoubles } from '../../model/formats/exact-json.js';
import { encodeNumbers } from '../../model/formats/exact-messages.js';

/** Adapts the result of another server's tool to the client's protocol version, without rounding long numbers. */
export function forwardedResult(server: Server, result: Record<string, unknown>): CallToolResult {
  const exact: CallToolResult = { content: [], ...result };
  const rounded = withDoubles(exact);
  const projected = server.projectCallToolResult(rounded, undefined);
  if (rounded === exact) return projected;
  // If structured content is not an object, the SDK repeats it as text, and wraps it for old clients. The SDK handles
  // only doubles, so see what it did to the rounded copy and do the same to the exact one.
  const { content, structuredContent } = exact;
  const isRepeated = projected.content.length > content.length;
  const isWrapped = projected.structuredContent !== rounded.structuredContent;
  return encodeNumbers({
    ...exact,
    ...(isRepeated && { content: [...content, { type: 'text' as const, text: exactJson(structuredContent) }] }),
    ...(isWrapped && { structuredContent: { result: structuredContent } }),
  });
}
