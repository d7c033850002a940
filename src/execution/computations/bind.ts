import type { Cell } from '../../model/cells.js';
import type { Dialect, SqlStatement } from '../../model/database.js';
import { PinaxError } from '../../model/errors.js';
import { keywordOf, looseTokens, looseTokensWithEscapes, type Token, withoutComments } from '../../sql/tokens.js';
import { type Parameter, takesFractions } from './parameters.js';

interface Hole {
  name: string;
  start: number;
  end: number;
  isTestedForNull: boolean;
}

/** Puts the engine's own placeholders where the SQL has parameters. No value ever becomes a part of the text. */
export function bindValues(
  sql: string,
  parameters: Parameter[],
  values: Map<string, Cell>,
  dialect?: Dialect,
): Required<SqlStatement> {
  const tokens = tokensOf(sql, dialect);
  const names = [...values.keys()];
  const named = holesIn(tokens, names);
  const holes = named.length > 0 ? named : questionMarks(tokens, names);
  const unused = names.find((name) => !holes.some((hole) => hole.name === name));
  if (unused !== undefined)
    throw new PinaxError(
      'invalid_input',
      `The computation declares \`${unused}\`, but its SQL has no parameter of that name.`,
      `Write @${unused} where the value belongs, without quotes.`,
    );

  const params: Cell[] = [];
  const numbers = new Map<string, number>();
  const placeholder = ({ name, isTestedForNull }: Hole): string => {
    const next = (): number => params.push(values.get(name) ?? null);
    if (!dialect?.numbersParameters) {
      next();
      return '?';
    }
    // The engine takes a parameter's type from its first use, and this one tells none.
    if (isTestedForNull) return `$${next()}::text`;
    numbers.set(name, numbers.get(name) ?? next());
    // Beside a column of whole numbers, it would be taken for one.
    const isFraction = parameters.some((parameter) => parameter.name === name && takesFractions(parameter));
    return `$${numbers.get(name)}${isFraction ? '::numeric' : ''}`;
  };
  const pieces = holes.map((hole, at) => sql.slice(holes[at - 1]?.end ?? 0, hole.start) + placeholder(hole));
  return { sql: pieces.join('') + sql.slice(holes.at(-1)?.end ?? 0), params };
}

function tokensOf(sql: string, dialect?: Dialect): Token[] {
  const tokenize = dialect?.hasBackslashEscapes ? looseTokensWithEscapes : looseTokens;
  // A comment with `#` needs the end of its line.
  return withoutComments(tokenize(`${sql}\n`)).flatMap((token) => {
    // `[day + @shift]` is a list, and no name in brackets.
    if (token.kind !== 'quoted' || !/^\[.*\W[@$]\w/.test(token.text)) return token;
    return tokenize(token.text.slice(1)).map((inner) => ({ ...inner, offset: token.offset + 1 + inner.offset }));
  });
}

/** `@name`, `:name`, `$name`, or `$1` for the first that is declared. */
function holesIn(tokens: Token[], names: string[]): Hole[] {
  return tokens.flatMap((token, at): Hole | [] => {
    const previous = tokens[at - 1];
    const sign = previous?.offset === token.offset - 1 ? keywordOf(previous) : '';
    // Unlike a cast's `::` or a setting's `@@`.
    const hasSign = token.kind === 'word' && ['@', ':'].includes(sign) && keywordOf(tokens[at - 2]) !== sign;
    const written = hasSign ? token.text : token.kind === 'value' ? /^\$(.+)/.exec(token.text)?.[1] : undefined;
    const name = !hasSign && /^\d+$/.test(written ?? '') ? names[Number(written) - 1] : written;
    if (name === undefined || !names.includes(name)) {
      // MySQL would read it as a variable that is null, and return a wrong result.
      if (written === undefined || (hasSign && sign === ':')) return [];
      throw new PinaxError(
        'invalid_input',
        `The computation's SQL has ${hasSign ? sign : ''}${token.text}, which its \`parameters\` don't declare.`,
        token.text.includes('\u00a0') ? 'It has a no-break space. Put a plain one in its place.' : undefined,
      );
    }
    return { ...holeAt(tokens, at, name), start: token.offset - Number(hasSign) };
  });
}

function questionMarks(tokens: Token[], names: string[]): Hole[] {
  const places = tokens.flatMap((token, at) => (keywordOf(token) === '?' ? at : []));
  return places.length === names.length ? places.map((place, at) => holeAt(tokens, place, names[at] ?? '')) : [];
}

function holeAt(tokens: Token[], at: number, name: string): Hole {
  const { offset = 0, text = '' } = tokens[at] ?? {};
  const following = tokens.slice(at + 1, at + 4).map(keywordOf);
  return {
    name,
    start: offset,
    end: offset + text.length,
    isTestedForNull: /^IS (?:NOT )?NULL\b/.test(following.join(' ')),
  };
}
