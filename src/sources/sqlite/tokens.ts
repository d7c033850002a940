export interface Token {
  /** A `word` is a keyword, a bare name or a number. `quoted` is a name in any of SQLite's three kinds of quotes. */
  kind: 'comment' | 'string' | 'quoted' | 'word' | 'sign';
  text: string;
  offset: number;
}

const TOKEN =
  /(?<comment>--[^\n]*|\/\*[\s\S]*?(?:\*\/|$))|(?<string>(?:'[^']*')+)|(?<quoted>(?:"[^"]*")+|(?:`[^`]*`)+|\[[^\]]*\])|(?<word>[\w$\u0080-\uffff]+)|[^ \t\n\f\r]/g;
const KINDS = ['comment', 'string', 'quoted', 'word'] as const;

export function tokenize(sql: string): Token[] {
  return Array.from(sql.matchAll(TOKEN), (match) => ({
    kind: KINDS.find((kind) => match.groups?.[kind] !== undefined) ?? 'sign',
    text: match[0],
    offset: match.index,
  }));
}

/** The name that a token spells, as SQLite compares it. */
export function nameKey({ kind, text }: Pick<Token, 'kind' | 'text'>): string {
  const quote = text.charAt(0);
  const name = kind === 'quoted' || kind === 'string' ? text.slice(1, -1) : text;
  return foldName(name === text || quote === '[' ? name : name.replaceAll(quote + quote, quote));
}

/** SQLite ignores case in ASCII letters only. */
export function foldName(name: string): string {
  return name.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
}
