import type { QueryMention } from '../model/mentions.js';
import { keywordOf, looseTokens, looseTokensWithEscapes, type Token, withoutComments } from './tokens.js';
import { usesIn } from './uses.js';

const MAX_SQL_CHARS = 200_000;
const MAX_TABLES = 200;
const JINJA = /\{#[^#]*#\}|\{%[^%]*%\}|(?<!\w)\w*\{\{(?:[^{}]|\{[^{}]*\})*\}\}\w*/g;

/** One mention for each query in a text, and for each that defines a view. `lineAt` tells the line of an offset. */
export function queryMentions(sql: string, lineAt?: (offset: number) => number | undefined): QueryMention[] {
  if (sql.length > MAX_SQL_CHARS) return [];
  // A comment with `#` needs the end of its line.
  const text = `${withoutJinja(sql)}\n`;
  const plain = looseTokens(text);
  const hasEscapes = /\w\\'\w/.test(text) || plain.some((token) => keywordOf(token) === "'");
  const tokens = hasEscapes ? looseTokensWithEscapes(text) : plain;
  return statementsOf(withoutComments(tokens)).flatMap((statement): QueryMention | [] => {
    const { tables, columns } = usesIn(queryIn(statement));
    if (tables.length === 0 || tables.length > MAX_TABLES) return [];
    return {
      form: 'query',
      tables: tables.map(({ names, offset }) => ({ names, line: lineAt?.(offset) })),
      columns: columns.map(({ name, offset, holders, isDoubtful, mayBeAlias }) => ({
        name,
        line: lineAt?.(offset),
        holders,
        ...(isDoubtful && { isDoubtful }),
        ...(mayBeAlias && { mayBeAlias }),
      })),
    };
  });
}

/** Leaves the table of dbt's `ref` or `source`, and a number for any other value. All else keeps its offset. */
function withoutJinja(sql: string): string {
  return sql.replace(JINJA, (tag) => {
    const table = /^\{\{-?\s*(?:ref|source)\s*\((?:\s*['"]\w+['"]\s*,)?\s*['"](\w+)['"]\s*\)/.exec(tag)?.[1];
    const isSilent = /^\{(?:[#%]|\{-?\s*config\b)/.test(tag);
    return (table ?? (isSilent ? '' : '0')).padEnd(tag.length);
  });
}

function statementsOf(tokens: Token[]): Token[][] {
  const statements: Token[][] = [[]];
  for (const token of tokens) {
    if (keywordOf(token) === ';') statements.push([]);
    else statements.at(-1)?.push(token);
  }
  return statements;
}

function queryIn(statement: Token[]): Token[] {
  const keys = statement.map(keywordOf);
  const isView = keys[0] === 'CREATE' && keys.slice(1, 5).includes('VIEW');
  const start = isView ? keys.indexOf('AS') + 1 : 0;
  return ['SELECT', 'WITH', 'FROM', '('].includes(keys[start] ?? '') ? statement.slice(start) : [];
}
