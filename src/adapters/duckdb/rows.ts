import type { DuckDBConnection, DuckDBPreparedStatement, DuckDBResult } from '@duckdb/node-api';
import { type Cursor, notReadOnly, queryFailed, type SqlStatement } from '../../model/database.js';
import { messageOf, type PinaxError } from '../../model/errors.js';
import { onAbort } from '../../support/abort.js';
import { cellOf, columnOf } from './values.js';

/**
 * Interrupts the connection once the signal aborts, and returns a function that stops this. An interrupt is lost if it
 * comes between two steps of a query, so it is repeated.
 */
export function interruptOnAbort(connection: DuckDBConnection, signal: AbortSignal): () => void {
  let timer: NodeJS.Timeout | undefined;
  const stopListening = onAbort(signal, () => {
    timer = setInterval(() => connection.interrupt(), 5);
  });
  return () => {
    stopListening();
    clearInterval(timer);
  };
}

export async function* rowsOf(
  connection: DuckDBConnection,
  { sql, params = [] }: SqlStatement,
  signal: AbortSignal,
  columns: Cursor['columns'],
  typeName = (type: string): string => type,
): Cursor['rows'] {
  const stopListening = interruptOnAbort(connection, signal);
  let statement: DuckDBPreparedStatement | undefined;
  let result: DuckDBResult | undefined;
  try {
    // Unlike `run`, this takes only one statement.
    statement = await connection.prepare(sql);
    statement.bind(params.map((value) => (isLargeInteger(value) ? BigInt(value) : value)));
    result = await statement.stream();
    const names = result.columnNames();
    columns.push(
      ...result.columnTypes().map((type, at) => columnOf(names[at] ?? '', typeName(type.alias ?? String(type)))),
    );
    for await (const chunk of result) {
      for (let row = 0; row < chunk.rowCount; row++) {
        yield columns.map((column, at) => cellOf(chunk.getColumnVector(at).getItem(row), column));
      }
    }
    signal.throwIfAborted();
  } catch (error) {
    throw statementFault(error);
  } finally {
    stopListening();
    result?.closeSync();
    statement?.destroySync();
  }
}

function isLargeInteger(value: unknown): value is number {
  return Number.isInteger(value) && Math.abs(Number(value)) >= 2 ** 31;
}

export function statementFault(error: unknown): PinaxError {
  const message = messageOf(error)
    .replace(/\s*\nLINE \d+:.*/s, '')
    .replace(/\s*\n\s*/g, ' ');
  return /^Permission Error/.test(message) ? notReadOnly('a statement that reads a file') : queryFailed(message);
}
