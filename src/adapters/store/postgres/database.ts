import pg from 'pg';
import { codeOf, messageOf, PinaxError } from '../../../model/errors.js';
import { memoize } from '../../../support/records.js';
import { parseAddress } from '../../../support/urls.js';
import { Client, type ClientOptions } from '../../postgres/client.js';
import { Postgres } from '../../postgres/connection.js';
import type { Database, Lock } from '../sql/database.js';
import { takingTurns } from '../turns.js';
import { PostgresSql, type Send } from './sql.js';

export const SCHEMA = 'pinax';
const MAX_CONNECTIONS = 10;
const CONNECT_SECS = 10;
/** For a server that has gone without a word. */
const SILENCE_MS = 600_000;
const BEGIN = 'BEGIN ISOLATION LEVEL READ COMMITTED';
const BEGIN_READING = 'BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY';
const DEADLOCK = '40P01';
const DEADLOCK_RETRIES = 5;
/** Data exceptions, broken constraints and mistakes in SQL, but for a missing privilege or table. */
const OUR_BUG = /^(?:22|23|42(?!501|P01))/;

const SESSION = {
  search_path: `${SCHEMA}, public`,
  // A frozen server must not keep the others from writing.
  idle_in_transaction_session_timeout: '30s',
  jit: 'off',
  work_mem: '32MB',
  random_page_cost: '1.1',
  // Small statements are the rule, and large ones run beside others.
  max_parallel_workers_per_gather: '0',
};

const { INT8, NUMERIC, BOOL } = pg.types.builtins;
const PARSERS: Record<number, (text: string) => number> = {
  [INT8]: Number,
  [NUMERIC]: Number,
  [BOOL]: (text) => Number(text === 't'),
};

const TYPES = { getTypeParser: (type: number) => PARSERS[type] ?? pg.types.getTypeParser(type) };

export class PostgresDatabase implements Database {
  readonly sql = new PostgresSql((text, values) =>
    this.isPooled
      ? this.transaction(BEGIN, (sql) => sql.send(text, values))
      : this.connected((send) => send(text, values)),
  );
  private readonly pool: pg.Pool;
  private readonly prepared = new WeakSet<pg.PoolClient>();
  /** Only one of a process's transactions waits for a lock, so that they never take all its connections. */
  private readonly turnsFor = memoize((_: Lock) => takingTurns());

  private constructor(
    readonly options: ClientOptions,
    /** A pooler shares its sessions with other programs, so nothing may be set for longer than a transaction. */
    readonly isPooled: boolean,
    /** For messages. */
    readonly name: string,
  ) {
    this.pool = new pg.Pool({
      ...options,
      Client,
      types: TYPES,
      max: MAX_CONNECTIONS,
      query_timeout: SILENCE_MS,
      allowExitOnIdle: true,
    });
    // The pool drops such a connection, and the call that is waiting gets the same error.
    this.pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
  }

  static async connect(location: { url: string; password?: string }): Promise<PostgresDatabase> {
    const { host = 'localhost', port = 5432, database = '' } = parseAddress(location.url) ?? {};
    const name = `${host}:${port}/${database}`;
    const server = new Postgres({ ...location, connect_timeout_secs: CONNECT_SECS, read_timeout_secs: CONNECT_SECS });
    if (server.parameters.settings.search_path)
      throw new PinaxError(
        'invalid_config',
        `The catalog is always in the schema ${SCHEMA}. Take the schema out of its URL.`,
      );
    const { options, isPooled } = await server.wayIn().catch((error) => Promise.reject(unavailable(name, error)));
    return new PostgresDatabase({ ...options, keepAlive: true, keepAliveInitialDelayMillis: 10_000 }, isPooled, name);
  }

  read<Result>(work: (sql: PostgresSql) => Promise<Result>): Promise<Result> {
    return this.transaction(BEGIN_READING, work);
  }

  /** A transaction that lasts for as long as a reader takes, and so is not on one of the pool's connections. */
  async snapshot(): Promise<{ sql: PostgresSql; close(): Promise<void> }> {
    const client = new Client({ ...this.options, types: TYPES, query_timeout: SILENCE_MS }).on('error', () => {});
    const close = (): Promise<void> => client.end();
    // The driver takes one statement at a time.
    const inTurn = takingTurns();
    const send: Send = (text, values) => inTurn(() => client.query(text, values)).catch(this.explain);
    try {
      await client.connect().catch(this.explain);
      await send(`${BEGIN_READING}; ${settingsFor('transaction')}; SET LOCAL idle_in_transaction_session_timeout = 0`);
      return { sql: new PostgresSql(send), close };
    } catch (error) {
      await close();
      throw error;
    }
  }

  write<Result>(lock: Lock | undefined, work: (sql: PostgresSql) => Promise<Result>): Promise<Result> {
    const attempt = (retries = DEADLOCK_RETRIES): Promise<Result> =>
      this.transaction(BEGIN, async (sql) => {
        if (lock) await sql.lock(lock);
        return work(sql);
      }).catch((error) =>
        retries > 0 && codeOf(Object(error).cause) === DEADLOCK ? attempt(retries - 1) : Promise.reject(error),
      );
    return lock ? this.turnsFor(lock)(() => attempt()) : attempt();
  }

  close(): Promise<void> {
    return this.pool.end();
  }

  private transaction<Result>(begin: string, work: (sql: PostgresSql) => Promise<Result>): Promise<Result> {
    return this.connected(async (send) => {
      await send(this.isPooled ? `${begin}; ${settingsFor('transaction')}` : begin);
      const result = await work(new PostgresSql(send));
      await send('COMMIT');
      return result;
    });
  }

  private readonly explain = (error: unknown): never => {
    throw OUR_BUG.test(codeOf(error)) ? error : unavailable(this.name, error);
  };

  /** After any failure the connection is dropped, which rolls back what it has begun. */
  private async connected<Result>(work: (send: Send) => Promise<Result>): Promise<Result> {
    const client = await this.pool.connect().catch(this.explain);
    const send: Send = (text, values) => client.query(text, values).catch(this.explain);
    let hasFailed = true;
    try {
      if (!this.isPooled && !this.prepared.has(client)) await send(settingsFor('session'));
      this.prepared.add(client);
      const result = await work(send);
      hasFailed = false;
      return result;
    } finally {
      client.release(hasFailed);
    }
  }
}

function settingsFor(scope: 'session' | 'transaction'): string {
  const isLocal = scope === 'transaction';
  return `SELECT ${Object.entries(SESSION).map(([name, value]) => `set_config('${name}', '${value}', ${isLocal})`)}`;
}

function unavailable(name: string, cause: unknown): PinaxError {
  const isTooLarge = codeOf(cause) === '54000';
  const message = `Can't use the catalog at ${name}: ${(messageOf(cause) || codeOf(cause)).replace(/\.$/, '')}.`;
  return Object.assign(new PinaxError(isTooLarge ? 'too_large' : 'store_unavailable', message), { cause });
}
