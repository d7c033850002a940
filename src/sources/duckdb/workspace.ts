import type { DuckDBAppender, DuckDBConnection } from '@duckdb/node-api';
import type { Cell, ResultColumn, ValueKind } from '../../core/cells.js';
import {
  type Cursor,
  cursorOf,
  queryFailed,
  quoteNames,
  type RunLimits,
  type SqlStatement,
  type Workspace,
} from '../../core/database.js';
import type { Reads } from '../../core/reads.js';
import { type Opened, openLocked } from './connection.js';
import { checkOn } from './database.js';
import { interruptOnAbort, rowsOf } from './rows.js';

const STAGE = 'temp.main.stage';
const DAY = '\\d{4}-\\d\\d-\\d\\d';
const CLOCK = '\\d\\d:\\d\\d(:\\d\\d(\\.\\d{1,6})?)?';

/** The types that a column may get, each with the form that all its values must have. If none fits, it stays text. */
const CANDIDATES: Partial<Record<ValueKind, [type: string, form: string][]>> = {
  exact: [
    ['BIGINT', '-?\\d+'],
    ['HUGEINT', '-?\\d+'],
    ['DECIMAL', '-?\\d+(\\.\\d+)?'],
    ['DOUBLE', '-?\\d{1,15}(\\.\\d{1,20})?([eE].*)?'],
  ],
  float: [['DOUBLE', '-?(\\d{1,15}(\\.\\d+)?([eE].*)?|Infinity|NaN)']],
  boolean: [['BOOLEAN', '.*']],
  date: [
    ['DATE', DAY],
    ['TIMESTAMP', `${DAY}([ T]${CLOCK})?`],
  ],
  time: [['TIME', CLOCK]],
  timestamp: [['TIMESTAMP', `${DAY}([ T]${CLOCK})?`]],
  interval: [['INTERVAL', '.*']],
  instant: [['TIMESTAMPTZ', '.*']],
  json: [['JSON', '(?s).*']],
};

export async function openWorkspace(): Promise<Workspace> {
  return new DuckdbWorkspace(await openLocked());
}

class DuckdbWorkspace implements Workspace {
  constructor(private readonly opened: Opened) {}

  check({ sql }: SqlStatement): Promise<Reads> {
    return checkOn(this.opened.connection, sql);
  }

  /** Rows arrive as text, because only all of a column's values tell which type holds them unaltered. */
  async load([schema, name]: [string, string], cursor: Cursor, signal: AbortSignal): Promise<string[]> {
    const { connection } = this.opened;
    await stage(connection, cursor);
    const stopListening = interruptOnAbort(connection, signal);
    try {
      const selected: string[] = [];
      const untyped: string[] = [];
      for (const [at, column] of cursor.columns.entries()) {
        const expression = await typed(connection, `c${at}`, column);
        if (expression === undefined) untyped.push(column.name);
        selected.push(`${expression ?? `c${at}`} AS ${quoteNames([column.name || '_'], '"')}`);
      }
      await connection.run(`CREATE SCHEMA IF NOT EXISTS ${quoteNames([schema], '"')};
        CREATE TABLE ${quoteNames(['memory', schema, name], '"')} AS SELECT ${selected.join() || 'NULL AS _'} FROM ${STAGE}; DROP TABLE ${STAGE}`);
      return untyped;
    } catch (error) {
      throw queryFailed(`${name} could not be loaded: ${error}`);
    } finally {
      stopListening();
    }
  }

  run(statement: SqlStatement, { signal }: RunLimits): Cursor {
    const { connection } = this.opened;
    return cursorOf(async function* (columns) {
      await connection.run('BEGIN TRANSACTION READ ONLY');
      yield* rowsOf(connection, statement, signal, columns);
    });
  }

  async close(): Promise<void> {
    this.opened.close();
  }
}

async function stage(connection: DuckDBConnection, { columns, rows }: Cursor): Promise<void> {
  let appender: DuckDBAppender | undefined;
  let width = 1;
  const widen = async (): Promise<DuckDBAppender> => {
    appender?.closeSync();
    for (; width < columns.length; width++) await connection.run(`ALTER TABLE ${STAGE} ADD c${width} VARCHAR`);
    return connection.createAppender('stage', 'main', 'temp');
  };
  await connection.run('CREATE TEMP TABLE stage (c0 VARCHAR)');
  try {
    for await (const row of rows) {
      if (!appender || row.length > width) appender = await widen();
      for (let at = 0; at < width; at++) {
        const cell = row[at] ?? null;
        if (cell === null) appender.appendNull();
        else appender.appendVarchar(textOf(cell));
      }
      appender.endRow();
    }
    appender = await widen();
  } finally {
    appender?.closeSync();
  }
}

/** A large float must not pass for an integer. */
function textOf(cell: Cell): string {
  return typeof cell === 'number' && Math.abs(cell) >= 1e15 && !Number.isSafeInteger(cell)
    ? cell.toExponential()
    : String(cell);
}

/** The expression that gives a column its type, if one holds all its values. */
async function typed(
  connection: DuckDBConnection,
  column: string,
  { kind }: ResultColumn,
): Promise<string | undefined> {
  const one = async (expression: string): Promise<unknown> =>
    (
      await connection.runAndReadAll(`SELECT ${expression} FROM ${STAGE} WHERE ${column} IS NOT NULL`)
    ).getRows()[0]?.[0];
  if (kind === undefined) return 'NULL';
  if (kind === 'text') return column;
  // PostgreSQL signs the parts that follow a negative one.
  const value = kind === 'interval' ? `replace(${column}, '+', '')` : column;
  if (kind === 'binary') return `unhex(${column}[3:])`;
  for (const [name, form] of CANDIDATES[kind] ?? []) {
    if ((await one(`bool_and(regexp_full_match(${column}, '${form}'))`)) === false) continue;
    let type = name;
    if (name === 'DECIMAL') {
      const digits = async (part: number): Promise<number> =>
        Number(await one(`max(length(split_part(${column}, '.', ${part})))`));
      const [whole, scale] = [await digits(1), await digits(2)];
      if (whole + scale > 38) return undefined;
      // A narrower one would overflow in ordinary arithmetic.
      type = `DECIMAL(38, ${scale})`;
    }
    if ((await one(`bool_and(TRY_CAST(${value} AS ${type}) IS NOT NULL)`)) !== false) return `${value}::${type}`;
  }
  return undefined;
}
