import { type Token, tokenizer } from '../../sql/tokens.js';
import { DEFAULT_QUOTING, type Quoting } from './sql-mode.js';

export function tokenize(sql: string, { ansiQuotes, noBackslashEscapes }: Quoting = DEFAULT_QUOTING): Token[] {
  const inQuotes = (quote: string): string =>
    noBackslashEscapes
      ? `(?:${quote}[^${quote}]*${quote})+`
      : `${quote}(?:[^${quote}\\\\]|\\\\.|${quote}${quote})*${quote}`;
  return tokenizer({
    // biome-ignore lint/suspicious/noControlCharactersInRegex: any of them after the dashes starts a comment
    comment: /(?:#|--(?=[\x00-\x20\x7f]|$))[^\n]*|\/\*.*?\*\//,
    string: new RegExp(ansiQuotes ? inQuotes("'") : `${inQuotes("'")}|${inQuotes('"')}`),
    // A backslash does not escape anything in a quoted name.
    quoted: ansiQuotes ? /(?:`[^`]*`)+|(?:"[^"]*")+/ : /(?:`[^`]*`)+/,
    // These numbers end without a space, as in `1.0INTO`, where `1INTO` would be one name.
    value:
      /\\N|@+[\w$.\u0080-\uffff]*|(?<![\w$\u0080-\uffff`]\.)(?:\d+\.\d*(?:[eE][+-]?\d+)?|\d+[eE][+-]?\d+)|(?<![\w$\u0080-\uffff`])\.\d+(?:[eE][+-]?\d+)?/,
    word: /[\w$\u0080-\uffff]+/,
  })(sql);
}
