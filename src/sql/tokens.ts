export interface Token {
  /** A `word` is a keyword or a bare name, and `quoted` a name in quotes. A `value` is a number or a parameter. */
  kind: 'comment' | 'string' | 'quoted' | 'value' | 'word' | 'sign';
  text: string;
  offset: number;
}

const KINDS = ['comment', 'string', 'quoted', 'value', 'word'] as const;

/** Each kind's pattern, tried in the order of `Token.kind`. Any other character but white space is a sign. */
export function tokenizer(patterns: Record<(typeof KINDS)[number], RegExp>): (sql: string) => Token[] {
  const pattern = new RegExp(
    `${KINDS.map((kind) => `(?<${kind}>${patterns[kind].source})`).join('|')}|[^ \\t-\\r]`,
    'gs',
  );
  return (sql) =>
    Array.from(sql.matchAll(pattern), (match) => ({
      kind: KINDS.find((kind) => match.groups?.[kind] !== undefined) ?? 'sign',
      text: match[0],
      offset: match.index,
    }));
}

export const WORD = /[\w\u0080-\uffff][\w$\u0080-\uffff]*/;

/** A word in upper case, or a sign. Anything else is nothing, so that no quoted text passes for a keyword. */
export function keywordOf(token: Token | undefined): string {
  if (token?.kind === 'sign') return token.text;
  return token?.kind === 'word' ? token.text.replace(/[a-z]+/g, (letters) => letters.toUpperCase()) : '';
}

export function unquote({ kind, text }: Pick<Token, 'kind' | 'text'>): string {
  if (kind !== 'quoted' && kind !== 'string') return text;
  const quote = text.charAt(0);
  return quote === '[' ? text.slice(1, -1) : text.slice(1, -1).replaceAll(quote + quote, quote);
}

export function withoutComments(tokens: Token[]): Token[] {
  return tokens.filter(({ kind }) => kind !== 'comment');
}

const LOOSE = {
  comment: /--[^\n]*|\/\*.*?(?:\*\/|$)|#[^\n>]*\n/,
  string: /[eE]'(?:[^'\\]|\\.|'')*'|(?:'[^']*')+|\$(?<tag>[A-Za-z_]*)\$.*?\$\k<tag>\$/,
  quoted: /(?:"[^"]*")+|(?:`[^`]*`)+|\[[A-Za-z_][^\]\n,]*\]/,
  value: /\$\w+|\d+\.\d*/,
  word: WORD,
};

/** For SQL whose dialect is not known yet. It is good enough to find names, and no guard relies on it. */
export const looseTokens = tokenizer(LOOSE);
export const looseTokensWithEscapes = tokenizer({ ...LOOSE, string: /'(?:[^'\\]|\\.|'')*'/ });

/** Standard SQL, with the strings that PostgreSQL and DuckDB add: `E'\n'` and `$tag$…$tag$`. */
export const standardTokens = tokenizer({
  comment: /--[^\n]*|\/\*.*?(?:\*\/|$)/,
  string: /[eE]'(?:[^'\\]|\\.|'')*'|(?:'[^']*')+|\$(?<tag>[A-Za-z_]*)\$.*?\$\k<tag>\$/,
  quoted: /(?:"[^"]*")+/,
  value: /\$\w+|\d+\.\d*/,
  word: WORD,
});

/** The statement with spaces in place of its strings, quoted names and comments. All else keeps its offset. */
export function withOnlyCode(sql: string, tokens: Token[]): string {
  let code = '';
  for (const { kind, text, offset } of tokens) {
    if (kind === 'string' || kind === 'quoted' || kind === 'comment')
      code += sql.slice(code.length, offset) + ' '.repeat(text.length);
  }
  return code + sql.slice(code.length);
}
