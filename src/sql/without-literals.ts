// The forms of a statement that may be stored although it held somebody's values.
import { hashOf } from '../support/hash.js';
import type { SqlDialect } from './dialect.js';
import { endOf, followsIs, withWholeValues } from './literals.js';
import { type KnownNames, SafeNames } from './safe-names.js';
import { keywordOf, type Token, unquote, withoutComments } from './tokens.js';

/** Equal for statements that differ only in their values, the length of their lists, comments, quotes, spacing and case. */
export function statementKey(all: Token[]): string {
  const tokens = withWholeValues(all);
  const texts = tokens.map((token, at) => {
    // An engine's history has a placeholder for NULL too.
    const isValue = token.kind === 'value' || (keywordOf(token) === 'NULL' && !followsIs(tokens, at));
    return isValue ? '?' : unquote(token).toLowerCase();
  });
  const text = texts.filter((word) => word !== 'as').join(' ');
  // MySQL's history shortens every run of values, and spells `<>` as `!=`.
  const shortened = withShortLists(text.replace(/\?(?: , \?)+/g, '?'));
  return hashOf(shortened.replaceAll('! =', '< >').replace(/(?: ;)+$/, ''));
}

/** The statement without its comments, and with one space wherever it had any. */
export function onOneLine(all: Token[], textOf = (token: Token, _at: number): string => token.text): string {
  const tokens = withoutComments(all);
  return tokens
    .map((token, at) => {
      const before = tokens[at - 1];
      return before && endOf(before) < token.offset ? ` ${textOf(token, at)}` : textOf(token, at);
    })
    .join('');
}

/**
 * The statement on one line, with `?` for each value. People make aliases from values too, so it keeps only keywords,
 * functions, types and the known names, and renames the rest. Returns nothing if a value's end is in doubt.
 */
export function withoutLiterals(all: Token[], dialect: SqlDialect, known: KnownNames): string | undefined {
  const tokens = withWholeValues(all);
  const hasNestedComment = all.some(({ kind, text }) => kind === 'comment' && /^\/\*.*\/\*/s.test(text));
  // The tokenizer does not know every form of quoting, such as PostgreSQL's `$tag1$`.
  const hasOddQuote = tokens.some(({ kind, text }) => kind === 'sign' && /['"`$\\]/.test(text));
  if (hasNestedComment || hasOddQuote) return undefined;
  const names = new SafeNames(tokens, dialect, known);
  const ordinals = ordinalsIn(tokens);
  const text = onOneLine(tokens, (token, at) => {
    if (token.kind === 'sign' || ordinals.has(at)) return token.text;
    return token.kind === 'value' && keywordOf(tokens[at - 1]) !== 'AS' ? '?' : names.spell(token, at);
  });
  return withShortLists(text).replace(/ ?;$/, '');
}

/** Leaves one value of each list, and one row of each list of rows. */
function withShortLists(text: string): string {
  return text
    .replace(/\b(in ?\(|array ?\[) ?\?(?: ?, ?\?)* ?(?=[)\]])/gi, '$1?')
    .replace(/(\( ?\?(?: ?, ?\?)* ?\))(?: ?, ?\1)+/g, '$1');
}

/** The places of the numbers in `GROUP BY 1, 2` and `ORDER BY 2 DESC`, which stand for columns. */
function ordinalsIn(tokens: Token[]): Set<number> {
  const ordinals = new Set<number>();
  // One flag for each open parenthesis. Inside a call or a window, a number after BY is a value.
  const levels = [{ isQuery: true, isInList: false }];
  for (const [at, token] of tokens.entries()) {
    const [before, word, after] = [at - 1, at, at + 1].map((place) => keywordOf(tokens[place]));
    const level = levels.at(-1) ?? { isQuery: false, isInList: false };
    if (word === '(' || word === '[') levels.push({ isQuery: false, isInList: false });
    else if (word === ')' || word === ']') levels.pop();
    else if (word === 'SELECT') Object.assign(level, { isQuery: true, isInList: false });
    else if (word === 'BY') level.isInList = level.isQuery;
    else if (['LIMIT', 'OFFSET', 'FETCH', 'HAVING', 'VALUES'].includes(word ?? '')) level.isInList = false;
    const isWholeItem =
      (before === 'BY' || before === ',') && (tokens[at + 1]?.kind !== 'sign' || /[,;)]/.test(after ?? ''));
    if (level.isInList && isWholeItem && /^\d\d?$/.test(token.text)) ordinals.add(at);
  }
  return ordinals;
}
