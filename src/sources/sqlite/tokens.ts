import { type Token, tokenizer, unquote, WORD } from '../../text/sql-tokens.js';

export const tokenize = tokenizer({
  comment: /--[^\n]*|\/\*.*?(?:\*\/|$)/,
  string: /(?:'[^']*')+/,
  quoted: /(?:"[^"]*")+|(?:`[^`]*`)+|\[[^\]]*\]/,
  // A named parameter may end in parentheses, inside which nothing is a quote or a comment.
  value: /\?\d*|[$@:#](?:[\w$\u0080-\uffff]|::)+(?:\([^ \t-\r)]*\))?|(?:\d[\d_]*\.[\d_]*|\.\d[\d_]*)/,
  word: WORD,
});

/** The name that a token spells, as SQLite compares it. */
export function nameKey(token: Pick<Token, 'kind' | 'text'>): string {
  return foldName(unquote(token));
}

/** SQLite ignores case in ASCII letters only. */
export function foldName(name: string): string {
  return name.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
}
