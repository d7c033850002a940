import { isIP } from 'node:net';
import { type Connection, createConnection, type SslOptions } from 'mysql2';
import { codeOf } from '../../core/errors.js';
import {
  APPLICATION_NAME,
  addressOf,
  LOCK_TIMEOUT_SECS,
  type ServerSettings,
  serverFault,
  tlsOptions,
  type Verification,
} from '../server.js';

const PASSING = ['PROTOCOL_CONNECTION_LOST', 'ER_CON_COUNT_ERROR', 'ER_LOCK_WAIT_TIMEOUT', 'ER_SERVER_SHUTDOWN'];

const TLS_PARAMETERS = ['ssl-mode', 'sslMode', 'ssl-ca', 'ssl-cert', 'ssl-key'];

/** By `ssl-mode`, as the `mysql` client names them. */
const VERIFICATIONS: Record<string, Verification> = {
  PREFERRED: 'none',
  REQUIRED: 'none',
  VERIFY_CA: 'authority',
  VERIFY_IDENTITY: 'full',
};

export type Query = <Row>(sql: string) => Promise<Row[]>;

/** Runs Pinax's own catalog queries. Each job has a connection of its own, so none lies idle or outlives a restart. */
export class Mysql {
  private readonly aborts = new Set<() => void>();

  constructor(private readonly settings: ServerSettings) {}

  async using<Result>(work: (query: Query) => Promise<Result>): Promise<Result> {
    const { host = 'localhost', port = 3306, parameters } = addressOf(this.settings);
    const mode = (
      parameters.get('ssl-mode') ??
      parameters.get('sslMode') ??
      (this.settings.tls ? 'VERIFY_IDENTITY' : 'PREFERRED')
    ).toUpperCase();
    try {
      return await this.attempt(this.tlsFor(mode, parameters), work).catch((error) => {
        if (mode !== 'PREFERRED' || codeOf(error) !== 'HANDSHAKE_NO_SSL_SUPPORT') throw error;
        return this.attempt(undefined, work);
      });
    } catch (error) {
      const limit = {
        ETIMEDOUT: this.settings.connect_timeout_secs,
        PROTOCOL_SEQUENCE_TIMEOUT: this.settings.read_timeout_secs,
      }[codeOf(error)];
      throw serverFault(
        `MySQL at ${host}:${port}`,
        limit ? `it did not answer within ${limit} s` : error,
        PASSING.includes(codeOf(error)),
      );
    }
  }

  close(): void {
    for (const abort of this.aborts) abort();
  }

  private tlsFor(mode: string, parameters: URLSearchParams): SslOptions | undefined {
    // Ignoring one would connect with less protection than its writer asked for.
    const unknown = [...parameters.keys()].find((name) => /ssl|tls|cert/i.test(name) && !TLS_PARAMETERS.includes(name));
    if (unknown) throw new Error(`Pinax doesn't know the URL's "${unknown}". Use ${TLS_PARAMETERS.join(', ')}`);
    if (mode === 'DISABLED') return undefined;
    const verification = VERIFICATIONS[mode];
    if (!verification) throw new Error(`there is no ssl-mode "${mode}"`);
    // The driver would skip the check.
    if (verification === 'full' && isIP(addressOf(this.settings).host ?? '')) {
      throw new Error(
        "a certificate's name can't be checked against an IP address. Use the host's name, or ssl-mode=VERIFY_CA",
      );
    }
    const [ca, cert, key] = (['ca', 'cert', 'key'] as const).map(
      (name) => this.settings.tls?.[name] ?? parameters.get(`ssl-${name}`) ?? undefined,
    );
    const checked = verification === 'none' && ca ? 'authority' : verification;
    return { ...tlsOptions({ ca, cert, key }, checked), verifyIdentity: checked === 'full' } as SslOptions;
  }

  private async attempt<Result>(ssl: SslOptions | undefined, work: (query: Query) => Promise<Result>): Promise<Result> {
    const { parameters, ...address } = addressOf(this.settings);
    const { password, connect_timeout_secs, read_timeout_secs } = this.settings;
    const connection: Connection = createConnection({
      ...address,
      socketPath: parameters.get('socket') ?? parameters.get('socketPath') ?? undefined,
      password,
      ssl,
      connectTimeout: connect_timeout_secs * 1000,
      connectAttributes: { program_name: APPLICATION_NAME },
      flags: ['-LOCAL_FILES'],
    });
    let abort = (): void => {};
    const ended = new Promise<never>((_, reject) => {
      abort = () => reject(new Error('the source was closed'));
      connection.on('error', reject);
    });
    this.aborts.add(abort);
    const query: Query = async <Row>(sql: string) =>
      (await connection.promise().query({ sql, timeout: (read_timeout_secs + 1) * 1000 }))[0] as Row[];
    // Each server runs only its own comments. MySQL would otherwise keep row estimates for a day.
    const limits = `SET SESSION lock_wait_timeout = ${LOCK_TIMEOUT_SECS}
      /*M!100101 , max_statement_time = ${read_timeout_secs} */ /*!50708 , max_execution_time = ${Math.ceil(read_timeout_secs * 1000)} */
      /*!80003 , information_schema_stats_expiry = 0 */`;
    try {
      const result = await Promise.race([ended, query(limits).then(() => work(query))]);
      // A server counts a connection that ends without this as aborted.
      await Promise.race([ended, connection.promise().end()]);
      return result;
    } finally {
      this.aborts.delete(abort);
      connection.destroy();
      // `destroy` only half closes the socket, which a server that hangs keeps open.
      (connection as Connection & { stream: { destroy(): void } }).stream.destroy();
    }
  }
}
