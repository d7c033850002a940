import { keywordOf, type Token, unquote, withoutComments } from '../../sql/tokens.js';
import { statementKey } from '../../sql/without-literals.js';

const OPTIONAL_KEYWORDS = ['INNER', 'OUTER', 'ASC'];

/** Like `statementKey`, but also equal for statements that differ in aliases, qualifiers or optional keywords. */
export function looseKey(all: Token[]): string {
  const written = withoutComments(all).filter((token) => !OPTIONAL_KEYWORDS.includes(keywordOf(token)));
  const isQualifier = (_: Token, at: number): boolean => keywordOf(written[at + 1]) === '.';
  const qualifiers = new Set(written.filter(isQualifier).map(nameOf));
  const tokens = written.filter((token, at) => keywordOf(token) !== '.' && !isQualifier(token, at));

  const isAlias = (token: Token, at: number): boolean => {
    const before = keywordOf(tokens[at - 1]);
    if (before === 'AS') return token.kind !== 'sign';
    const followsTable = before === ')' || ['FROM', 'JOIN', ','].includes(keywordOf(tokens[at - 2]));
    return followsTable && !['FROM', 'JOIN', ',', '('].includes(before) && qualifiers.has(nameOf(token));
  };
  const aliases = new Set(tokens.filter(isAlias).map(nameOf));
  const firstBy = tokens.findIndex((token) => keywordOf(token) === 'BY');
  // `ORDER BY spent` then equals `ORDER BY 2`, since a key ignores values.
  const asOrdinal = (token: Token, at: number): Token =>
    firstBy >= 0 && at > firstBy && ['BY', ','].includes(keywordOf(tokens[at - 1])) && aliases.has(nameOf(token))
      ? { ...token, kind: 'value', text: '1' }
      : token;
  return statementKey(tokens.flatMap((token, at) => (isAlias(token, at) ? [] : asOrdinal(token, at))));
}

function nameOf(token: Token): string {
  return unquote(token).toLowerCase();
}
