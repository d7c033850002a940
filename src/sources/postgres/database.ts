import type { Duplex } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import type pg from 'pg';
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
import { ReadOnlyTransaction } from './transaction.js';
import { readerOf, TYPE_NAMES } from './values.js';

/** The first fetch is small, since nothing tells yet how large a row is. */
const FETCH = { first: 2, growth: 16, rows: 5000, bytes: 4_000_000 };
const END_SECS = 2;

export class PostgresDatabase implements Database<SqlStatement> {
  readonly selectAll = selectAllIn('"');
  private readonly server: Postgres;
  private readonly clients: Spares<pg.Client>;
  private readonly endings = new Set<Promise<void>>();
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
    await Promise.all(this.endings);
    await this.clients.close();
    this.server.close();
  }

  private async all(sql: string, argument: unknown, signal: AbortSignal): Promise<Cell[][]> {
    const statement = { sql, params: [JSON.stringify(argument)] };
    const transaction = await this.begin(statement, 0, { signal, timeoutMs: this.settings.read_timeout_secs * 1000 });
    try {
      return (await unlessAborted(transaction.fetched, signal)).rows;
    } catch (error) {
      throw this.server.fault(error);
    } finally {
      await this.finish(transaction, signal.aborted);
    }
  }

  private async *rows(statement: SqlStatement, limits: RunLimits, columns: Cursor['columns']): Cursor['rows'] {
    const { signal, maxRows } = limits;
    const transaction = await this.begin(statement, FETCH.first, limits);
    const socket: Duplex = transaction.client.connection.stream;
    let [bytes, isStopped] = [0, false];
    const stop = (reason: unknown): void => {
      isStopped = true;
      socket.pause();
      transaction.handleError(reason);
    };
    const count = (chunk: Buffer): void => {
      bytes += chunk.length;
      if (bytes > MAX_FETCH_BYTES) stop(rowsTooLarge());
    };
    socket.on('data', count);
    const stopListening = onAbort(signal, () => stop(signal.reason));
    try {
      let readers: ((text: string) => Cell)[] | undefined;
      for (let [wanted, taken] = [FETCH.first, 0]; ; transaction.fetch(wanted)) {
        const { rows, hasMore } = await transaction.fetched;
        readers ??= transaction.fields.map(({ name, dataTypeID }) => {
          const { kind, read } = readerOf(dataTypeID);
          columns.push({ name, type: this.typeNames?.get(dataTypeID) ?? 'unknown', kind });
          return read;
        });
        for (const row of rows) yield readers.map((read, at) => (typeof row[at] === 'string' ? read(row[at]) : null));
        taken += rows.length;
        if (!hasMore || taken >= maxRows) return;
        const fitting = Math.ceil((FETCH.bytes * wanted) / Math.max(1, bytes));
        wanted = Math.min(wanted * FETCH.growth, fitting, FETCH.rows, maxRows - taken);
        bytes = 0;
      }
    } catch (error) {
      throw this.explained(error);
    } finally {
      socket.off('data', count);
      stopListening();
      await this.finish(transaction, isStopped);
    }
  }

  private async begin(
    statement: SqlStatement,
    firstRows: number,
    { signal, timeoutMs }: Omit<RunLimits, 'maxRows'>,
  ): Promise<ReadOnlyTransaction> {
    // The parser assumes the first of these, and results need the last three.
    const settings = {
      standard_conforming_strings: 'on',
      statement_timeout: Math.ceil(timeoutMs),
      DateStyle: 'ISO',
      extra_float_digits: 3,
      bytea_output: 'hex',
    };
    const { connect_timeout_secs } = this.settings;
    let transaction!: ReadOnlyTransaction;
    try {
      await this.clients.take(signal, async (client) => {
        if (!this.typeNames) {
          const names = client.query<[number, string]>({ text: TYPE_NAMES, rowMode: 'array' });
          this.typeNames = new Map((await this.server.within(connect_timeout_secs, client, names)).rows);
        }
        signal.throwIfAborted();
        transaction = new ReadOnlyTransaction(client, settings, statement, firstRows);
        await this.server.within(connect_timeout_secs, client, transaction.opened);
      });
      return transaction;
    } catch (error) {
      // The statement is on its way already.
      if (transaction && signal.aborted) await this.server.cancel(transaction.client);
      throw this.server.fault(error);
    }
  }

  /** Only a query that is being stopped waits for this. */
  private async finish(transaction: ReadOnlyTransaction, isStopped: boolean): Promise<void> {
    const { client } = transaction;
    if (isStopped) return this.server.cancel(client);
    // The answer goes out first.
    const ending = setImmediate()
      .then(() => this.server.within(END_SECS, client, transaction.end()))
      .then(
        () => this.clients.keep(client),
        () => this.server.end(client),
      )
      .finally(() => this.endings.delete(ending));
    this.endings.add(ending);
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
