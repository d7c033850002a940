// Splits a file of SQL into its statements, and finds the queries inside those that write.
import { keywordOf, type Token, withoutComments } from './tokens.js';

export function statementsOf(tokens: Token[]): Token[][] {
  const statements: Token[][] = [[]];
  for (const token of withoutComments(tokens)) {
    if (keywordOf(token) === ';') statements.push([]);
    else statements.at(-1)?.push(token);
  }
  return statements;
}

/** The query of `CREATE TABLE … AS`, `CREATE VIEW … AS`, `INSERT INTO …` or `EXPLAIN`. Any other statement stays whole. */
export function queryIn(statement: Token[]): Token[] {
  const keywords = statement.map(keywordOf);
  const isRoutine = keywords.slice(1, 5).some((word) => ['FUNCTION', 'PROCEDURE', 'TRIGGER'].includes(word));
  if (!['CREATE', 'INSERT', 'REPLACE', 'EXPLAIN'].includes(keywords[0] ?? '') || isRoutine) return statement;
  let start = keywords.findIndex((word, at) => word === 'SELECT' || (word === 'WITH' && keywords[at + 1] !== '('));
  if (start < 0 || keywords.slice(0, start).includes('VALUES')) return statement;
  while (keywords[start - 1] === '(') start--;
  const end = keywords.findIndex((word, at) => at > start && endsQuery(word, keywords[at + 1]));
  return statement.slice(start, end < 0 ? undefined : end);
}

/** The query of a PREPARE, a cursor or a `COPY (…)`. Any other statement stays whole. */
export function unwrapped(statement: Token[]): Token[] {
  const keywords = statement.map(keywordOf);
  if (keywords[0] === 'PREPARE') return statement.slice(keywords.indexOf('AS') + 1);
  // pg_dump reads a table through a cursor of this name.
  if (keywords[0] === 'DECLARE' && keywords[1] !== '_PG_DUMP_CURSOR')
    return statement.slice(keywords.indexOf('FOR') + 1);
  if (keywords[0] !== 'COPY' || keywords[1] !== '(') return statement;
  return statement.slice(
    2,
    keywords.findLastIndex((word, at) => word === ')' && keywords[at + 1] === 'TO'),
  );
}

/** A statement that writes, without its query or its rows. */
export function withoutInput(statement: Token[]): Token[] {
  const keywords = statement.map(keywordOf);
  const query = queryIn(statement);
  const start = query === statement ? keywords.indexOf('VALUES') : statement.indexOf(query[0] as Token);
  if (start < 0 || !['CREATE', 'INSERT', 'REPLACE'].includes(keywords[0] ?? '')) return statement;
  const end = keywords.findIndex((word, at) => at > start && endsQuery(word, keywords[at + 1]));
  return [...statement.slice(0, start), ...(end < 0 ? [] : statement.slice(end))];
}

function endsQuery(word: string, next = ''): boolean {
  if (word === 'ON') return next === 'CONFLICT' || next === 'DUPLICATE';
  return word === 'RETURNING' || (word === 'WITH' && (next === 'DATA' || next === 'NO'));
}

/** The statements between the dollar quotes of a function, a procedure or a DO block. */
export function routineBodyOf(statement: Token[], tokenize: (sql: string) => Token[]): Token[][] {
  if (!['CREATE', 'DO'].includes(keywordOf(statement[0]))) return [];
  return statement.flatMap(({ text, offset }) => {
    const [, quote = '', body] = /^(\$\w*\$)(.*)\1$/s.exec(text) ?? [];
    if (!body) return [];
    return statementsOf(tokenize(body).map((token) => ({ ...token, offset: offset + quote.length + token.offset })));
  });
}
