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

/**
 * Finds the columns listed in a document's Schema sections, either in tables or in lists whose items start with code.
 */
export function schemaRows(blocks: MdastNode[], lineOf: (node: MdastNode) => number): SchemaRow[] {
  // The heading level of the Schema section that we are in, if any.
  let sectionLevel: number | undefined;
  let hasRows = false;
  let isUnderSubheading = false;
  return blocks.flatMap((block) => {
    if (block.type === 'heading') {
      if (block.depth <= (sectionLevel ?? 0)) sectionLevel = undefined;
      isUnderSubheading = !SECTION.test(plainText(block));
      if (!isUnderSubheading) sectionLevel ??= block.depth;
    }
    if (sectionLevel === undefined) return [];
    const rows =
      block.type === 'table' ? tableRows(block, lineOf, isUnderSubheading) : listRows(block, lineOf, isUnderSubheading);
    // A table or list after the first may hold indexes, values or nested fields, so its rows are uncertain.
    const isDoubtful = hasRows;
    hasRows ||= rows.some((row) => !row.isDoubtful);
    return isDoubtful ? rows.map((row) => ({ ...row, isDoubtful })) : rows;
  });
}

/** A table under a subheading counts as a list of columns only if its header says "column". */
function tableRows(
  { children: [head, ...rows] }: Table,
  lineOf: (node: MdastNode) => number,
  isUnderSubheading: boolean,
): SchemaRow[] {
  const headers = head?.children.map((cell) => plainText(cell)) ?? [];
  const indexOf = (header: RegExp): number => headers.findIndex((text) => header.test(text));
  const name = indexOf(HEADERS.name);
  const type = indexOf(HEADERS.type);
  const description = indexOf(HEADERS.description);
  const listsColumns =
    /^column/i.test(headers[name] ?? '') || (name >= 0 && !isUnderSubheading && Math.max(type, description) >= 0);
  return rows.flatMap((row): SchemaRow | [] => {
    const texts = row.children.map((cell) => plainText(cell));
    const cell = row.children[Math.max(0, name)];
    const [code, ...others] = cell?.children.filter((node) => node.type === 'inlineCode') ?? [];
    const written = code ? plainText(code) : cell && plainText(cell);
    // A name that is struck through documents a column that was removed.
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

function listRows(block: MdastNode, lineOf: (node: MdastNode) => number, isUnderSubheading: boolean): SchemaRow[] {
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
    // A single name on its own may be the name of the table's schema.
    const isLone = items.length === 1 && after === '';
    return {
      name: plainText(code),
      line: lineOf(item),
      type: inBrackets ?? bare,
      description: text.slice(typed.length) || undefined,
      ...((isUnderSubheading || isSentence || isLone || !IDENTIFIER.test(code.value)) && { isDoubtful: true }),
    };
  });
}
