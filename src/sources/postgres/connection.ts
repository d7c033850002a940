import type { ConnectionOptions } from 'node:tls';
import pg from 'pg';
import { codeOf, messageOf } from '../../core/errors.js';
import { APPLICATION_NAME, addressOf, LOCK_TIMEOUT_SECS, type ServerSettings, serverFault } from '../server.js';
import { tlsAttempts } from './tls.js';

/** Connection faults, too many connections, a lock, a restart, a conflict on a standby, and DDL under our feet. */
const PASSING = /^(?:08|53300|55P03|57P0|40|XX000)/;

/** Runs Pinax's own catalog queries. Each has a connection of its own, so none lies idle or outlives a restart. */
export class Postgres {
  private readonly clients = new Set<pg.Client>();

  constructor(private readonly settings: ServerSettings) {}

  async query<Row extends pg.QueryResultRow>(sql: string): Promise<Row[]> {
    const { host = 'localhost', port = 5432 } = addressOf(this.settings);
    // Set for this transaction alone, because a pooler refuses them at the start of a connection.
    const limits = {
      statement_timeout: `${Math.ceil(this.settings.read_timeout_secs * 1000)}`,
      lock_timeout: `${LOCK_TIMEOUT_SECS}s`,
      transaction_read_only: 'on',
      search_path: 'pg_catalog',
      jit: 'off',
    };
    const setUp = Object.entries(limits).map(([name, value]) => `pg_catalog.set_config('${name}', '${value}', true)`);
    let client: pg.Client | undefined;
    try {
      client = await this.connect();
      const results = (await client.query(`SELECT ${setUp}; ${sql}`)) as unknown as pg.QueryResult<Row>[];
      return results.at(-1)?.rows ?? [];
    } catch (error) {
      throw serverFault(
        `PostgreSQL at ${host}:${port}`,
        this.explained(error),
        PASSING.test(codeOf(error)) || /terminated unexpectedly/.test(messageOf(error)),
      );
    } finally {
      if (client) await this.end(client);
    }
  }

  close(): void {
    for (const client of this.clients) client.connection.stream.destroy();
  }

  private async connect(): Promise<pg.Client> {
    const { host = process.env.PGHOST, parameters } = addressOf(this.settings);
    const [first = false, second] = host?.startsWith('/')
      ? [false as const]
      : tlsAttempts(parameters, this.settings.tls);
    try {
      return await this.connectWith(first);
    } catch (error) {
      // Only where the way in is at fault. A wrong password is not sent a second time in the clear.
      const isWrongWay = codeOf(error) === '28000' || /does not support SSL|certificate/.test(messageOf(error));
      if (second === undefined || !isWrongWay) throw error;
      return this.connectWith(second);
    }
  }

  private async connectWith(ssl: ConnectionOptions | false): Promise<pg.Client> {
    const { parameters, ...address } = addressOf(this.settings);
    const { password, connect_timeout_secs, read_timeout_secs } = this.settings;
    const client = new pg.Client({
      ...address,
      password,
      // Without a name, Node would check an address's certificate against `localhost`.
      ssl: ssl && { ...ssl, host: address.host },
      options: parameters.get('options') ?? undefined,
      application_name: APPLICATION_NAME,
      connectionTimeoutMillis: connect_timeout_secs * 1000,
      query_timeout: (read_timeout_secs + 1) * 1000,
    });
    // The call that is waiting gets the same error.
    client.on('error', () => {});
    this.clients.add(client);
    await client.connect().catch(async (error) => {
      client.connection.stream.destroy();
      this.clients.delete(client);
      throw error;
    });
    return client;
  }

  private async end(client: pg.Client): Promise<void> {
    const hung = setTimeout(() => client.connection.stream.destroy(), 1000);
    await client.end();
    clearTimeout(hung);
    this.clients.delete(client);
  }

  private explained(error: unknown): unknown {
    const message = messageOf(error);
    if (message === 'timeout expired') return `it did not answer within ${this.settings.connect_timeout_secs} s`;
    if (message === 'Query read timeout') return `it did not answer within ${this.settings.read_timeout_secs} s`;
    return /password must be a/.test(message) ? 'it asks for a password' : error;
  }
}
