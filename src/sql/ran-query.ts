// Prepares a statement that has run for `analyze`. An engine's history has placeholders where no parser takes them.
import { UNKNOWN_VALUE } from './analysis.js';
import type { SqlDialect } from './dialect.js';
import { queryIn, statementsOf, unwrapped } from './scripts.js';
import { keywordOf, type Token } from './tokens.js';
import { onOneLine } from './without-literals.js';
import { writtenTables } from './written-tables.js';

/** A value after one of these must be a string, as in `DATE '2020-01-01'`. */
const BEFORE_A_STRING =
  /^(?:DATE|TIME|TIMESTAMP|TIMESTAMPTZ|ZONE|INTERVAL|ESCAPE|SEPARATOR|UUID|JSONB?|TEXT|INET|NUMERIC)$/;

/** The query that a statement ran: itself, or that of a write, a cursor, a PREPARE or a COPY. EXPLAIN runs none. */
export function ranQuery(tokens: Token[]): Token[] | undefined {
  const [statement = []] = statementsOf(tokens).filter(({ length }) => length > 0);
  const query = keywordOf(statement[0]) === 'EXPLAIN' ? [] : queryIn(unwrapped(statement));
  const keywords = query.map(keywordOf);
  return ['SELECT', 'WITH', 'FROM', '('].includes(keywords[0] ?? '') && keywords.includes('FROM') ? query : undefined;
}

/** The statement, if it inserts, changes or deletes rows. */
export function ranWrite(tokens: Token[]): Token[] | undefined {
  const [first = []] = statementsOf(tokens).filter(({ length }) => length > 0);
  const statement = unwrapped(first);
  const mayWrite = /^(?:INSERT|REPLACE|UPDATE|DELETE|MERGE|WITH)$/.test(keywordOf(statement[0]));
  return mayWrite && writtenTables(statement).length > 0 ? statement : undefined;
}

/** The query with a stand-in of the right form for each placeholder. */
export function parsable(query: Token[], { placeholders }: SqlDialect): string {
  return onOneLine(query, ({ kind, text }, at) => {
    const isPlaceholder = (kind === 'value' && /^\$\d+$/.test(text)) || (text === '?' && placeholders === '?');
    if (!isPlaceholder) return text;
    const [earlier, before] = [keywordOf(query[at - 2]), keywordOf(query[at - 1])];
    if (earlier === 'EXTRACT' && before === '(') return 'year';
    const isJsonPath = before === '>' && (earlier === '-' || earlier === '>');
    return isJsonPath || BEFORE_A_STRING.test(before) ? "'$'" : UNKNOWN_VALUE;
  });
}
