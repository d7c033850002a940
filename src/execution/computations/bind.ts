import type { Cell } from '../../model/cells.js';
import type { SqlStatement } from '../../model/database.js';
import { PinaxError } from '../../model/errors.js';
import type { SqlDialect } from '../../sql/dialect.js';
import { withOnlyCode } from '../../sql/tokens.js';
import { type Parameter, takesFractions } from './parameters.js';

/** One place in a statement where a parameter stands. */
interface Placeholder {
  name: string;
  start: number;
  end: number;
}

/** `@name`, `:name`, `$name` or `$1`, but not a cast's `::` or a setting's `@@`. */
const NAMED = /(?<sign>(?<!@)@|(?<!:):|(?<![\w$])\$)(?<written>[\w\u0080-\uffff][\w$\u0080-\uffff]*)/g;
const NULL_TEST = /^\s*IS\s+(?:NOT\s+)?NULL\b/i;

/** Puts the engine's own placeholders where the SQL has parameters. No value ever becomes a part of the text. */
export function bindValues(
  sql: string,
  parameters: Parameter[],
  values: Map<string, Cell>,
  dialect: SqlDialect,
): Required<SqlStatement> {
  const code = withOnlyCode(sql, dialect.tokenize(sql));
  const names = [...values.keys()];
  const named = namedPlaceholders(code, names);
  const placeholders = named.length > 0 ? named : questionMarks(code, names);
  const unused = names.find((name) => !placeholders.some((placeholder) => placeholder.name === name));
  if (unused !== undefined)
    throw new PinaxError(
      'invalid_input',
      `The computation declares \`${unused}\`, but its SQL has no parameter of that name.`,
      `Write @${unused} where the value belongs, without quotes.`,
    );

  const params: Cell[] = [];
  const numbers = new Map<string, number>();
  const bound = ({ name, end }: Placeholder): string => {
    const next = (): number => params.push(values.get(name) ?? null);
    if (dialect.placeholders === '?') {
      next();
      return '?';
    }
    // The engine takes a parameter's type from its first use, and a test for null gives it none.
    if (NULL_TEST.test(code.slice(end))) return `$${next()}::text`;
    numbers.set(name, numbers.get(name) ?? next());
    // Compared with an integer column, a fraction would be parsed as an integer.
    const isFraction = parameters.some((parameter) => parameter.name === name && takesFractions(parameter));
    return `$${numbers.get(name)}${isFraction ? '::numeric' : ''}`;
  };
  let text = '';
  let copied = 0;
  for (const placeholder of placeholders) {
    text += sql.slice(copied, placeholder.start) + bound(placeholder);
    copied = placeholder.end;
  }
  return { sql: text + sql.slice(copied), params };
}

/** `$1` stands for the first parameter that is declared. */
function namedPlaceholders(code: string, names: string[]): Placeholder[] {
  return [...code.matchAll(NAMED)].flatMap(({ 0: text, index, groups: { sign, written = '' } = {} }) => {
    const name = sign === '$' && /^\d+$/.test(written) ? names[Number(written) - 1] : written;
    if (name !== undefined && names.includes(name)) return { name, start: index, end: index + text.length };
    // A colon also makes a slice or a label.
    if (sign === ':') return [];
    // MySQL would read it as a variable that is null, and return a wrong result.
    throw new PinaxError(
      'invalid_input',
      `The computation's SQL has ${text}, which its \`parameters\` don't declare.`,
      text.includes('\u00a0') ? 'It has a no-break space. Put a plain one in its place.' : undefined,
    );
  });
}

function questionMarks(code: string, names: string[]): Placeholder[] {
  const marks = [...code.matchAll(/\?/g)];
  if (marks.length !== names.length) return [];
  return marks.map(({ index }, at) => ({ name: names[at] ?? '', start: index, end: index + 1 }));
}
