import type { MdastNode } from 'satteri';
import type { SchemaRow } from '../../model/mentions.js';
import { plainText } from './sections.js';

type Table = Extract<MdastNode, { type: 'table' }>;

const SECTION = /^(?:(?:table )?(?:schema|columns)|fields):?$/i;
const HEADERS = {
  name: /^(?:(?:column|field|attribute)s?(?:[ _]name)?|name)$/i,
  type: /^(?:data[ _]?|column |field |sql )?type$/i,
  description: /^(?:description|meaning|comment|definition|notes?)$/i,
};
const IDENTIFIER = /^[\p{L}_][\p{L}\d_$]*$/u;
/** What follows the name in "`id`: INTEGER, the key" or "`id` (INTEGER) - the key". */
const TYPE_IN_ITEM = /^(?:\((.+?)\)(?=$|[\s:])|([A-Z][A-Z\d]+(?:\([\d, ]+\))?)(?=$|[,.;:]| [-–—]))[\s,.;:–—-]*/;

/** The columns that a document's Schema sections list, in tables or in lists whose items start with code. */
export function schemaRows(blocks: MdastNode[], lineOf: (node: MdastNode) => number): SchemaRow[] {
  let depth: number | undefined;
  let [hasRows, isAside] = [false, false];
  return blocks.flatMap((block) => {
    if (block.type === 'heading') {
      if (block.depth <= (depth ?? 0)) depth = undefined;
      isAside = !SECTION.test(plainText(block));
      if (!isAside) depth ??= block.depth;
    }
    if (depth === undefined) return [];
    const rows = block.type === 'table' ? tableRows(block, lineOf, isAside) : listRows(block, lineOf, isAside);
    // What follows the first listing may be indexes, values, or the fields of a column.
    const isDoubtful = hasRows;
    hasRows ||= rows.some((row) => !row.isDoubtful);
    return isDoubtful ? rows.map((row) => ({ ...row, isDoubtful })) : rows;
  });
}

/** `isAside` tells that it stands under a heading of its own, where only its header can show that it lists columns. */
function tableRows(
  { children: [head, ...rows] }: Table,
  lineOf: (node: MdastNode) => number,
  isAside: boolean,
): SchemaRow[] {
  const headers = head?.children.map((cell) => plainText(cell)) ?? [];
  const placeOf = (header: RegExp): number => headers.findIndex((text) => header.test(text));
  const [name, type, description] = [placeOf(HEADERS.name), placeOf(HEADERS.type), placeOf(HEADERS.description)];
  const listsColumns =
    /^column/i.test(headers[name] ?? '') || (name >= 0 && !isAside && Math.max(type, description) >= 0);
  return rows.flatMap((row): SchemaRow | [] => {
    const texts = row.children.map((cell) => plainText(cell));
    const cell = row.children[Math.max(0, name)];
    const [code, ...others] = cell?.children.filter((node) => node.type === 'inlineCode') ?? [];
    const written = code ? plainText(code) : cell && plainText(cell);
    // What is struck out is known to be gone.
    if (!written || cell?.children[0]?.type === 'delete') return [];
    const isCaption = !code && (!IDENTIFIER.test(written) || texts.filter(Boolean).length === 1 || texts[type] === '');
    const isPattern = others.length > 0 || (/[.*<{…]/.test(written) && !texts[type]);
    return {
      name: written,
      line: lineOf(row),
      type: (others.length === 0 && texts[type]) || undefined,
      description: texts[description] || undefined,
      ...((!listsColumns || isCaption || isPattern) && { isDoubtful: true }),
    };
  });
}

function listRows(block: MdastNode, lineOf: (node: MdastNode) => number, isAside: boolean): SchemaRow[] {
  const items = block.type === 'list' ? block.children : [];
  return items.flatMap((item): SchemaRow | [] => {
    const [paragraph] = item.children;
    const [first, ...rest] = paragraph?.type === 'paragraph' ? paragraph.children : [];
    const code = first?.type === 'strong' && first.children.length === 1 ? first.children[0] : first;
    if (code?.type !== 'inlineCode') return [];
    const after = plainText(...rest);
    const text = after.replace(/^[:–—-]\s*/, '');
    const [typed = '', inBrackets, bare] = TYPE_IN_ITEM.exec(text) ?? [];
    const isSentence = after === text && text !== '' && !typed;
    // A lone name may be that of the table's schema.
    const isLone = items.length === 1 && after === '';
    return {
      name: plainText(code),
      line: lineOf(item),
      type: inBrackets ?? bare,
      description: text.slice(typed.length) || undefined,
      ...((isAside || isSentence || isLone || !IDENTIFIER.test(code.value)) && { isDoubtful: true }),
    };
  });
}
