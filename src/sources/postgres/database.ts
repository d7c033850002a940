import type { Duplex } from 'node:stream';
import type pg from 'pg';
import PgCursor from 'pg-cursor';
import { onAbort, unlessAborted } from '../../core/abort.js';
import type { Cell } from '../../core/cells.js';
import {
  type Cursor,
  cursorOf,
  type Database,
  type LiveObject,
  MAX_FETCH_BYTES,
  notReadOnly,
  queryFailed,
  type RunLimits,
  rowsTooLarge,
  type SqlStatement,
  selectAllIn,
} from '../../core/database.js';
import { codeOf, messageOf, PinaxError } from '../../core/errors.js';
import type { Reads } from '../../core/reads.js';
import type { ServerSettings } from '../server.js';
import { Spares } from '../spares.js';
import { Postgres } from './connection.js';
import { refuseEffects, VOLATILE_FUNCTIONS, type VolatileFunction } from './functions.js';
import { parseRead } from './guard.js';
import { liveObjects } from './live-objects.js';
import { readerOf, TYPE_NAMES } from './values.js';

type TextRow = (string | null)[];

const AS_TEXT = { rowMode: 'array', types: { getTypeParser: () => (text: string) => text } } as const;
/** The first fetch is small, since nothing tells yet how large a row is. */
const FETCH = { first: 2, growth: 16, rows: 5000, bytes: 4_000_000 };

export class PostgresDatabase implements Database<SqlStatement> {
  readonly selectAll = selectAllIn('"');
  private readonly server: Postgres;
  private readonly clients: Spares<pg.Client>;
  private typeNames?: Map<number, string>;

  constructor(private readonly settings: ServerSettings & { allow_functions: string[] }) {
    this.server = new Postgres(settings);
    this.clients = new Spares(
      () => this.server.connect(),
      (client) => this.server.end(client),
    );
  }

  async check({ sql }: SqlStatement, signal: AbortSignal): Promise<Reads> {
    const { reads, calls } = await parseRead(sql);
    const callsAny = Object.values(calls).some((names) => names.length > 0);
    const volatile = callsAny ? await this.all(VOLATILE_FUNCTIONS, calls, signal) : [];
    refuseEffects(calls, volatile as VolatileFunction[], this.settings.allow_functions);
    return reads;
  }

  run(statement: SqlStatement, limits: RunLimits): Cursor {
    return cursorOf((columns) => this.rows(statement, limits, columns));
  }

  lookUp(reads: Reads, signal: AbortSignal): Promise<LiveObject[]> {
    return liveObjects(reads, this.settings.allow_functions, (sql, argument) => this.all(sql, argument, signal));
  }

  async close(): Promise<void> {
    await this.clients.close();
    this.server.close();
  }

  private async all(sql: string, argument: unknown, signal: AbortSignal): Promise<Cell[][]> {
    const client = await this.begin(signal, this.settings.read_timeout_secs * 1000);
    try {
      const query = client.query<TextRow>({ text: sql, values: [JSON.stringify(argument)], ...AS_TEXT });
      return (await unlessAborted(query, signal)).rows;
    } catch (error) {
      throw this.server.fault(error);
    } finally {
      await this.finish(client, signal);
    }
  }

  private async *rows(
    { sql, params }: SqlStatement,
    { signal, timeoutMs, maxRows }: RunLimits,
    columns: Cursor['columns'],
  ): Cursor['rows'] {
    const client = await this.begin(signal, timeoutMs);
    const socket: Duplex = client.connection.stream;
    const flood = new AbortController();
    const stopped = AbortSignal.any([signal, flood.signal]);
    let bytes = 0;
    const count = (chunk: Buffer): void => {
      bytes += chunk.length;
      if (bytes > MAX_FETCH_BYTES) flood.abort(rowsTooLarge());
    };
    socket.on('data', count);
    const stopListening = onAbort(stopped, () => socket.pause());
    // The extended protocol takes one statement, whatever the parser made of the text.
    const cursor = client.query(new PgCursor<TextRow>(sql, params, AS_TEXT));
    let hasFailed = false;
    try {
      let readers: ((text: string) => Cell)[] | undefined;
      for (let [wanted, taken] = [FETCH.first, 0]; wanted > 0; ) {
        bytes = 0;
        const { rows, fields } = await unlessAborted(fetch(cursor, wanted), stopped);
        readers ??= fields.map(({ name, dataTypeID }) => {
          const { kind, read } = readerOf(dataTypeID);
          columns.push({ name, type: this.typeNames?.get(dataTypeID) ?? 'unknown', kind });
          return read;
        });
        for (const row of rows) yield readers.map((read, at) => (typeof row[at] === 'string' ? read(row[at]) : null));
        taken += rows.length;
        const fitting = Math.ceil((FETCH.bytes * wanted) / Math.max(1, bytes));
        wanted = rows.length < wanted ? 0 : Math.min(wanted * FETCH.growth, fitting, FETCH.rows, maxRows - taken);
      }
    } catch (error) {
      hasFailed = true;
      throw this.explained(error);
    } finally {
      socket.off('data', count);
      stopListening();
      if (!hasFailed && !stopped.aborted)
        await unlessAborted(cursor.close(), AbortSignal.timeout(1000)).catch(() => flood.abort());
      await this.finish(client, stopped);
    }
  }

  private begin(signal: AbortSignal, timeoutMs: number): Promise<pg.Client> {
    // The parser assumes the first of these, and results need the last three.
    const settings = {
      standard_conforming_strings: 'on',
      statement_timeout: Math.ceil(timeoutMs),
      idle_in_transaction_session_timeout: Math.ceil(timeoutMs),
      DateStyle: 'ISO',
      extra_float_digits: 3,
      bytea_output: 'hex',
    };
    const begin = `BEGIN READ ONLY; ${Object.entries(settings)
      .map(([name, value]) => `SET LOCAL ${name} = '${value}'`)
      .join('; ')}`;
    const prepare = async (client: pg.Client): Promise<void> => {
      await unlessAborted(client.query(begin), AbortSignal.timeout(this.settings.connect_timeout_secs * 1000));
      this.typeNames ??= new Map((await client.query<[number, string]>({ text: TYPE_NAMES, rowMode: 'array' })).rows);
    };
    return this.clients.take(signal, prepare).catch((error) => Promise.reject(this.server.fault(error)));
  }

  private async finish(client: pg.Client, signal: AbortSignal): Promise<void> {
    try {
      signal.throwIfAborted();
      await unlessAborted(
        client.query('ROLLBACK').then(() => client.query('DISCARD ALL')),
        signal,
      );
      this.clients.keep(client);
    } catch {
      await this.server.cancel(client);
    }
  }

  private explained(error: unknown): unknown {
    if (error instanceof PinaxError) return error;
    const state = codeOf(error);
    if (!/^[\dA-Z]{5}$/.test(state) || /^(?:080|57P|E[A-Z])/.test(state)) return this.server.fault(error);
    return state === '25006'
      ? notReadOnly(messageOf(error))
      : queryFailed(messageOf(error), (error as pg.DatabaseError).hint);
  }
}

function fetch(cursor: PgCursor<TextRow>, rows: number): Promise<pg.QueryResult<TextRow>> {
  return new Promise((resolve, reject) => {
    cursor.read(rows, (error, read, result) =>
      error ? reject(error) : resolve({ ...result, fields: result?.fields ?? [], rows: read }),
    );
  });
}
