// Reads the tables and join conditions of curation statements.
import { unescape as percentDecode } from 'node:querystring';
import type { WrittenColumn, WrittenJoin, WrittenTable } from '../../model/written-curation.js';
import { CATALOG_URL, urlCandidates } from './references.js';

const NAME = /"(?:[^"]|"")+"|`[^`]+`|\[[^\]]+\]|[\p{L}\p{M}\p{N}_$@-]+/gu;
const DOTTED_NAMES = new RegExp(`^(?:${NAME.source})(?:\\.(?:${NAME.source}))*$`, 'u');
const QUOTED = String.raw`"[^"]*"|\x60[^\x60]*\x60|\[[^\]]*\]`;

/** Reads `orders`, `shop.public.orders`, `shop/public/orders` or `pinax://shop/public/orders`. */
export function readTable(text: string): WrittenTable | undefined {
  const names = namesOf(text);
  if (names) return { names };
  const path = text.startsWith(CATALOG_URL) ? urlCandidates('', text).expected : text.normalize('NFC');
  return /^[\w-]+\/./.test(path) && !text.includes('#') ? { path } : undefined;
}

/** Reads `a.x = b.x AND a.y = b.y`. */
export function readEqualities(condition: string): WrittenJoin['equalities'] | undefined {
  const equalities: WrittenJoin['equalities'] = [];
  for (const equality of splitOutsideQuotes(condition, String.raw`\s+and\s+`)) {
    const [left, right, ...others] = splitOutsideQuotes(equality, '=').map(readColumn);
    if (!left || !right || others.length > 0) return undefined;
    equalities.push([left, right]);
  }
  return equalities;
}

function readColumn(text: string): WrittenColumn | undefined {
  const names = namesOf(text);
  if (names) return names.length > 1 ? { table: { names: names.slice(0, -1) }, name: names.at(-1) ?? '' } : undefined;
  const [, written = '', name = ''] = /^([^#]+)#(.+)$/.exec(text) ?? /^(\S+)\.([^./\s]+)$/.exec(text) ?? [];
  const table = readTable(written);
  return table && { table, name: percentDecode(name) };
}

function namesOf(text: string): string[] | undefined {
  if (!DOTTED_NAMES.test(text)) return undefined;
  return text.match(NAME)?.map((name) => (/^["`[]/.test(name) ? name.slice(1, -1).replaceAll('""', '"') : name));
}

function splitOutsideQuotes(text: string, separator: string): string[] {
  const marked = text.replace(new RegExp(`(${QUOTED})|${separator}`, 'gi'), (_, quoted?: string) => quoted ?? '\0');
  return marked.split('\0').map((part) => part.trim());
}
