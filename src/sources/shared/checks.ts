// Gives columns the values and ranges that their table's CHECK constraints allow.
import type { Column } from '../../model/entry.js';
import { type ColumnFinder, type Fact, factsOf, type Literal } from '../../sql/conditions.js';
import { quoteNames } from '../../sql/quoting.js';
import type { Token } from '../../sql/tokens.js';
import { groupBy } from '../../support/records.js';

const NUMERIC_TYPE = /^(?:\w*int(?:eger)?|numeric|decimal|real|float|double)\b/i;

/** A constraint that every row is known to meet. */
export interface Check {
  /** The condition, as `factsOf` takes it. */
  tokens: Token[];
  /** For the constraint of a domain: the column that `VALUE` stands for. */
  column?: string;
}

/** A list of texts becomes the column's `labels`, and any other limit its `check`. */
export function withChecks<Checked extends Column>(columns: Checked[], checks: Check[]): Checked[] {
  if (checks.length === 0) return columns;
  const alike = groupBy(columns, ({ name }) => name.toLowerCase());
  const inTable: ColumnFinder = (written) => {
    const candidates = alike.get(written.toLowerCase());
    return (candidates?.find(({ name }) => name === written) ?? candidates?.[0])?.name;
  };
  const facts = checks.flatMap(({ tokens, column }) =>
    factsOf(tokens, column === undefined ? inTable : (written) => (written === 'VALUE' ? column : undefined)),
  );
  const byColumn = groupBy(facts, ({ column }) => column);
  return columns.map((column) => {
    const own = byColumn.get(column.name)?.filter((fact) => survivesCasts(fact, column));
    return own?.length ? { ...column, ...limitsOf(own, column) } : column;
  });
}

/** As text, values have another order. As a number, '01' is 1. */
function survivesCasts({ casts, operator }: Fact, { type }: Column): boolean {
  return casts.every((kind) => (kind === 'text' ? operator.endsWith('in') : NUMERIC_TYPE.test(type)));
}

function limitsOf(facts: Fact[], { labels }: Column): Pick<Column, 'labels' | 'check'> {
  const direct = facts.filter(({ caseFunction }) => !caseFunction);
  const values = allowedValues(direct);
  const texts = values.filter(({ isNumber }) => !isNumber).map(({ text }) => text);
  // A constraint can only narrow an enum.
  if (labels)
    return texts.length > 0 && texts.every((text) => labels.includes(text))
      ? { labels: labels.filter((label) => texts.includes(label)) }
      : {};
  if (values.length > 0) return texts.length === values.length ? { labels: texts } : { check: listText(values) };
  const recased = facts.find(({ caseFunction, operator }) => caseFunction && operator === 'in');
  return { check: recased ? `${listText(recased.values)} after ${recased.caseFunction}()` : rangeText(direct) };
}

/** The values that are in every list, and that no other fact rules out by name. */
function allowedValues(facts: Fact[]): Literal[] {
  const [first, ...others] = facts.filter(({ operator }) => operator === 'in');
  // The column's collation may ignore case. One value too many does less harm than one too few.
  const looseKey = ({ text, isNumber }: Literal): string => (isNumber ? String(Number(text)) : text.toLowerCase());
  const lists = others.map(({ values }) => new Set(values.map(looseKey)));
  const refused = new Set(
    facts.flatMap(({ operator, values }) => (operator === 'not in' ? values.map(({ text }) => text) : [])),
  );
  const distinct = [...new Map(first?.values.map((value) => [value.text, value])).values()];
  return distinct.filter((value) => !refused.has(value.text) && lists.every((list) => list.has(looseKey(value))));
}

function rangeText(facts: Fact[]): string | undefined {
  const bounds = (sign: string): string[] => [
    ...new Set(facts.flatMap(({ operator, values }) => (operator[0] === sign ? `${operator} ${asSql(values)}` : []))),
  ];
  const all = [...bounds('>'), ...bounds('<')];
  const [low, high] = all;
  if (all.length === 2 && low?.startsWith('>=') && high?.startsWith('<='))
    return `between ${low.slice(3)} and ${high.slice(3)}`;
  return all.join(' and ') || undefined;
}

function listText(values: Literal[]): string {
  return `in (${asSql(values)})`;
}

function asSql(values: Literal[]): string {
  return values.map(({ text, isNumber }) => (isNumber ? text : quoteNames([text], "'"))).join(', ');
}
