import type { Heading, List, PhrasingContent, RootContent, Table } from 'mdast';
import { gfmToMarkdown } from 'mdast-util-gfm';
import { toMarkdown } from 'mdast-util-to-markdown';
import { stringify } from 'yaml';
import { oneLine } from '../../support/wording.js';

/** A string is always written as plain text, with any Markdown in it escaped. */
export type Inline = string | PhrasingContent;

export function page(front: Record<string, unknown> | undefined, blocks: RootContent[]): string {
  const body = toMarkdown(
    { type: 'root', children: blocks },
    // Some readers take `$` for the start of a formula.
    { extensions: [gfmToMarkdown({ tablePipeAlign: false })], unsafe: [{ character: '$', inConstruct: 'phrasing' }] },
  );
  return front
    ? `---\n${stringify(front, { lineWidth: 0, compat: 'yaml-1.1', blockQuote: false })}---\n\n${body}`
    : body;
}

/** A heading with its content, or nothing if the content is empty. */
export function section(title: string, content: RootContent | false): RootContent[] {
  const heading: Heading = { type: 'heading', depth: 1, children: phrasing([oneLine(title)]) };
  if (!content) return [];
  const isEmpty = 'children' in content && content.children.length === 0;
  return isEmpty ? [] : [heading, content];
}

export function code(text: string): Inline {
  const value = oneLine(text);
  // Inside a Markdown table, inline code can't be empty or hold a backslash.
  return value === '' || /\\/.test(value) ? value : { type: 'inlineCode', value };
}

export function codes(texts: string[]): Inline[] {
  return texts.flatMap((text, at) => (at > 0 ? [', ', code(text)] : [code(text)]));
}

export function link(text: string, url: string): Inline {
  return { type: 'link', url, children: phrasing([oneLine(text)]) };
}

export function list(items: Inline[][]): List {
  return {
    type: 'list',
    spread: false,
    children: items.map((item) => ({
      type: 'listItem',
      spread: false,
      children: [{ type: 'paragraph', children: phrasing(item) }],
    })),
  };
}

export function table(header: string[], rows: Inline[][][]): Table | false {
  const all = [header.map((title) => [title]), ...rows];
  return (
    rows.length > 0 && {
      type: 'table',
      children: all.map((cells) => ({
        type: 'tableRow',
        children: cells.map((cell) => ({ type: 'tableCell', children: phrasing(cell) })),
      })),
    }
  );
}

function phrasing(parts: Inline[]): PhrasingContent[] {
  return parts.map((part) => (typeof part === 'string' ? { type: 'text', value: part } : part));
}
