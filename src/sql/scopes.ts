import { ALL_COLUMNS, type QueryColumn } from '../model/mentions.js';
import { BUILT_IN } from './words.js';

/** One SELECT. */
export interface Scope {
  outer?: Scope;
  items: Item[];
  hasSelect?: boolean;
  aliases: Set<string>;
  /** The columns that stand alone in its list. */
  listed: string[];
  /** What stands before each `*` in its list, or nothing for a bare one. */
  stars: (string | undefined)[];
}

/** One thing in a FROM list. Without `table`, it is a subquery or a function, and may have any column. */
export interface Item {
  name?: string;
  table?: number;
  hasAlias?: boolean;
  output?: Output;
}

/** The columns of a subquery: those that it names, and those of the tables that it hands on with `*`. */
export interface Output {
  names: ReadonlySet<string>;
  tables: number[];
}

/** A name where a value may stand. */
export interface Use {
  parts: string[];
  offset: number;
  scope: Scope;
  isDoubtful?: boolean;
  mayBeAlias?: boolean;
  among?: Item[];
}

export type UsedColumn = Omit<QueryColumn, 'line'> & { offset: number };

export function scopeIn(outer?: Scope): Scope {
  return { outer, items: [], aliases: new Set(), listed: [], stars: [] };
}

export function outward(scope: Scope): Scope[] {
  return scope.outer ? [scope, ...outward(scope.outer)] : [scope];
}

export function outputOf({ items, stars, aliases, listed }: Scope): Output {
  const whole = items.filter(({ name }) => stars.includes(undefined) || stars.includes(name));
  const handedOn = [...new Set(whole.map(({ output }) => output))].flatMap((output) => [...(output?.names ?? [])]);
  return { names: new Set([...aliases, ...listed, ...handedOn]), tables: tablesOf(whole) };
}

/** Tables are named after the values that come from them, so this waits for the end of the query. */
export function columnOf(use: Use): UsedColumn | undefined {
  const { parts, offset, scope, among } = use;
  const levels = among ? [among] : outward(scope).map(({ items }) => items);
  const column = (name: string, reach: Item[][], doubts: Pick<Use, 'isDoubtful' | 'mayBeAlias'>) => {
    const holders = reach.map(tablesOf);
    const isOpen = reach.flat().some(({ table }) => table === undefined);
    const mayBeAlias = doubts.mayBeAlias || reach.flat().some(({ output }) => output?.names.has(name.toLowerCase()));
    if (holders.flat().length === 0) return undefined;
    return { name, offset, holders, isDoubtful: doubts.isDoubtful || mayBeAlias || isOpen, mayBeAlias };
  };
  const [first = ''] = parts;

  for (const [at, part] of parts.slice(0, Math.max(1, parts.length - 1)).entries()) {
    const item = levels.flat().find(({ name }) => name === part.toLowerCase());
    if (!item) continue;
    // A table's name alone is a column of that name, or else its whole row.
    if (parts.length === 1) return column(first, levels, { ...use, isDoubtful: true });
    const name = parts[at + 1] ?? '';
    return column(name, [[item]], { isDoubtful: BUILT_IN.has(name.toUpperCase()) });
  }
  const open = levels.findIndex((items) => items.some(({ table }) => table === undefined));
  const reach = levels.slice(0, first === ALL_COLUMNS ? 1 : open < 0 ? undefined : open + 1);
  return column(first, reach, { ...use, isDoubtful: use.isDoubtful || parts.length > 1 });
}

function tablesOf(items: Item[]): number[] {
  return [...new Set(items.flatMap(({ table, output }) => table ?? output?.tables ?? []))];
}
