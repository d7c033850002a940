import type { Cell, Cursor, ResultColumn } from './cells.js';
import { PinaxError } from './errors.js';
import type { Extract } from './extract.js';
import type { Reads } from './reads.js';
import type { Warning } from './warnings.js';

export type { Cursor };

export interface SqlStatement {
  sql: string;
  params?: Cell[];
}

export interface PipelineStatement {
  /** Its path after the source, or an ending of that. */
  collection: string[];
  pipeline: Record<string, unknown>[];
}

export type Statement = SqlStatement | PipelineStatement;

export interface RunLimits {
  /** Stops the statement on the server. */
  signal: AbortSignal;
  /** For the server to enforce, in case this process dies first. */
  timeoutMs: number;
  /** How many rows the caller may take, so that no more are fetched. */
  maxRows: number;
}

/** A table, view or routine as the database has it now. The catalog may be behind, or may leave it out. */
export interface LiveObject {
  /** Its path after the source. */
  names: string[];
  /** Absent where documents have no fixed fields. */
  columns?: string[];
  /** The expression of each generated column. */
  expressions?: Record<string, string>;
  /** What a view reads. */
  reads?: Reads;
  /** Other names for the same rows, as of a partition and its parent. */
  sharesRowsWith?: string[][];
  /** Those of them that it is a part of. */
  parents?: string[][];
  /** Its name alone does not lead to it, since its schema is not searched or comes after another. */
  needsSchema?: boolean;
  /** It belongs to the engine's own catalog. */
  isSystem?: boolean;
  /** It belongs to a store of Pinax, which holds what all its sources have shown. */
  isPinaxStore?: boolean;
  /** Names that look like its columns, but call a function on the whole row. */
  rowFunctions?: string[];
  /** Nobody can tell what it reads. */
  isOpaque?: boolean;
  isRoutine?: boolean;
}

/** Runs statements from users and models. Only `query/` may call it. */
export interface Database<Language extends Statement = Statement> {
  /** The first layer: refuses whatever is not plainly one read. */
  check(statement: Language, signal: AbortSignal): Promise<Reads>;
  /** The second layer: runs a checked statement in the engine's read-only mode. */
  run(statement: Language, limits: RunLimits): Cursor;
  /** The same for a query across sources, with what it needs to know of the columns. */
  extract(statement: Language, limits: RunLimits): Extract;
  /** Whether Pinax keeps a catalog in this database too. */
  holdsPinaxStore?(signal: AbortSignal): Promise<boolean>;
  /** Everything that these names could stand for. */
  lookUp(reads: Reads, signal: AbortSignal): Promise<LiveObject[]>;
  /** A statement for all rows of a table. Without `columns`, it has all of those too. */
  selectAll(table: string[], columns?: string[]): Language;
  close(): Promise<void>;
}

export function cursorOf<Column extends ResultColumn = ResultColumn>(
  produce: (columns: Column[], warnings: Warning[]) => Cursor['rows'],
): Cursor<Column> {
  const columns: Column[] = [];
  const warnings: Warning[] = [];
  return { columns, warnings, rows: produce(columns, warnings) };
}

export async function allRows({ rows }: Cursor): Promise<Cell[][]> {
  const all: Cell[][] = [];
  for await (const row of rows) all.push(row);
  return all;
}

export function notReadOnly(construct: string, hint = 'Send one statement that only reads.'): PinaxError {
  return new PinaxError('not_read_only', `Refused: ${construct}.`, hint);
}

export function queryFailed(enginesMessage: string, hint?: string): PinaxError {
  return new PinaxError('query_failed', enginesMessage, hint);
}

/** Past this, Node could not make a string of it. */
export const MAX_FETCH_BYTES = 256 * 2 ** 20;

export function rowsTooLarge(): PinaxError {
  return new PinaxError(
    'too_large',
    'A few rows alone take over 256 MiB.',
    'Select only the start of the large column.',
  );
}
