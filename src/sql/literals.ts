// Finds the values in a statement's tokens. An engine's tokenizer only has to find where strings end, so it may split one
// value into several tokens, as with `N'a'` and `1e+5`.
import { keywordOf, type Token, withoutComments } from './tokens.js';

const NUMBER = /^(?:0[xob][\da-f_]+|\d[\d_]*(?:e\d*)?)$/i;
const STRING_PREFIX = /^(?:[benrx]|_\w+)$/i;
/** A sign after one of these belongs to the number. */
const BEFORE_A_SIGN = /^(?:[-+*/%=<>(,[]|SELECT|WHERE|AND|OR|WHEN|THEN|ELSE|BETWEEN|INTERVAL)$/;

export function endOf({ offset, text }: Token): number {
  return offset + text.length;
}

/** The tokens without comments, and with one token of the kind `value` for each literal or parameter. */
export function withWholeValues(all: Token[]): Token[] {
  const tokens = withoutComments(all);
  const result: Token[] = [];
  for (let at = 0; at < tokens.length; at++) {
    const last = lastOfValue(tokens, at);
    const parts = tokens.slice(at, (last ?? at) + 1);
    const [first] = parts as [Token];
    const text = parts.map(
      (part, nth) => ' '.repeat(part.offset - endOf(parts[nth - 1] ?? { ...part, text: '' })) + part.text,
    );
    result.push(last === undefined ? first : { kind: 'value', offset: first.offset, text: text.join('') });
    at = last ?? at;
  }
  return result;
}

/** If a value starts at this token, the place of its last one. */
function lastOfValue(tokens: Token[], at: number): number | undefined {
  const [token, next] = [tokens[at] as Token, tokens[at + 1]];
  const [before, word] = [keywordOf(tokens[at - 1]), keywordOf(token)];
  if (token.kind === 'string') return lastOfString(tokens, at);
  if (next?.kind === 'string' && STRING_PREFIX.test(word) && (touches(token, next) || word.startsWith('_')))
    return lastOfString(tokens, at + 1);
  if (word === 'U' && keywordOf(next) === '&' && tokens[at + 2]?.kind === 'string') return lastOfString(tokens, at + 2);
  if (word === 'TRUE' || word === 'FALSE') return followsIs(tokens, at) ? undefined : at;
  if (word === '?') return at;
  if ((word === '-' || word === '+') && BEFORE_A_SIGN.test(before) && next && next.kind !== 'string')
    return ['-', '+'].includes(keywordOf(next)) ? undefined : lastOfValue(tokens, at + 1);
  const isFraction = word === '.' && touches(token, next) && NUMBER.test(keywordOf(next));
  return token.kind === 'value' || NUMBER.test(word) || isFraction ? lastOfNumber(tokens, at) : undefined;
}

/** Strings that follow each other are one. */
function lastOfString(tokens: Token[], first: number): number {
  let last = first;
  while (tokens[last + 1]?.kind === 'string' || keywordOf(tokens[last + 1]) === 'UESCAPE') last++;
  return last;
}

function lastOfNumber(tokens: Token[], first: number): number {
  let last = first;
  for (; touches(tokens[last], tokens[last + 1]); last++) {
    const [text = '', next = ''] = [tokens[last]?.text, tokens[last + 1]?.text];
    const isExponentSign = /^\d*e$/i.test(text) && /^[-+]$/.test(next);
    if (!isExponentSign && !/^(?:\.|\d\w*|e\d*)$/i.test(next)) break;
  }
  return last;
}

/** In `IS NULL` and `IS NOT TRUE`, the last word is part of the operator. */
export function followsIs(tokens: Token[], at: number): boolean {
  const before = keywordOf(tokens[at - 1]);
  return (before === 'NOT' ? keywordOf(tokens[at - 2]) : before) === 'IS';
}

function touches(token: Token | undefined, next: Token | undefined): boolean {
  return token !== undefined && endOf(token) === next?.offset;
}
