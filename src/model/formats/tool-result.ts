import type { ToolResult } from '../tool.js';
import { exactJson } from './exact-json.js';

/** What of a result can be read as text. Anything else is only named. */
export function resultText({ content = [], structuredContent }: ToolResult): string {
  if (content.length === 0) return exactJson(structuredContent);
  return content
    .map(({ type, text, mimeType, uri, resource }) => {
      const inner: Record<string, unknown> = Object(resource);
      return String(text ?? inner.text ?? `[${[type, mimeType, uri ?? inner.uri].filter(Boolean).join(' ')}]`);
    })
    .join('\n');
}
