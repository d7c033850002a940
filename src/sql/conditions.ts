// Reads what a CHECK constraint says of single columns. A form that it does not know says nothing, so the facts may be
// incomplete, but each holds for every value that is not null.
import { keywordOf, type Token, unquote } from './tokens.js';

export interface Literal {
  text: string;
  isNumber: boolean;
}

/** A column as a condition uses it. */
export interface Subject {
  column: string;
  /** `upper` or `lower`, if the condition changes the case first. */
  caseFunction?: string;
  /** The kinds of type that it is cast to. */
  casts: ('text' | 'number')[];
}

export interface Fact extends Subject {
  operator: 'in' | 'not in' | 'is null' | Bound;
  values: Literal[];
}

type Bound = '<' | '<=' | '>' | '>=';

/** Gives the column that a name means, if any. */
export type ColumnFinder = (name: string) => string | undefined;

const MAX_DEPTH = 50;
const MIRRORED: Record<Bound, Bound> = { '<': '>', '<=': '>=', '>': '<', '>=': '<=' };
const CLOSERS: Record<string, string> = { '(': ')', '[': ']', CASE: 'END' };
const NUMBER = /^-?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?$/i;
const TEXT_TYPE = /^(?:TEXT|VARCHAR|CHARACTER VARYING)$/;
const FRACTION_TYPE = /^(?:NUMERIC|DECIMAL|DOUBLE|DOUBLE PRECISION)$/;
const INTEGER_TYPE = /^(?:TINY|SMALL|BIG|HUGE)?INT(?:EGER)?$/;
/** Words that go on with a type's name. */
const TYPE_WORD = /^(?:VARYING|PRECISION|WITH|WITHOUT|TIME|ZONE)$/;

/** The facts that follow from a condition. `tokens` has no comments, and its strings are written as in standard SQL. */
export function factsOf(tokens: Token[], columnNamed: ColumnFinder, depth = 0): Fact[] {
  // XOR binds more loosely than AND, so the parts around it need not hold.
  if (depth > MAX_DEPTH || split(tokens, 'XOR').length > 1) return [];
  const factsOfPart = (part: Token[]): Fact[] => factsOf(part, columnNamed, depth + 1);
  const branches = split(tokens, 'OR');
  if (branches.length > 1) return eitherOf(branches.map(factsOfPart));
  const terms = split(tokens, 'AND');
  if (terms.length > 1) return terms.flatMap(factsOfPart);
  if (keywordOf(tokens[0]) === '(' && closingAt(tokens, 0) === tokens.length - 1)
    return factsOfPart(tokens.slice(1, -1));
  const reader = new ComparisonReader(tokens, columnNamed);
  const facts = reader.comparison();
  return reader.isAtEnd ? facts : [];
}

/** What holds whichever branch does: the facts beside `IS NULL`, or one list made of each branch's. */
function eitherOf(branches: Fact[][]): Fact[] {
  const first = branches[0]?.[0];
  const own = branches.map((facts) => facts.filter(({ column }) => column === first?.column));
  const filled = own.filter((facts) => !facts.some(({ operator }) => operator === 'is null'));
  if (filled.length < 2) return filled[0] ?? own[0] ?? [];
  const lists = filled.flatMap((facts) => facts.find((fact) => fact.operator === 'in' && !fact.caseFunction) ?? []);
  if (!first || lists.length < filled.length) return [];
  const [casts, values] = [lists.flatMap(({ casts }) => casts), lists.flatMap(({ values }) => values)];
  return [{ column: first.column, casts, operator: 'in', values }];
}

/** Splits at a keyword outside brackets. The AND of a BETWEEN does not count. */
function split(tokens: Token[], separator: string): Token[][] {
  const parts: Token[][] = [];
  let start = 0;
  let isInBetween = false;
  for (let at = 0; at < tokens.length; at++) {
    const keyword = keywordOf(tokens[at]);
    if (keyword in CLOSERS) at = closingAt(tokens, at);
    else if (keyword === 'BETWEEN') isInBetween = true;
    else if (keyword === 'AND' && isInBetween) isInBetween = false;
    else if (keyword === separator) {
      parts.push(tokens.slice(start, at));
      start = at + 1;
    }
  }
  return [...parts, tokens.slice(start)];
}

/** The position of the token that closes the bracket or CASE at `start`, or else the end. */
export function closingAt(tokens: Token[], start: number): number {
  const awaited: string[] = [];
  for (let at = start; at < tokens.length; at++) {
    const keyword = keywordOf(tokens[at]);
    const closer = CLOSERS[keyword];
    if (closer) awaited.push(closer);
    else if (keyword === awaited.at(-1)) awaited.pop();
    if (awaited.length === 0) return at;
  }
  return tokens.length;
}

type Operand = Subject | Literal | Literal[];

const isSubject = (operand?: Operand): operand is Subject => operand !== undefined && 'column' in operand;
const isLiteral = (operand?: Operand): operand is Literal => operand !== undefined && 'text' in operand;

/** Reads one comparison of a column with literals. NULL is no literal, since `x IN ('a', NULL)` lets any value pass. */
class ComparisonReader {
  private at = 0;
  private readonly keywords: string[];

  constructor(
    private readonly tokens: Token[],
    private readonly columnNamed: ColumnFinder,
  ) {
    this.keywords = tokens.map(keywordOf);
  }

  get isAtEnd(): boolean {
    return this.at === this.tokens.length;
  }

  comparison(): Fact[] {
    const left = this.operand();
    const sign = ['<=', '>=', '<>', '!=', '==', '=', '<', '>'].find((signs) => this.takes(...signs));
    if (sign) return this.compared(left, sign);
    if (!isSubject(left)) return [];
    if (this.takes('IS', 'NULL')) return [{ ...left, operator: 'is null', values: [] }];
    if (this.takes('BETWEEN')) {
      const [low, high] = [this.operand(), this.takes('AND') ? this.operand() : undefined];
      if (!isLiteral(low) || !isLiteral(high)) return [];
      return [
        { ...left, operator: '>=', values: [low] },
        { ...left, operator: '<=', values: [high] },
      ];
    }
    const operator = this.takes('NOT') ? 'not in' : 'in';
    const values = this.takes('IN', '(') && this.listUntil(')');
    return values ? [{ ...left, operator, values }] : [];
  }

  private compared(left: Operand | undefined, sign: string): Fact[] {
    const isEqual = sign === '=' || sign === '==';
    const bound = sign in MIRRORED ? (sign as Bound) : undefined;
    const operator = bound ?? (isEqual ? 'in' : 'not in');
    const isOfArray = !bound && this.takes(isEqual ? 'ANY' : 'ALL');
    const right = this.operand();
    if (isOfArray) return isSubject(left) && Array.isArray(right) ? [{ ...left, operator, values: right }] : [];
    if (isSubject(left) && isLiteral(right)) return [{ ...left, operator, values: [right] }];
    if (isLiteral(left) && isSubject(right))
      return [{ ...right, operator: bound ? MIRRORED[bound] : operator, values: [left] }];
    return [];
  }

  private operand(depth = 0): Operand | undefined {
    let operand = depth > MAX_DEPTH ? undefined : this.primary(depth + 1);
    while (operand && this.takes(':', ':')) operand = this.cast(operand);
    return operand;
  }

  private primary(depth: number): Operand | undefined {
    if (this.takes('(')) return this.closed(this.operand(depth));
    if (this.takes('ARRAY', '[')) return this.listUntil(']', depth);
    if (this.takes('CAST', '(')) {
      const inner = this.operand(depth);
      return inner && this.takes('AS') ? this.closed(this.cast(inner)) : undefined;
    }
    if (this.takes('-')) {
      const inner = this.operand(depth);
      return isLiteral(inner) && inner.isNumber ? numberOf(`-${inner.text}`) : undefined;
    }
    const caseFunction = ['UPPER', 'LOWER', 'UCASE', 'LCASE'].find((name) => this.takes(name, '('));
    if (caseFunction) {
      const inner = this.closed(this.operand(depth));
      return isSubject(inner) ? { ...inner, caseFunction: caseFunction[0] === 'U' ? 'upper' : 'lower' } : undefined;
    }
    const token = this.tokens[this.at++];
    return token && this.atom(token);
  }

  private atom(token: Token): Operand | undefined {
    if (token.kind === 'string') return token.text[0] === "'" ? { text: unquote(token), isNumber: false } : undefined;
    if (NUMBER.test(token.text)) return numberOf(token.text);
    const column = this.columnNamed(unquote(token));
    if (column !== undefined) return { column, casts: [] };
    // SQLite takes a name in double quotes for a string if there is no such column.
    return token.text[0] === '"' ? { text: unquote(token), isNumber: false } : undefined;
  }

  private listUntil(closer: string, depth = 0): Literal[] | undefined {
    const items: (Operand | undefined)[] = [];
    do items.push(this.operand(depth));
    while (this.takes(','));
    return this.takes(closer) && items.every(isLiteral) ? items : undefined;
  }

  /** Reads a type's name. A length, as in `char(1)`, may cut the value. It is left unread, so the comparison says nothing. */
  private cast(operand: Operand): Operand | undefined {
    let type = keywordOf(this.tokens[this.at++]);
    if (this.takes('.')) this.at++;
    while (TYPE_WORD.test(keywordOf(this.tokens[this.at]))) type += ` ${keywordOf(this.tokens[this.at++])}`;
    const isArray = this.takes('[', ']');
    if (isSubject(operand)) {
      const kind = TEXT_TYPE.test(type) ? 'text' : FRACTION_TYPE.test(type) && 'number';
      return kind && !isArray ? { ...operand, casts: [...operand.casts, kind] } : undefined;
    }
    if (isLiteral(operand) && !isArray) return castLiteral(operand, type);
    const items = (isLiteral(operand) ? itemsOf(operand.text) : operand)?.map((item) => castLiteral(item, type));
    return items?.every(isLiteral) ? items : undefined;
  }

  private closed(operand: Operand | undefined): Operand | undefined {
    return this.takes(')') ? operand : undefined;
  }

  private takes(...keywords: string[]): boolean {
    const matches = keywords.every((keyword, ahead) => this.keywords[this.at + ahead] === keyword);
    if (matches) this.at += keywords.length;
    return matches;
  }
}

function numberOf(text: string): Literal | undefined {
  return NUMBER.test(text) ? { text, isNumber: true } : undefined;
}

function castLiteral(literal: Literal, type: string): Literal | undefined {
  if (INTEGER_TYPE.test(type)) return /^-?\d+$/.test(literal.text) ? numberOf(literal.text) : undefined;
  if (FRACTION_TYPE.test(type) || type === 'REAL') return numberOf(literal.text);
  return type === 'BOOLEAN' ? undefined : { text: literal.text, isNumber: false };
}

/** The items of an array as PostgreSQL writes it: `{a,"b c"}`. */
function itemsOf(text: string): Literal[] | undefined {
  const items: string[] = text.match(/"(?:[^"\\]|\\.)*"|[^{},"]+/gs) ?? [];
  if (`{${items.join()}}` !== text || items.includes('NULL')) return undefined;
  return items.map((item) => ({ text: item.replace(/^"|"$|\\(.)/gs, '$1'), isNumber: false }));
}
