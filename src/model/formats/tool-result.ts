import type { ToolResult } from '../tool.js';
import { exactJson } from './exact-json.js';

/** A tool's result as text. Content that has no text, such as an image, is shown as a placeholder. */
export function resultText({ content = [], structuredContent }: ToolResult): string {
  if (content.length === 0) return exactJson(structuredContent);
  return content
    .map(({ type, text, mimeType, uri, resource }) => {
      const inner: Record<string, unknown> = Object(resource);
      const placeholder = [type, mimeType, uri ?? inner.uri].filter(Boolean).join(' ');
      return String(text ?? inner.text ?? `[${placeholder}]`);
    })
    .join('\n');
}
