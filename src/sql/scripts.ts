// Splits a file of SQL into its statements, and finds the queries inside those that write.
import { keywordOf, type Token, unquote, withoutComments } from './tokens.js';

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

/** What an INSERT, UPDATE, DELETE or MERGE has before its query or its rows. Any other statement gives nothing. */
export function writingPartOf(statement: Token[]): Token[][] {
  if (!['INSERT', 'REPLACE', 'UPDATE', 'DELETE', 'MERGE'].includes(keywordOf(statement[0]))) return [];
  const [firstOfQuery] = queryIn(statement);
  const end = statement.findIndex((token, at) => at > 0 && (token === firstOfQuery || keywordOf(token) === 'VALUES'));
  return [statement.slice(0, end < 0 ? undefined : end)];
}

function endsQuery(word: string, next = ''): boolean {
  if (word === 'ON') return next === 'CONFLICT' || next === 'DUPLICATE';
  return word === 'RETURNING' || (word === 'WITH' && (next === 'DATA' || next === 'NO'));
}

/** The dotted names of the tables and views that these statements create, in lower case. */
export function createdTables(statements: Token[][]): Set<string> {
  return new Set(
    statements.flatMap((statement) => {
      const keywords = statement.slice(0, 12).map(keywordOf);
      let at = keywords.findIndex((word) => word === 'TABLE' || word === 'VIEW') + 1;
      if (keywords[0] !== 'CREATE' || at === 0) return [];
      if (keywords[at] === 'IF') at += 3;
      const names = statement.slice(at, at + 1);
      for (; keywordOf(statement[at + 1]) === '.'; at += 2) names.push(...statement.slice(at + 2, at + 3));
      return names.map(unquote).join('.').toLowerCase();
    }),
  );
}
