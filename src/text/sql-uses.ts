import { ALL_COLUMNS } from '../core/mentions.js';
import { RESERVED_WORDS } from './sql-reserved.js';
import { keywordOf, type Token, unquote } from './sql-tokens.js';

/** The tables and columns that one query reads, with their offsets. See `QueryColumn`. */
export interface SqlUses {
  tables: { names: string[]; offset: number }[];
  columns: { name: string; offset: number; holders: number[][]; isDoubtful?: boolean }[];
}

/** One SELECT. */
interface Scope {
  outer?: Scope;
  /** Without `table`, it is a subquery or a function, and may have any column. */
  items: { name?: string; table?: number; hasAlias?: boolean }[];
  hasSelect?: boolean;
}

/** One pair of brackets. */
interface Frame {
  scope: Scope;
  isQuery: boolean;
  inFrom?: boolean;
  /** The word before its opening bracket. */
  opener?: string;
  /** The common table expression that it is the body of. */
  defines?: string;
  inWith?: boolean;
  isCompound?: boolean;
  /** A compound query sorts by the names of its first part. */
  sortsCompound?: boolean;
}

interface Use {
  parts: string[];
  offset: number;
  scope: Scope;
  isDoubtful: boolean;
  among?: Scope['items'];
}

const words = (text: string): ReadonlySet<string> => new Set(text.split(/\s+/));

const BEFORE_A_VALUE = words(
  'AND OR XOR WHEN THEN ELSE LIKE ILIKE GLOB REGEXP RLIKE MATCH IN BETWEEN ON BY TO DIV MOD ESCAPE ZONE SATISFIES',
);
const PREFIXES = words('NOT CASE WHEN DISTINCT ALL ON INTERVAL BINARY BOTH LEADING TRAILING RAW BY STRAIGHT_JOIN');
const CLAUSES = words('WHERE HAVING QUALIFY LIMIT');
const COMPOUNDS = words('UNION INTERSECT EXCEPT');
const OPENS_QUERY = words('SELECT WITH VALUES FROM');
const COMPARISONS = words('= > < LIKE THEN ELSE BETWEEN');
const BUILT_IN = words('ROWID _ROWID_ OID CTID XMIN XMAX TABLEOID UNBOUNDED CURRENT SYSDATE');
/** Some engines take these bare, as a function's argument. */
const ARGUMENT_WORDS = words(
  'YEAR QUARTER MONTH WEEK DAY HOUR MINUTE SECOND MICROSECOND DATE TIME DATETIME SIGNED JSON NAME',
);
const MAX_NESTING = 200;

/**
 * Follows only where a value or a table may stand, and so suits any dialect. Unlike `namesIn`, which must miss no name,
 * it must invent none. Takes tokens without comments, and finds nothing in a query past the nesting limit.
 */
export function usesIn(tokens: Token[]): SqlUses {
  return new UseReader(tokens).read();
}

class UseReader {
  private readonly tables: SqlUses['tables'] = [];
  private readonly uses: Use[] = [];
  private readonly expressions = new Set<string>();
  private readonly aliases = new Set<string>();
  private readonly outer: Frame[] = [];
  private frame: Frame = { scope: { items: [] }, isQuery: true };
  private expects: 'value' | 'table' | 'definition' | 'operator' = 'value';
  private defining?: string;
  private at = 0;

  constructor(private readonly tokens: Token[]) {}

  read(): SqlUses {
    for (; this.at < this.tokens.length; this.at++) {
      if (this.outer.length > MAX_NESTING) return { tables: [], columns: [] };
      const { kind } = this.tokens[this.at] ?? {};
      if (this.skipPlaceholder()) this.opaqueValue();
      else if (kind === 'sign') this.sign(this.key());
      else if (!this.isName(0)) this.opaqueValue();
      else if (!this.clause(this.key(1) === '.' ? '' : this.key())) this.name();
    }
    return { tables: this.tables, columns: this.uses.flatMap(columnOf) };
  }

  private key(ahead = 0): string {
    return keywordOf(this.tokens[this.at + ahead]);
  }

  private isName(ahead: number): boolean {
    const token = this.tokens[this.at + ahead];
    return token?.kind === 'quoted' || (token?.kind === 'word' && !/^\d/.test(token.text));
  }

  /** A cast, a parameter such as `@year`, or a hole such as `{{ year }}` or `<year>`. */
  private skipPlaceholder(): boolean {
    const ahead = this.tokens
      .slice(this.at, this.at + 5)
      .map((token) => (token.kind === 'sign' ? token.text : token.kind === 'word' ? 'w' : '_'))
      .join('');
    const pattern = this.expects === 'operator' ? /^::[w_]/ : /^(?:@@?w|:w|\?|<w>|%w|%\(w\)w|\$?\{w\}|\{\{w\}\})/;
    const length = pattern.exec(ahead)?.[0].length ?? 0;
    this.at += Math.max(0, length - 1);
    return length > 0;
  }

  private opaqueValue(): void {
    if (this.expects === 'table') this.frame.scope.items.push({});
    this.expects = 'operator';
  }

  private sign(sign: string): void {
    const { frame, expects } = this;
    if ('([{'.includes(sign)) this.open();
    else if (')]}'.includes(sign)) this.close();
    else if (sign === ',') this.expects = frame.inWith ? 'definition' : frame.inFrom ? 'table' : 'value';
    else if (sign === '.') this.expects = 'operator';
    else if (sign === '*' && expects === 'value') {
      if (frame.isQuery) this.use([ALL_COLUMNS], this.at, false);
      this.expects = 'operator';
    } else this.expects = 'value';
  }

  private open(): void {
    const { scope, inWith } = this.frame;
    const isQuery = OPENS_QUERY.has(this.key(1));
    const isJoin = this.expects === 'table' && !isQuery;
    if (this.expects === 'table' && isQuery) scope.items.push({});
    this.outer.push(this.frame);
    this.frame = {
      scope: isQuery ? { outer: inWith ? scope.outer : scope, items: [] } : scope,
      isQuery: isQuery || isJoin,
      inFrom: isJoin,
      opener: this.key(-1),
      defines: inWith && ['AS', 'MATERIALIZED'].includes(this.key(-1)) ? this.defining : undefined,
      // The names of a common table expression's columns.
      inWith: inWith && !isQuery && this.key(-1) !== 'AS',
    };
    this.expects = isJoin ? 'table' : this.frame.inWith ? 'definition' : 'value';
  }

  private close(): void {
    const { defines, opener } = this.frame;
    if (defines) this.expressions.add(defines);
    this.frame = this.outer.pop() ?? this.frame;
    // After `DISTINCT ON (…)`, the list of values starts.
    this.expects = opener === 'ON' && !this.frame.inFrom ? 'value' : 'operator';
  }

  /** Returns whether the word starts a clause. */
  private clause(word: string): boolean {
    const { frame } = this;
    if (word === 'WITH' && this.expects === 'value') {
      [frame.inWith, this.expects] = [true, 'definition'];
    } else if (word === 'SELECT') {
      if (frame.scope.hasSelect) frame.scope = { outer: frame.scope.outer, items: [] };
      Object.assign(frame, { isQuery: true, inFrom: false, inWith: false });
      [frame.scope.hasSelect, this.expects] = [true, 'value'];
    } else if (word === 'FROM') {
      const namesTables = frame.isQuery && !(this.key(-1) === 'DISTINCT' && ['IS', 'NOT'].includes(this.key(-2)));
      if (namesTables) Object.assign(frame, { inFrom: true, inWith: false });
      this.expects = namesTables ? 'table' : 'value';
    } else if (frame.inFrom && (word === 'JOIN' || (word === 'UNNEST' && this.key(1) !== '('))) {
      this.expects = 'table';
      if (word === 'UNNEST') this.opaqueValue();
    } else if (COMPOUNDS.has(word)) {
      // Only after its first part can an expression read itself.
      if (frame.defines) this.expressions.add(frame.defines);
      Object.assign(frame, { isCompound: true, inFrom: false });
      this.expects = 'value';
    } else if (CLAUSES.has(word) || this.key(1) === 'BY' || word === 'WINDOW') {
      if (this.key(1) === 'BY' && !['ORDER', 'GROUP', 'PARTITION'].includes(word)) return false;
      frame.inFrom = false;
      frame.sortsCompound = frame.isCompound && word === 'ORDER';
      this.expects = word === 'WINDOW' ? 'operator' : 'value';
    } else return false;
    return true;
  }

  private name(): void {
    const [first, word] = [this.at, this.key()];
    const parts = this.dottedName();
    const keyword = parts.length === 1 ? word : '';
    const name = parts.join('.').toLowerCase();
    if (this.expects === 'table') this.table(parts, first, keyword);
    else if (this.expects === 'value') this.value(parts, first, keyword);
    else if (this.expects === 'definition') {
      if (keyword === 'RECURSIVE') return;
      if (!this.outer.at(-1)?.inWith || this.frame.isQuery) this.defining = name;
      this.expects = 'operator';
    } else if (BEFORE_A_VALUE.has(keyword) && keywordOf(this.tokens[first - 1]) !== 'AS') this.expects = 'value';
    else if (!RESERVED_WORDS.has(keyword.toLowerCase()) || keywordOf(this.tokens[first - 1]) === 'AS') this.alias(name);
  }

  private dottedName(): string[] {
    const parts = [this.at];
    while (this.key(1) === '.' && (this.isName(2) || this.key(2) === '*')) {
      this.at += 2;
      parts.push(this.at);
    }
    return parts.map((at) => unquote(this.tokens[at] ?? { kind: 'word', text: '' }));
  }

  private alias(name: string): void {
    const item = this.frame.inFrom ? this.frame.scope.items.at(-1) : undefined;
    if (item && !item.hasAlias) Object.assign(item, { name, hasAlias: true });
    else this.aliases.add(name);
    // As in `orders AS o (a, b)`, which renames its columns.
    if (item && this.key(1) === '(') item.table = undefined;
  }

  private table(parts: string[], first: number, keyword: string): void {
    if (keyword === 'LATERAL' || keyword === 'ONLY') return;
    const name = parts.at(-1)?.toLowerCase() ?? '';
    const isTable = this.key(1) !== '(' && keyword !== 'DUAL' && !(parts.length === 1 && this.expressions.has(name));
    if (isTable) this.tables.push({ names: parts, offset: this.tokens[first]?.offset ?? 0 });
    this.frame.scope.items.push({ name, table: isTable ? this.tables.length - 1 : undefined });
    this.expects = 'operator';
  }

  private value(parts: string[], first: number, keyword: string): void {
    if (PREFIXES.has(keyword)) return;
    this.expects = 'operator';
    const { opener, isQuery, sortsCompound, scope } = this.frame;
    const name = parts.join('.').toLowerCase();
    const isCallOrLiteral = this.key(1) === '(' || (keyword !== '' && this.tokens[this.at + 1]?.kind === 'string');
    if (isCallOrLiteral || (opener === 'EXTRACT' && this.key(1) === 'FROM')) return;
    const next = this.key(1) + this.key(2);
    const isLabel = next === '=>' || (this.key(1) === ':' && next !== '::') || (next === '->' && this.isName(3));
    if (isLabel) this.aliases.add(name);

    const before = keywordOf(this.tokens[first - 1]);
    // Two engines take "France" for a string where they find no such column.
    const mayBeText = this.tokens[first]?.text.startsWith('"') && (COMPARISONS.has(before) || opener === 'IN');
    const isDoubtful =
      parts.length === 1 &&
      (this.aliases.has(name) ||
        RESERVED_WORDS.has(keyword.toLowerCase()) ||
        BUILT_IN.has(keyword) ||
        (!isQuery && ARGUMENT_WORDS.has(keyword) && [this.key(1), before].includes(',')) ||
        (opener === 'OVER' && before === '(') ||
        Boolean(mayBeText || sortsCompound));
    if (opener !== 'USING') this.use(parts, first, isDoubtful);
    else for (const among of [scope.items.slice(0, -1), scope.items.slice(-1)]) this.use(parts, first, false, among);
  }

  private use(parts: string[], first: number, isDoubtful: boolean, among?: Scope['items']): void {
    this.uses.push({ parts, offset: this.tokens[first]?.offset ?? 0, scope: this.frame.scope, isDoubtful, among });
  }
}

/** Tables are named after the values that come from them, so this waits for the end of the query. */
function columnOf({ parts, offset, scope, isDoubtful, among }: Use): SqlUses['columns'] {
  const levels = [among ?? scope.items];
  for (let { outer } = scope; outer && !among; outer = outer.outer) levels.push(outer.items);
  const [first = ''] = parts;

  for (const [at, part] of parts.slice(0, Math.max(1, parts.length - 1)).entries()) {
    const item = levels.flat().find(({ name }) => name === part.toLowerCase());
    if (!item) continue;
    // A table's name alone is a column of that name, or else its whole row.
    if (parts.length === 1) return [{ name: first, offset, holders: levels.map(tablesOf), isDoubtful: true }];
    const name = parts[at + 1] ?? '';
    const isBuiltIn = BUILT_IN.has(name.toUpperCase());
    return item.table === undefined ? [] : [{ name, offset, holders: [[item.table]], isDoubtful: isBuiltIn }];
  }
  const open = levels.findIndex((items) => items.some(({ table }) => table === undefined));
  const holders = levels.slice(0, first === ALL_COLUMNS ? 1 : open < 0 ? undefined : open + 1).map(tablesOf);
  if (holders.flat().length === 0) return [];
  return [{ name: first, offset, holders, isDoubtful: isDoubtful || open >= 0 || parts.length > 1 }];
}

function tablesOf(items: Scope['items']): number[] {
  return items.flatMap(({ table }) => table ?? []);
}
