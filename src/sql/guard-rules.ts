import { notReadOnly } from '../model/database.js';
import { keywordOf, type Token, withoutComments } from './tokens.js';

/** The tokens of exactly one statement that starts with one of these keywords, without comments and semicolons. */
export function oneStatement(all: Token[], firstKeywords: string[]): Token[] {
  const tokens = withoutComments(all);
  while (keywordOf(tokens.at(-1)) === ';') tokens.pop();
  if (tokens.some((token) => /^['"`]$/.test(keywordOf(token)))) throw notReadOnly('a quote that is never closed');
  const first = tokens.find((token) => keywordOf(token) !== '(');
  if (!first) throw notReadOnly('an empty statement');
  if (!firstKeywords.includes(keywordOf(first))) {
    throw notReadOnly(
      `a statement that starts with ${keywordOf(first).slice(0, 40) || 'no keyword'}`,
      `A read starts with ${firstKeywords.join(', ')}.`,
    );
  }
  if (tokens.some((token) => keywordOf(token) === ';')) throw notReadOnly('more than one statement');
  return tokens;
}

/** Refuses each of these runs of keywords, unless it is the name after a dot, or a function's where that is allowed. */
export function refuseKeywords(tokens: Token[], phrases: string[], alsoFunctions: string[] = []): void {
  const keywords = tokens.map((token, at) => {
    const [owner, dot] = [tokens[at - 2], tokens[at - 1]];
    const isField =
      keywordOf(dot) === '.' && dot?.offset === token.offset - 1 && ['word', 'quoted'].includes(owner?.kind ?? '');
    const isFunction = keywordOf(tokens[at + 1]) === '(' && alsoFunctions.includes(keywordOf(token));
    return isField || isFunction ? '' : keywordOf(token);
  });
  const text = ` ${keywords.join(' ')} `;
  const found = phrases.find((phrase) => text.includes(` ${phrase} `));
  if (found) throw notReadOnly(found.replace(': =', 'the assignment :='));
}

export function refuseFunctions(functions: string[], refused: RegExp): void {
  const found = functions.find((name) => refused.test(name));
  if (found) throw notReadOnly(`the function ${found}(), which does more than read`);
}

/** Fits a whole name by any of these patterns, which white space separates. */
export function anyOf(patterns: string): RegExp {
  return new RegExp(`^(?:${patterns.split(/\s+/).join('|')})$`);
}
