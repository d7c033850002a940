import type { MdastNode } from 'satteri';
import { oneLine } from '../../support/wording.js';

/** Returns the blocks under the first heading that matches `title`, including its subsections. */
export function sectionOf(blocks: MdastNode[], title: RegExp): MdastNode[] {
  const start = blocks.findIndex((block) => block.type === 'heading' && title.test(plainText(block)));
  const heading = blocks[start];
  if (heading?.type !== 'heading') return [];
  const end = blocks.findIndex((block, at) => at > start && block.type === 'heading' && block.depth <= heading.depth);
  return blocks.slice(start + 1, end < 0 ? undefined : end);
}

export function plainText(...nodes: MdastNode[]): string {
  return oneLine(nodes.map(textIn).join(''));
}

function textIn(node: MdastNode): string {
  if (node.type === 'html' || node.type === 'break') return ' ';
  if ('children' in node) return node.children.map(textIn).join('');
  return 'value' in node ? node.value : '';
}
