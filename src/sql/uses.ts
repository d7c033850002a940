import { ALL_COLUMNS } from '../model/mentions.js';
import { RESERVED_WORDS } from './reserved.js';
import {
  columnOf,
  type Item,
  type Output,
  outputOf,
  outward,
  type Scope,
  scopeIn,
  type Use,
  type UsedColumn,
} from './scopes.js';
import { keywordOf, type Token, unquote } from './tokens.js';
import {
  ARGUMENT_WORDS,
  BEFORE_A_VALUE,
  BEFORE_OTHER_NAMES,
  BUILT_IN,
  CLAUSES,
  COMPARISONS,
  COMPOUNDS,
  OPENS_QUERY,
  PHRASES_BEFORE_A_VALUE,
  PREFIXES,
} from './words.js';

/** The tables and columns that one query reads, with their offsets. See `QueryColumn`. */
export interface SqlUses {
  tables: { names: string[]; offset: number }[];
  columns: UsedColumn[];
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
  /** What it is to the query around it. */
  item?: Item;
  inWith?: boolean;
  inWindows?: boolean;
  isCompound?: boolean;
  /** A compound query sorts by the names of its first part. */
  sortsCompound?: boolean;
}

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
  private readonly uses: (Use & { isQuoted?: boolean })[] = [];
  private readonly expressions = new Map<string, Output | undefined>();
  private readonly defined: Set<string>;
  private readonly calls = new Set<string>();
  private readonly outer: Frame[] = [];
  private frame: Frame = { scope: scopeIn(), isQuery: true };
  private expects: 'value' | 'table' | 'definition' | 'operator' = 'value';
  private defining?: string;
  private quotesNames = false;
  private at = 0;

  constructor(private readonly tokens: Token[]) {
    this.defined = definedIn(tokens);
  }

  read(): SqlUses {
    for (; this.at < this.tokens.length; this.at++) {
      if (this.outer.length > MAX_NESTING) return { tables: [], columns: [] };
      const { kind } = this.tokens[this.at] ?? {};
      if (this.skipPlaceholder()) this.opaqueValue();
      else if (kind === 'sign') this.sign(this.key());
      else if (!this.isName(0)) this.opaqueValue();
      else if (!this.clause(this.key(1) === '.' ? '' : this.key())) this.name();
    }
    const columns = this.uses.flatMap(({ isQuoted, ...use }) => {
      // Two engines take "France" for a string, so double quotes prove nothing unless a table has them too.
      const isDoubtful = use.isDoubtful || (isQuoted && !this.quotesNames);
      return columnOf({ ...use, isDoubtful }) ?? [];
    });
    return { tables: this.tables, columns };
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
    const token = this.tokens[this.at];
    if (this.expects === 'table') this.frame.scope.items.push({});
    // As in `count(*) AS 'Orders'`.
    const isAlias = this.expects === 'operator' && token?.kind === 'string';
    if (isAlias) this.label(unquote(token).toLowerCase());
    this.expects = 'operator';
  }

  private sign(sign: string): void {
    const { frame, expects } = this;
    if ('([{'.includes(sign)) this.open();
    else if (')]}'.includes(sign)) this.close();
    else if (sign === ',' && frame.inWindows) this.expects = 'operator';
    else if (sign === ',') this.expects = frame.inWith ? 'definition' : frame.inFrom ? 'table' : 'value';
    else if (sign === '.') this.expects = 'operator';
    else if (sign === '*' && expects === 'value') {
      if (frame.isQuery) {
        frame.scope.stars.push(undefined);
        this.uses.push({ parts: [ALL_COLUMNS], offset: this.tokens[this.at]?.offset ?? 0, scope: frame.scope });
      }
      this.expects = 'operator';
    } else this.expects = 'value';
  }

  private open(): void {
    const { scope, inWith } = this.frame;
    const isQuery = OPENS_QUERY.has(this.key(1));
    const isJoin = this.expects === 'table' && !isQuery;
    const isBody = inWith && ['AS', 'MATERIALIZED'].includes(this.key(-1));
    const item: Item | undefined = this.expects === 'table' && isQuery ? {} : undefined;
    if (item) scope.items.push(item);
    this.outer.push(this.frame);
    this.frame = {
      scope: isQuery ? scopeIn(inWith ? scope.outer : scope) : scope,
      isQuery: isQuery || isJoin,
      inFrom: isJoin,
      opener: this.key(-1),
      defines: isBody ? this.defining : undefined,
      // With a list of names, it renames what it hands on.
      item: isBody && this.key(-2) !== ')' ? {} : item,
      // The names of a common table expression's columns.
      inWith: inWith && !isQuery && this.key(-1) !== 'AS',
    };
    this.expects = isJoin ? 'table' : this.frame.inWith ? 'definition' : 'value';
  }

  private close(): void {
    const { defines, opener, item, scope } = this.frame;
    if (item) item.output ??= outputOf(scope);
    if (defines) this.expressions.set(defines, item?.output);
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
      if (frame.scope.hasSelect) frame.scope = scopeIn(frame.scope.outer);
      Object.assign(frame, { isQuery: true, inFrom: false, inWith: false, inWindows: false });
      [frame.scope.hasSelect, this.expects] = [true, 'value'];
    } else if (word === 'FROM') {
      const namesTables = frame.isQuery && !(this.key(-1) === 'DISTINCT' && ['IS', 'NOT'].includes(this.key(-2)));
      if (namesTables) Object.assign(frame, { inFrom: true, inWith: false });
      this.expects = namesTables ? 'table' : 'value';
    } else if (
      frame.inFrom &&
      (['JOIN', 'STRAIGHT_JOIN'].includes(word) || (word === 'UNNEST' && this.key(1) !== '('))
    ) {
      this.expects = 'table';
      if (word === 'UNNEST') this.opaqueValue();
    } else if ((word === 'PIVOT' || word === 'UNPIVOT') && (frame.inFrom || this.key(-1) === '(')) {
      // It makes columns out of values.
      frame.scope.items.push({});
      this.expects = 'operator';
    } else if (COMPOUNDS.has(word)) {
      // Only after its first part can an expression read itself.
      if (frame.defines) this.expressions.set(frame.defines, undefined);
      // Its first part names its columns.
      if (frame.item) frame.item.output ??= outputOf(frame.scope);
      Object.assign(frame, { isCompound: true, inFrom: false });
      this.expects = 'value';
    } else if (CLAUSES.has(word) || this.key(1) === 'BY' || word === 'WINDOW') {
      if (this.key(1) === 'BY' && !['ORDER', 'GROUP', 'PARTITION'].includes(word)) return false;
      frame.inFrom = false;
      frame.sortsCompound = frame.isCompound && word === 'ORDER';
      frame.inWindows = word === 'WINDOW';
      this.expects = frame.inWindows ? 'operator' : 'value';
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
    } else if (this.key(-1) === 'AS') this.alias(name);
    else if (this.leadsToValue(keyword)) this.expects = 'value';
    else if (!RESERVED_WORDS.has(keyword.toLowerCase())) this.alias(name);
  }

  private leadsToValue(keyword: string): boolean {
    const endsHere = (phrase: string[]): boolean =>
      phrase.every((word, at) => this.key(at + 1 - phrase.length) === word);
    return BEFORE_A_VALUE.has(keyword) || PHRASES_BEFORE_A_VALUE.some(endsHere);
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
    else this.label(name);
    // As in `orders AS o (a, b)`, which renames its columns.
    if (item && this.key(1) === '(') Object.assign(item, { table: undefined, output: undefined });
  }

  private label(name: string): void {
    this.frame.scope.aliases.add(name);
  }

  private table(parts: string[], first: number, keyword: string): void {
    if (keyword === 'LATERAL' || keyword === 'ONLY') return;
    const name = parts.at(-1)?.toLowerCase() ?? '';
    // An expression may read a later one, and is often named after the table that it reads.
    const isOwn = [...this.outer, this.frame].some(({ defines }) => defines === name);
    const isExpression = parts.length === 1 && (this.expressions.has(name) || (this.defined.has(name) && !isOwn));
    const isTable = !isExpression && !['(', ':'].includes(this.key(1)) && keyword !== 'DUAL';
    if (isTable) this.tables.push({ names: parts, offset: this.tokens[first]?.offset ?? 0 });
    if (isTable && this.tokens[this.at]?.text.startsWith('"')) this.quotesNames = true;
    this.frame.scope.items.push({
      name,
      table: isTable ? this.tables.length - 1 : undefined,
      output: isExpression ? this.expressions.get(name) : undefined,
    });
    this.expects = 'operator';
  }

  private value(parts: string[], first: number, keyword: string): void {
    if (PREFIXES.has(keyword)) return;
    this.expects = 'operator';
    const { opener, scope } = this.frame;
    const name = parts.join('.').toLowerCase();
    if (this.key(1) === '(') this.calls.add(name);
    const isCallOrLiteral = this.key(1) === '(' || (keyword !== '' && this.tokens[this.at + 1]?.kind === 'string');
    if (isCallOrLiteral || (opener === 'EXTRACT' && this.key(1) === 'FROM')) return;
    const next = this.key(1) + this.key(2);
    const isLabel = next === '=>' || (this.key(1) === ':' && next !== '::') || (next === '->' && this.isName(3));
    if (isLabel) this.label(name);
    if (parts.at(-1) === ALL_COLUMNS) scope.stars.push(parts.at(-2)?.toLowerCase());
    const standsAlone =
      ['SELECT', 'DISTINCT', ','].includes(keywordOf(this.tokens[first - 1])) && [',', 'FROM'].includes(this.key(1));
    if (standsAlone && this.frame.isQuery && scope.items.length === 0)
      scope.listed.push(parts.at(-1)?.toLowerCase() ?? '');

    const use = { parts, offset: this.tokens[first]?.offset ?? 0, scope };
    if (opener === 'USING')
      for (const among of [scope.items.slice(0, -1), scope.items.slice(-1)]) this.uses.push({ ...use, among });
    else if (parts.length > 1) this.uses.push(use);
    else {
      const mayBeAlias = this.frame.sortsCompound || outward(scope).some(({ aliases }) => aliases.has(name));
      const isQuoted = this.tokens[first]?.text.startsWith('"');
      this.uses.push({ ...use, mayBeAlias, isQuoted, isDoubtful: this.mayBeNoColumn(name, keyword) });
    }
  }

  private mayBeNoColumn(name: string, keyword: string): boolean {
    const { opener = '', isQuery } = this.frame;
    const [before, after, quote] = [this.key(-1), this.key(1), this.tokens[this.at]?.text[0]];
    return (
      RESERVED_WORDS.has(keyword.toLowerCase()) ||
      BUILT_IN.has(keyword) ||
      BEFORE_OTHER_NAMES.has(opener) ||
      // As in `count(*) … ORDER BY count`.
      this.calls.has(name) ||
      (!isQuery && ARGUMENT_WORDS.test(keyword) && [after, before].includes(',')) ||
      (opener === 'OVER' && before === '(') ||
      // As in `UNION BY NAME`, `timestamp with time zone '…'` and `[x FOR x IN …]`.
      (keyword === 'NAME' && OPENS_QUERY.has(after)) ||
      (['WITH', 'WITHOUT'].includes(after) && this.key(2) === 'TIME') ||
      quote === '[' ||
      (quote === '"' && (COMPARISONS.has(before) || opener === 'IN'))
    );
  }
}

/** The names before `AS (`. */
function definedIn(tokens: Token[]): Set<string> {
  const opensBody = (at: number): boolean =>
    keywordOf(tokens[at]) === 'AS' && ['(', 'MATERIALIZED'].includes(keywordOf(tokens[at + 1]));
  return new Set(tokens.flatMap((token, at) => (opensBody(at + 1) ? unquote(token).toLowerCase() : [])));
}
