import { hashOf } from '../support/hash.js';
import { type Token, withoutComments } from './tokens.js';

/** The statement on one line, without its comments, and with `?` for each value. */
export function withoutLiterals(tokens: Token[]): string {
  return onOneLine(tokens, (token) => (isLiteral(token) ? '?' : token.text));
}

/** Equal for statements that differ only in their values, comments, spacing and case. */
export function statementKey(tokens: Token[]): string {
  const texts = withoutComments(tokens).map((token) => (isLiteral(token) ? '?' : token.text.toLowerCase()));
  return hashOf(texts.join(' ').replace(/(?: ;)+$/, ''));
}

/** The statement without its comments, and with one space wherever it had any. */
export function onOneLine(tokens: Token[], textOf = (token: Token): string => token.text): string {
  return withoutComments(tokens)
    .map((token, at, all) => {
      const before = all[at - 1];
      return before && before.offset + before.text.length < token.offset ? ` ${textOf(token)}` : textOf(token);
    })
    .join('');
}

function isLiteral({ kind, text }: Token): boolean {
  return kind === 'string' || kind === 'value' || (kind === 'word' && /^\d/.test(text));
}
