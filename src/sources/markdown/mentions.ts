import { unescape as percentDecode } from 'node:querystring';
import type { MdastNode } from 'satteri';
import { type ComputationText, isComputation } from '../../model/computation.js';
import type { EntrySummary } from '../../model/entry.js';
import type { AddressMention, Mention, QueryMention, ServerUri } from '../../model/mentions.js';
import type { Reference } from '../../model/references.js';
import { queryMentions } from '../../sql/query-mentions.js';
import { parseAddress, schemeOf, splitPassword } from '../../support/urls.js';
import type { Body, Code } from './body.js';
import type { FrontMatter } from './front-matter.js';
import { CATALOG_URL } from './references.js';
import { schemaRows } from './schema-rows.js';
import { plainText, sectionOf } from './sections.js';

const SQL_FENCE = /^(?:sql|postgres(?:ql)?|pgsql|mysql|mariadb|sqlite3?|duckdb|n1ql|sql\+\+|sqlpp)$/;
const NAME = String.raw`(?:[\p{L}_][\p{L}\d_$]*(?:\[\])*|"[^".]+")`;
const DOTTED_NAME = new RegExp(`^${NAME}(?:\\.${NAME}){1,5}$`, 'u');

/** Reads the file that a computation names. */
export type ComputationFile = (written: string) => ComputationText;

export interface Page {
  summary: Pick<EntrySummary, 'title' | 'type' | 'description' | 'tags'>;
  front: FrontMatter;
  body: Body;
  references: Reference[];
}

/** What a page says of tables and tools, and what it runs if it is a computation. */
export function mentionsIn(
  page: Page,
  readFile: ComputationFile,
): { mentions: Mention[]; computation?: ComputationText } {
  const { front, body } = page;
  const computation = isComputation(page.summary) ? computationOf(page, readFile) : undefined;
  const engine = computation && nameIn(front.typed.runtime)?.toLowerCase();
  const inCode = body.code.flatMap((code): Mention[] => {
    if (code.node === computation?.block) return [];
    if (code.node.type === 'inlineCode') {
      const { value } = code.node;
      return DOTTED_NAME.test(value)
        ? [{ form: 'code', line: code.line, names: value.replaceAll('"', '').split('.') }]
        : [];
    }
    const language = code.node.lang?.toLowerCase() ?? '';
    if (!SQL_FENCE.test(language)) return [];
    return queriesIn(code).map((query) => ({ ...query, engine: language === 'sql' ? engine : language }));
  });
  const computed = (computation?.queries ?? []).map((query) => ({
    ...query,
    engine: engine ?? '',
    source: nameIn(front.typed.source),
    isComputation: true,
  }));
  return { mentions: [...addressesIn(page), ...computed, ...inCode], computation: computation?.text };
}

function addressesIn(page: Page): AddressMention[] {
  const { front, references } = page;
  const addresses = references.flatMap(
    ({ relation, written, expected, readings: [reading], line }): AddressMention | [] => {
      if (!reading || !written.startsWith(CATALOG_URL)) return [];
      const about =
        relation === 'resource' && written === front.metadata.resource && !reading.anchor ? aboutIn(page) : undefined;
      return { form: 'address', line, address: { path: expected, anchor: reading.anchor }, about };
    },
  );
  const uri = serverUri(nameIn(front.typed.resource) ?? '');
  if (uri) addresses.push({ form: 'address', line: front.fieldLines.resource, address: uri, about: aboutIn(page) });
  return addresses;
}

function serverUri(written: string): ServerUri | undefined {
  const scheme = schemeOf(written);
  if (!scheme || ['pinax', 'http', 'https'].includes(scheme)) return undefined;
  const { url } = splitPassword(written);
  const { host, port } = parseAddress(url) ?? {};
  const names = url
    .replace(/^.*?\/\/[^/]*|\?[^#]*/g, '')
    .split(/[/.#]/)
    .filter(Boolean);
  return host ? { scheme, host: host.toLowerCase(), port, names: names.map((name) => percentDecode(name)) } : undefined;
}

function aboutIn({ summary, front, body }: Page): AddressMention['about'] {
  const opening = body.blocks.find((block) => block.type !== 'heading' || plainText(block) !== summary.title);
  return {
    description: summary.description ?? (opening?.type === 'paragraph' ? plainText(opening) : undefined),
    keywords: [summary.title, ...summary.tags],
    rows: schemaRows(body.blocks, (node) => front.lines.length + (node.position?.start.line ?? 1)),
  };
}

function computationOf(
  { front, body }: Page,
  readFile: ComputationFile,
): { text: ComputationText; queries?: QueryMention[]; block?: MdastNode } {
  const file = nameIn(front.typed.computation);
  if (file) {
    const text = readFile(file);
    return { text, queries: 'sql' in text ? queryMentions(text.sql, () => front.fieldLines.computation) : [] };
  }
  const section = new Set(sectionOf(body.blocks, /^computation$/i));
  const [code, second] = body.code.filter(({ node }) => section.has(node));
  if (code && !second) return { text: { sql: code.node.value }, queries: queriesIn(code), block: code.node };
  return { text: { problem: `It has ${code ? 'more than one' : 'no'} code block under "# Computation".` } };
}

function queriesIn({ node: { value }, line }: Code): QueryMention[] {
  let [counted, breaks] = [0, 0];
  return queryMentions(value, (offset) => {
    for (; counted < offset; counted++) if (value[counted] === '\n') breaks++;
    for (; counted > offset; counted--) if (value[counted - 1] === '\n') breaks--;
    return line + breaks;
  });
}

function nameIn(value: unknown): string | undefined {
  return (typeof value === 'string' && value.trim()) || undefined;
}
