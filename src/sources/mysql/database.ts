import { addAbortSignal } from 'node:stream';
import type { FieldPacket } from 'mysql2';
import { unlessAborted } from '../../core/abort.js';
import {
  type Cursor,
  cursorOf,
  type Database,
  type LiveObject,
  notReadOnly,
  queryFailed,
  type RunLimits,
  type SqlStatement,
  selectAllIn,
} from '../../core/database.js';
import { codeOf, messageOf } from '../../core/errors.js';
import type { Reads } from '../../core/reads.js';
import type { ServerSettings } from '../server.js';
import { Spares } from '../spares.js';
import { Mysql, type Session, timeLimits } from './connection.js';
import { checkMysql, isShow } from './guard.js';
import { liveObjects } from './live-objects.js';
import { bound, cellOf, columnOf, EXACT_VALUES } from './values.js';

/** Of the server's modes, only those that leave strings and comments as the guard reads them. */
const SQL_MODE = `CONCAT_WS(',', ${['ONLY_FULL_GROUP_BY', 'PIPES_AS_CONCAT'].map((mode) => `IF(FIND_IN_SET('${mode}', @@sql_mode), '${mode}', NULL)`)})`;
const READ_ONLY_TRANSACTION = 'ER_CANT_EXECUTE_IN_READ_ONLY_TRANSACTION';
/** How long a statement that is left early gets to end by itself, which spares a new connection. */
const GRACE_MS = 50;

export class MysqlDatabase implements Database<SqlStatement> {
  readonly selectAll = selectAllIn('`');
  private readonly server: Mysql;
  private readonly sessions: Spares<Session>;

  constructor(private readonly settings: ServerSettings) {
    this.server = new Mysql(settings);
    this.sessions = new Spares(
      () => this.server.connect(),
      (session) => this.server.end(session),
    );
  }

  async check({ sql }: SqlStatement): Promise<Reads> {
    return checkMysql(sql);
  }

  run(statement: SqlStatement, limits: RunLimits): Cursor {
    return cursorOf((columns) => this.rows(statement, limits, columns));
  }

  async lookUp(reads: Reads, signal: AbortSignal): Promise<LiveObject[]> {
    const session = await this.begin({
      signal,
      timeoutMs: this.settings.read_timeout_secs * 1000,
      maxRows: Number.POSITIVE_INFINITY,
    });
    try {
      const objects = await unlessAborted(liveObjects(reads, session.query), signal);
      this.sessions.keep(session);
      return objects;
    } catch (error) {
      session.drop();
      throw this.server.fault(error);
    }
  }

  async close(): Promise<void> {
    await this.sessions.close();
    this.server.close();
  }

  private async *rows(
    { sql, params = [] }: SqlStatement,
    limits: RunLimits,
    columns: Cursor['columns'],
  ): Cursor['rows'] {
    const session = await this.begin(limits);
    const { connection, lost } = session;
    const options = { sql, ...EXACT_VALUES };
    // Only a prepared statement's floats come with all their digits.
    const command =
      params.length === 0 && isShow(sql)
        ? connection.query(options)
        : connection.execute(options, bound(params) as never);
    const ended = new Promise<void>((resolve) => command.once('end', resolve).on('error', () => resolve()));
    command.on('fields', (fields?: FieldPacket[]) => columns.push(...(fields ?? []).map(columnOf)));
    const stopped = AbortSignal.any([limits.signal, lost]);
    try {
      for await (const row of addAbortSignal(stopped, command.stream()))
        yield columns.map((column, at) => cellOf(row[at], column));
    } catch (error) {
      throw this.explained(stopped.reason ?? error);
    } finally {
      await this.finish(session, ended);
    }
  }

  private begin({ signal, timeoutMs, maxRows }: RunLimits): Promise<Session> {
    const prepare = async ({ query }: Session): Promise<void> => {
      await query(
        `SET NAMES utf8mb4, SESSION sql_mode = ${SQL_MODE}, sql_select_limit = ${Number.isFinite(maxRows) ? maxRows : 'DEFAULT'}, ${timeLimits(timeoutMs)}`,
      );
      // For the session, because DDL would end a transaction and then run.
      await query('SET SESSION TRANSACTION READ ONLY');
    };
    return this.sessions.take(signal, prepare).catch((error) => Promise.reject(this.server.fault(error)));
  }

  private async finish(session: Session, ended: Promise<void>): Promise<void> {
    try {
      await unlessAborted(ended, AbortSignal.timeout(GRACE_MS));
      await unlessAborted(
        session.connection.promise().reset(),
        AbortSignal.any([session.lost, AbortSignal.timeout(1000)]),
      );
      this.sessions.keep(session);
    } catch {
      const { threadId } = session.connection;
      const isLost = session.lost.aborted;
      session.drop();
      // After a restart the id may be another session's. If this fails, the statement's own time limit ends it.
      if (!isLost)
        await unlessAborted(
          this.server.using((query) => query(`KILL QUERY ${threadId}`)),
          AbortSignal.timeout(2000),
        ).catch(() => {});
    }
  }

  private explained(error: unknown): unknown {
    if (codeOf(error) === READ_ONLY_TRANSACTION) return notReadOnly('a statement that the server counts as a write');
    const { sqlState, fatal } = Object(error);
    return sqlState && !fatal ? queryFailed(messageOf(error)) : this.server.fault(error);
  }
}
