import pg from 'pg';
import { codeOf, messageOf, PinaxError } from '../../../model/errors.js';
import { createMutex } from '../../../support/mutex.js';
import { memoize } from '../../../support/records.js';
import { parseAddresses } from '../../../support/urls.js';
import { Client, type ClientOptions } from '../../postgres/client.js';
import { Postgres } from '../../postgres/connection.js';
import { hostName } from '../../postgres/hosts.js';
import type { Database, Lock } from '../sql/database.js';
import { PostgresSql, type Send } from './sql.js';
import { MAX_NEAREST } from './vector-index.js';

export const SCHEMA = 'pinax';
const MAX_CONNECTIONS = 10;
const CONNECT_SECS = 10;
/** How long to wait for a reply, in case the server has gone without closing the connection. */
const QUERY_TIMEOUT_MS = 600_000;
const BEGIN = 'BEGIN ISOLATION LEVEL READ COMMITTED';
const BEGIN_READING = 'BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY';
const DEADLOCK = '40P01';
const DEADLOCK_RETRIES = 5;
const READ_ONLY_TRANSACTION = '25006';
/**
 * The SQLSTATEs that mean a bug in Pinax: data exceptions, broken constraints and bad SQL, but not a missing privilege
 * or table.
 */
const PROGRAMMING_ERROR = /^(?:22|23|42(?!501|P01))/;

const SESSION_SETTINGS = {
  search_path: `${SCHEMA}, public`,
  // A frozen Pinax process must not hold its locks and keep the others from writing.
  idle_in_transaction_session_timeout: '30s',
  jit: 'off',
  // Under a LIMIT, the planner would scan a whole table for a row that is not there.
  enable_seqscan: 'off',
  work_mem: '32MB',
  random_page_cost: '1.1',
  // Most statements are small, and the large ones share the server with other work.
  max_parallel_workers_per_gather: '0',
  'hnsw.ef_search': String(MAX_NEAREST),
};

const { INT8, NUMERIC, BOOL } = pg.types.builtins;
/** Numbers and booleans are read as SQLite gives them: as numbers. */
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
      : this.withConnection((send) => send(text, values)),
  );
  private readonly pool: pg.Pool;
  private readonly configuredClients = new WeakSet<pg.PoolClient>();
  /** Only one transaction of this process waits for each lock, so that waiting never takes up the whole pool. */
  private readonly mutexFor = memoize((_: Lock) => createMutex());

  private search?: Promise<void>;

  private constructor(
    /** How to reach the host that takes writes. A failover changes it. */
    public options: ClientOptions,
    /**
     * Whether a pooler is in between. It shares sessions with other programs, so no setting may outlast a transaction.
     */
    readonly isPooled: boolean,
    /** The host, port and database, for messages. */
    readonly name: string,
    /** Looks for that host again, if the URL has several. */
    private readonly findHost?: () => Promise<{ options: ClientOptions }>,
  ) {
    const current = (): ClientOptions => ({ ...this.options, types: TYPES, query_timeout: QUERY_TIMEOUT_MS });
    this.pool = new pg.Pool({
      Client: class extends Client {
        constructor() {
          super(current());
        }
      },
      max: MAX_CONNECTIONS,
      connectionTimeoutMillis: options.connectionTimeoutMillis,
      allowExitOnIdle: true,
    });
    // An `error` event without a listener would end the process. The pool drops the connection, and the waiting call
    // gets the error.
    this.pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
  }

  static async connect(location: { url: string; password?: string }): Promise<PostgresDatabase> {
    const addresses = parseAddresses(location.url) ?? [];
    const name = `${addresses.map(hostName)}/${addresses[0]?.database ?? ''}`;
    const server = new Postgres({ ...location, connect_timeout_secs: CONNECT_SECS, read_timeout_secs: CONNECT_SECS });
    if (server.parameters.settings.search_path)
      throw new PinaxError(
        'invalid_config',
        `The catalog is always in the schema ${SCHEMA}. Take the schema out of its URL.`,
      );
    const { roles } = server.parameters;
    if (roles.includes('standby') || roles.includes('read-only'))
      throw new PinaxError(
        'invalid_config',
        "The catalog must be written to, and its URL asks for a host that can't be.",
      );
    const isCluster = addresses.length > 1;
    const findHost = async (): Promise<{ options: ClientOptions; isPooled: boolean }> => {
      const { options, isPooled } = await server.wayIn(isCluster ? ['read-write'] : roles);
      return { options: { ...options, keepAlive: true, keepAliveInitialDelayMillis: 10_000 }, isPooled };
    };
    const { options, isPooled } = await findHost().catch((error) => Promise.reject(unavailable(name, error)));
    return new PostgresDatabase(options, isPooled, name, isCluster ? findHost : undefined);
  }

  read<Result>(work: (sql: PostgresSql) => Promise<Result>): Promise<Result> {
    return this.transaction(BEGIN_READING, work);
  }

  /**
   * Opens a read-only transaction that lasts until it is closed. That may be long, so its connection is not from the
   * pool.
   */
  async snapshot(): Promise<{ sql: PostgresSql; close(): Promise<void> }> {
    const client = new Client({ ...this.options, types: TYPES, query_timeout: QUERY_TIMEOUT_MS }).on('error', () => {});
    const close = (): Promise<void> => client.end();
    // The driver takes one statement at a time.
    const exclusively = createMutex();
    const send: Send = (text, values) => exclusively(() => client.query(text, values)).catch(this.rethrow);
    try {
      await client.connect().catch(this.rethrow);
      await send(`${BEGIN_READING}; ${settingsFor('transaction')}; SET LOCAL idle_in_transaction_session_timeout = 0`);
      return { sql: new PostgresSql(send), close };
    } catch (error) {
      await close();
      throw error;
    }
  }

  /** Runs a script that may take longer than any timeout, on a connection of its own. */
  async runLong(script: string): Promise<void> {
    const client = new Client(this.options).on('error', () => {});
    try {
      await client.connect().catch(this.rethrow);
      await client.query(`${BEGIN}; ${settingsFor('transaction')}; ${script}; COMMIT`).catch(this.rethrow);
    } finally {
      await client.end();
    }
  }

  write<Result>(lock: Lock | undefined, work: (sql: PostgresSql) => Promise<Result>): Promise<Result> {
    const attempt = async (retriesLeft = DEADLOCK_RETRIES): Promise<Result> => {
      try {
        return await this.transaction(BEGIN, async (sql) => {
          if (lock) await sql.lock(lock);
          return work(sql);
        });
      } catch (error) {
        const isDeadlock = codeOf(Object(error).cause) === DEADLOCK;
        if (isDeadlock && retriesLeft > 0) return attempt(retriesLeft - 1);
        throw error;
      }
    };
    return lock ? this.mutexFor(lock)(() => attempt()) : attempt();
  }

  close(): Promise<void> {
    return this.pool.end();
  }

  private transaction<Result>(begin: string, work: (sql: PostgresSql) => Promise<Result>): Promise<Result> {
    return this.withConnection(async (send) => {
      await send(this.isPooled ? `${begin}; ${settingsFor('transaction')}` : begin);
      const result = await work(new PostgresSql(send));
      await send('COMMIT');
      return result;
    });
  }

  /** After a failover, points new connections at the host that takes writes now. */
  async followFailover(): Promise<void> {
    this.search ??= this.findHost?.()
      .then(({ options }) => {
        this.options = options;
      })
      .finally(() => {
        this.search = undefined;
      });
    await this.search;
  }

  private readonly rethrow = (error: unknown): never => {
    throw PROGRAMMING_ERROR.test(codeOf(error)) ? error : unavailable(this.name, error);
  };

  /**
   * Runs the work on a connection from the pool. After any failure the connection is dropped, which rolls back its
   * transaction.
   */
  private async withConnection<Result>(work: (send: Send) => Promise<Result>): Promise<Result> {
    const client = await this.pool
      .connect()
      .catch((error) => (this.findHost ? this.followFailover().then(() => this.pool.connect()) : Promise.reject(error)))
      .catch(this.rethrow);
    const send: Send = (text, values) => client.query(text, values).catch(this.rethrow);
    let hasFailed = true;
    try {
      if (!this.isPooled && !this.configuredClients.has(client)) await send(settingsFor('session'));
      this.configuredClients.add(client);
      const result = await work(send);
      hasFailed = false;
      return result;
    } catch (error) {
      // The former primary has come back as a standby.
      if (codeOf(Object(error).cause) === READ_ONLY_TRANSACTION) await this.followFailover().catch(() => {});
      throw error;
    } finally {
      client.release(hasFailed);
    }
  }
}

function settingsFor(scope: 'session' | 'transaction'): string {
  const isLocal = scope === 'transaction';
  const settings = Object.entries(SESSION_SETTINGS).map(
    ([name, value]) => `set_config('${name}', '${value}', ${isLocal})`,
  );
  // It lets a search return more than `ef_search` vectors. Before 0.8, pgvector refuses the setting.
  const iterativeScan = `(SELECT set_config('hnsw.iterative_scan', 'relaxed_order', ${isLocal})
    WHERE NOT EXISTS (SELECT FROM pg_extension WHERE extname = 'vector' AND extversion ~ '^0[.][0-7][.]'))`;
  return `SELECT ${settings}, ${iterativeScan}`;
}

function unavailable(name: string, cause: unknown): PinaxError {
  const isTooLarge = codeOf(cause) === '54000';
  const message = `Can't use the catalog at ${name}: ${(messageOf(cause) || codeOf(cause)).replace(/\.$/, '')}.`;
  return Object.assign(new PinaxError(isTooLarge ? 'too_large' : 'store_unavailable', message), { cause });
}
