// What a source tells of its columns, so that they mean the same in a query across sources as in their own engine.
import type { Cell, Cursor, ResultColumn, ValueKind } from './cells.js';
import { compareText } from './paths.js';
import type { ValueShape } from './value-shape.js';

/** The rows of a statement, on their way into a query across sources. */
export type Extract = Cursor<ExtractedColumn>;

export interface ExtractedColumn extends ResultColumn {
  /** Asks the engine how it compares the values, or the items of an array. Nothing means byte by byte. */
  collation?(): Promise<Collation | undefined>;
  /** For instants: the zone in which the engine reads a time that has none. UTC if absent. */
  timeZone?: string;
  /** The DuckDB type that its text is cast to, where the kind says too little. */
  duckdbType?: string;
  /** The engine may compare the values otherwise than their DuckDB type does, which `collation` shows. */
  isTypeApproximate?: boolean;
  /** For an array: the kind of its items, and how to read them from its text. Inner lists are further dimensions. */
  array?: { itemKind: ValueKind; parse(text: string): Items | undefined };
  /** For a document or a list in one: the types inside it. */
  shape?: ValueShape;
}

export type Items = (Cell | Items)[];

/** An engine's rules for which values are equal, and which comes first. */
export interface Collation {
  /** For messages. */
  name: string;
  /** Whether values are equal only if they are identical. */
  isDeterministic: boolean;
  /** The DuckDB collations that come near, best first. Each is used only where it agrees with `rank`. */
  approximations: string[];
  /** A number for each value, in the order of the values. Equal values get the same. */
  rank(values: string[]): Promise<number[]>;
  /** The same for ORDER BY, where it has an order of its own. Nothing, if that order is unknown. */
  sortRank?(values: string[]): Promise<number[] | undefined>;
}

/** DuckDB's name for comparing byte by byte. */
export const BINARY = 'binary';

/** Ranks the values by their sort keys. */
export function ranksOf(keys: string[], compare: (a: string, b: string) => number = compareText): number[] {
  const ranks = new Map<string, number>();
  let previous: string | undefined;
  let rank = 0;
  for (const key of [...new Set(keys)].sort(compare)) {
    if (previous !== undefined && compare(previous, key) !== 0) rank++;
    ranks.set(key, rank);
    previous = key;
  }
  return keys.map((key) => ranks.get(key) ?? 0);
}

/** Completes the columns of a cursor once all its rows have been read. */
export function describedAfterwards(cursor: Cursor, describe: (column: ExtractedColumn, at: number) => void): Extract {
  async function* rows(): Cursor['rows'] {
    yield* cursor.rows;
    cursor.columns.forEach(describe);
  }
  return { ...cursor, rows: rows() };
}
