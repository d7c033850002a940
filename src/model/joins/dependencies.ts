// A table finds the tables that it may join only by looking names up. So when one changes, only those that sought one of its
// names need their joins inferred again.
import { memoize } from '../../support/records.js';

/** The indexes that the rules look names up in. */
export type IndexName = 'key' | 'table' | 'composite' | 'shared' | 'prefixed' | 'path';

/** What these hold of a table depends on its own joins, and so on the names that it has sought in turn. */
const INDIRECT: IndexName[] = ['composite', 'shared'];

/** Notes that the table at `path` has looked a name up. */
export type OnLookup = (path: string, index: IndexName, name: string) => void;

/**
 * A hash of 30 bits, since a table seeks hundreds of names. Two names with the same hash only cause needless work.
 * It is odd for a name in an indirect index, so that the store can tell those apart.
 */
export function nameHash(index: IndexName, name: string): number {
  let hash = index.charCodeAt(0) + index.length;
  for (let at = 0; at < name.length; at++) hash = Math.imul(hash ^ (hash >>> 15) ^ name.charCodeAt(at), 0x9e3779b1);
  return 2 * (hash >>> 3) + Number(INDIRECT.includes(index));
}

function isIndirect(hash: number): boolean {
  return hash % 2 === 1;
}

export class Lookups {
  /** The names that the table at this path has looked up. */
  readonly of = memoize((_path: string) => new Set<number>());

  readonly note: OnLookup = (path, index, name) => {
    this.of(path).add(nameHash(index, name));
  };

  /** All names on which the joins of these tables depend. `owners` are the paths that offer each name. */
  neededBy(paths: Iterable<string>, owners: ReadonlyMap<number, string[]>): Set<number> {
    const names = new Set<number>();
    const addLookupsOf = (tables: Iterable<string>): void => {
      for (const path of tables) for (const name of this.of(path)) names.add(name);
    };
    addLookupsOf(paths);
    addLookupsOf(new Set([...names].filter(isIndirect).flatMap((name) => owners.get(name) ?? [])));
    return names;
  }
}
