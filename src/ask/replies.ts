import { isRecord, listOf } from '../core/records.js';
import { keywordOf, looseTokens, withoutComments } from '../text/sql-tokens.js';

const FENCED = /```(?:(?:\w*sql\w*|postgres|duckdb|json|text)\b|(?!select|with)[\w+]*(?=[ \t]*\r?\n))?(.*?)(```|$)/is;

export function hasClosedBlock(text: string): boolean {
  return FENCED.exec(text)?.[2] === '```';
}

/** The first fenced block, or a reply that is nothing but a query. */
export function sqlIn(text: string): string | undefined {
  const sql = FENCED.exec(text)?.[1] ?? (/^(?:select\s|with\s.*?\sas\s*\()/is.test(text) ? text : '');
  return sql.trim().replace(/[\s;]*;$/, '') || undefined;
}

/** Equal for statements that differ only in spacing, comments and the case of their words. */
export function essenceOf(sql: string): string {
  return withoutComments(looseTokens(sql))
    .map((token) => keywordOf(token) || token.text)
    .join(' ');
}

/** Nothing, if the reply holds no JSON that parses. */
export function callsIn(text: string): { path: string; input: Record<string, unknown> }[] | undefined {
  try {
    return listOf(JSON.parse(FENCED.exec(text)?.[1] ?? text))
      .filter(isRecord)
      .map((call) => ({ path: String(call.tool ?? call.name), input: isRecord(call.arguments) ? call.arguments : {} }));
  } catch {
    return undefined;
  }
}

/** Whether a reply is this word, as models dress it up. */
export function says(text: string, word: string): boolean {
  return new RegExp(`^(?:\`\`\`\\w*\\s)?\\W*${word}\\b`, 'i').test(text);
}
