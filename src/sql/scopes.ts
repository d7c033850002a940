// Resolves a name in a query to the columns of tables that it stands for.
import { ALL_COLUMNS } from '../model/mentions.js';
import type { ColumnRef, Output } from './analysis.js';

/** One item of a FROM list. A table has the one output `*`, since its columns are not known here. */
export interface Relation {
  /** Its alias or its name, in lower case. */
  name?: string;
  outputs: Output[];
}

/** The names that one SELECT can use. */
export interface Scope {
  outer?: Scope;
  relations: Relation[];
  /** The outputs of the common table expressions, by their names in lower case. */
  ctes: ReadonlyMap<string, Output[]>;
  /** The items of its SELECT list so far. Some engines let later clauses use their names. */
  selected: Output[];
}

export interface Resolved {
  /** Set if a table may have a column of this name. */
  column?: ColumnRef;
  /** The columns behind it, if a subquery or a function makes it. */
  traced: ColumnRef[];
  isDirect: boolean;
}

export function tableOutputs(table: number): Output[] {
  return [{ name: ALL_COLUMNS, origins: [{ name: ALL_COLUMNS, holders: [[table]] }], isDirect: true }];
}

/** For a function's result, which may have any column. */
export function unknownOutputs(origins: ColumnRef[]): Output[] {
  return [{ name: ALL_COLUMNS, origins, isDirect: false }];
}

export function isStar({ name }: Pick<Output, 'name'>): boolean {
  return name === ALL_COLUMNS;
}

export function isNamed(output: Output, name: string): boolean {
  return output.name?.toLowerCase() === name.toLowerCase();
}

export function originsOf(outputs: Output[]): ColumnRef[] {
  return [...new Set(outputs.flatMap(({ origins }) => origins))];
}

/** The tables all of whose columns these outputs pass on. */
export function tablesBehind(outputs: Output[]): number[] {
  const wholeTables = originsOf(outputs.filter(isStar)).filter(isStar);
  return [...new Set(wholeTables.flatMap(({ holders }) => holders.flat()))];
}

export function scopesOutward(scope: Scope): Scope[] {
  return scope.outer ? [scope, ...scopesOutward(scope.outer)] : [scope];
}

export function findRelation(scope: Scope, name: string): Relation | undefined {
  return scopesOutward(scope)
    .flatMap(({ relations }) => relations)
    .find((relation) => relation.name === name.toLowerCase());
}

/** Looks for a column in each list of relations in turn, as an engine looks from a subquery outward. */
export function resolveColumn(name: string, levels: Relation[][]): Resolved {
  const holders: number[][] = [];
  const column = (doubts?: Partial<ColumnRef>): ColumnRef | undefined =>
    holders.flat().length > 0 ? { name, holders, ...doubts } : undefined;

  for (const relations of levels) {
    const outputs = relations.flatMap((relation) => relation.outputs);
    const named = outputs.filter((output) => isNamed(output, name));
    if (named.length > 0) {
      // A table of a nearer SELECT would come first, if it had such a column.
      const nearer = column({ isDoubtful: true, mayBeAlias: true });
      return { column: nearer, traced: originsOf(named), isDirect: named.every(({ isDirect }) => isDirect) };
    }
    holders.push(tablesBehind(outputs));
    const unknown = outputs.filter((output) => isStar(output) && !output.isDirect);
    if (unknown.length > 0) {
      const traced = originsOf(unknown).filter((origin) => !isStar(origin));
      return { column: column({ isDoubtful: true }), traced, isDirect: false };
    }
  }
  return { column: column(), traced: [], isDirect: true };
}

/** Applies a list of names, as in `AS t (a, b)`. */
export function renameOutputs(outputs: Output[], names: string[]): Output[] {
  if (names.length === 0) return outputs;
  if (!outputs.some(isStar)) return outputs.map((output, at) => ({ ...output, name: names[at] ?? output.name }));
  // Nothing tells how many columns a `*` stands for.
  const origins = originsOf(outputs);
  return [...names.map((name) => ({ name, origins, isDirect: false })), ...unknownOutputs(origins)];
}

/** The outputs of a UNION, INTERSECT or EXCEPT, which take their names from its left side. */
export function combineOutputs(left: Output[], right: Output[], isByName: boolean): Output[] {
  const merge = (output: Output, others: Output[], isAligned: boolean): Output => ({
    name: output.name,
    origins: originsOf([output, ...others]),
    isDirect: isAligned && [output, ...others].every(({ isDirect }) => isDirect),
  });
  if (isByName) return [...left, ...right];
  const isAligned =
    left.length === right.length && left.every((output, at) => isStar(output) === isStar(right[at] ?? {}));
  return left.map((output, at) => merge(output, isAligned ? right.slice(at, at + 1) : right, isAligned));
}
