// What a source says about its columns, so that they behave in a query across sources as they do in their own engine.
import type { Cell, Cursor, ResultColumn, ValueKind } from './cells.js';
import { compareText } from './paths.js';
import type { ValueShape } from './value-shape.js';

/** The rows of a statement, on their way into a query across sources. */
export type Extract = Cursor<ExtractedColumn>;

export interface ExtractedColumn extends ResultColumn {
  /** Asks the engine how it compares the values, or the items of an array. No result means byte by byte. */
  collation?(): Promise<Collation | undefined>;
  /** For instants: the zone in which the engine reads a time that has none. UTC if absent. */
  timeZone?: string;
  /** The DuckDB type that the column's text is cast to, where `kind` is not precise enough. */
  duckdbType?: string;
  /** Whether the engine may compare the values differently from their DuckDB type. `collation` then says how. */
  isTypeApproximate?: boolean;
  /** For an array: the kind of its items, and how to read them from its text. Inner lists are further dimensions. */
  array?: { itemKind: ValueKind; parse(text: string): Items | undefined };
  /** For a nested object or list in a document: the types inside it. */
  shape?: ValueShape;
}

export type Items = (Cell | Items)[];

/** An engine's rules for which values are equal, and which comes first. */
export interface Collation {
  /** How messages name the collation. */
  name: string;
  /** Whether values are equal only if they are identical. */
  isDeterministic: boolean;
  /** The DuckDB collations that are closest, best first. One is used only if it agrees with `rank` on the data. */
  approximations: string[];
  /** Returns each value's rank in the engine's order. Equal values get the same rank. */
  rank(values: string[]): Promise<number[]>;
  /** Set if the collation ends where a value passes a function, or with `choice` also CASE or COALESCE. `next` applies instead. */
  endsAt?: { steps: ('function' | 'choice')[]; next?: Collation };
  /** Like `rank`, where ORDER BY uses another order than comparisons do. Returns nothing if that order is unknown. */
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
