import type { MdastNode } from 'satteri';
import type { SchemaRow } from '../../core/mentions.js';
import { plainText, sectionOf } from './sections.js';

type Table = Extract<MdastNode, { type: 'table' }>;

const HEADERS = {
  name: /^(?:(?:column|field|attribute)s?(?:[ _]name)?|name)$/i,
  type: /^(?:data[ _]?|column |field |sql )?type$/i,
  description: /^(?:description|meaning|comment|definition|notes?)$/i,
};
const IDENTIFIER = /^[\p{L}_][\p{L}\d_$]*$/u;
/** What follows the name in "`id`: INTEGER, the key" or "`id` (INTEGER) - the key". */
const TYPE_IN_ITEM = /^(?:\((.+?)\)(?=$|[\s:])|([A-Z][A-Z\d]+(?:\([\d, ]+\))?)(?=$|[,.;:]| [-–—]))[\s,.;:–—-]*/;

/** The columns that a document's Schema section lists, in tables or in lists whose items start with code. */
export function schemaRows(blocks: MdastNode[], lineOf: (node: MdastNode) => number): SchemaRow[] {
  let hasRows = false;
  let isAside = false;
  return sectionOf(blocks, /^(?:schema|columns)$/i).flatMap((block) => {
    // What follows the first listing under a heading of its own may be indexes, or the fields of a column.
    if (block.type === 'heading') isAside = hasRows;
    const rows = block.type === 'table' ? tableRows(block, lineOf) : listRows(block, lineOf);
    const isDoubtful = isAside || (hasRows && block.type === 'list');
    hasRows ||= rows.length > 0;
    return isDoubtful ? rows.map((row) => ({ ...row, isDoubtful })) : rows;
  });
}

function tableRows({ children: [head, ...rows] }: Table, lineOf: (node: MdastNode) => number): SchemaRow[] {
  const headers = head?.children.map((cell) => plainText(cell)) ?? [];
  const placeOf = (header: RegExp): number => headers.findIndex((text) => header.test(text));
  const [name, type, description] = [placeOf(HEADERS.name), placeOf(HEADERS.type), placeOf(HEADERS.description)];
  return rows.flatMap((row): SchemaRow | [] => {
    const texts = row.children.map((cell) => plainText(cell));
    const cell = row.children[Math.max(0, name)];
    const [code, ...others] = cell?.children.filter((node) => node.type === 'inlineCode') ?? [];
    const written = code ? plainText(code) : cell && plainText(cell);
    if (!written) return [];
    const isCaption = !code && (!IDENTIFIER.test(written) || texts.filter(Boolean).length === 1);
    const isPattern = others.length > 0 || (/[.*<{…]/.test(written) && !texts[type]);
    return {
      name: written,
      line: lineOf(row),
      type: (others.length === 0 && texts[type]) || undefined,
      description: texts[description] || undefined,
      ...((name < 0 || isCaption || isPattern) && { isDoubtful: true }),
    };
  });
}

function listRows(block: MdastNode, lineOf: (node: MdastNode) => number): SchemaRow[] {
  return (block.type === 'list' ? block.children : []).flatMap((item): SchemaRow | [] => {
    const [paragraph] = item.children;
    const [code, ...rest] = paragraph?.type === 'paragraph' ? paragraph.children : [];
    if (code?.type !== 'inlineCode') return [];
    const after = plainText(...rest);
    const text = after.replace(/^[:–—-]\s*/, '');
    const [typed = '', inBrackets, bare] = TYPE_IN_ITEM.exec(text) ?? [];
    return {
      name: plainText(code),
      line: lineOf(item),
      type: inBrackets ?? bare,
      description: text.slice(typed.length) || undefined,
      // A sentence that merely starts with code.
      ...(((after === text && text !== '' && !typed) || !IDENTIFIER.test(code.value)) && { isDoubtful: true }),
    };
  });
}
