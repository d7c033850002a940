import type pg from 'pg';
import type { SqlStatement } from '../../core/database.js';
import { deferred } from '../../core/deferred.js';

export type TextRow = (string | null)[];

export interface Fetched {
  rows: TextRow[];
  hasMore: boolean;
}

/** BEGIN, and the settings. */
const OPENING_STATEMENTS = 2;

/**
 * One statement in a read-only transaction, opened and first fetched in a single round trip. After an error the server skips
 * all up to the next Sync, so the statement never runs without the transaction. The extended protocol takes only one
 * statement, whatever the parser made of the text. The driver calls the `handle` methods.
 */
export class ReadOnlyTransaction implements pg.Submittable {
  fields: pg.FieldDef[] = [];
  private readonly opening = deferred<void>();
  private readonly ending = deferred<void>();
  private fetching = deferred<Fetched>();
  private rows: TextRow[] = [];
  private completed = 0;
  private failure?: unknown;

  constructor(
    readonly client: pg.Client,
    private readonly settings: Record<string, string | number>,
    private readonly statement: SqlStatement,
    private readonly firstRows: number,
  ) {
    client.query(this);
  }

  get opened(): Promise<void> {
    return this.opening.promise;
  }

  /** The rows last asked for. */
  get fetched(): Promise<Fetched> {
    return this.fetching.promise;
  }

  fetch(rows: number): void {
    this.fetching = deferred();
    if (this.failure) this.fetching.reject(this.failure);
    else this.inOneWrite(() => this.execute(rows), 'flush');
  }

  /** Leaves the connection as it was new. No fetch may be under way. */
  async end(): Promise<void> {
    const resets = ['ROLLBACK', 'DISCARD ALL'];
    if (this.failure) {
      this.client.connection.sync();
      for (const sql of resets) await this.client.query(sql);
      return;
    }
    this.inOneWrite(() => this.runAll(resets), 'sync');
    await this.ending.promise;
  }

  submit(connection: pg.Connection): void {
    const settings = Object.entries(this.settings).map(
      ([name, value]) => `pg_catalog.set_config('${name}', '${value}', true)`,
    );
    this.inOneWrite(() => {
      this.runAll(['BEGIN READ ONLY', `SELECT ${settings}`]);
      connection.flush();
      this.bind(this.statement);
      connection.describe({ type: 'P' }, true);
      this.execute(this.firstRows);
    }, 'flush');
  }

  handleRowDescription({ fields }: { fields: pg.FieldDef[] }): void {
    this.fields = fields;
  }

  handleDataRow({ fields }: { fields: TextRow }): void {
    if (this.completed >= OPENING_STATEMENTS) this.rows.push(fields);
  }

  handlePortalSuspended(): void {
    this.deliver(true);
  }

  handleCommandComplete(): void {
    if (++this.completed === OPENING_STATEMENTS) this.opening.resolve();
    else if (this.completed === OPENING_STATEMENTS + 1) this.deliver(false);
  }

  handleEmptyQuery(): void {
    this.handleCommandComplete();
  }

  handleReadyForQuery(): void {
    this.ending.resolve();
  }

  handleError(error: unknown): void {
    this.failure = error;
    for (const step of [this.opening, this.fetching, this.ending]) step.reject(error);
  }

  private deliver(hasMore: boolean): void {
    this.fetching.resolve({ rows: this.rows, hasMore });
    this.rows = [];
  }

  private runAll(statements: string[]): void {
    for (const sql of statements) {
      this.bind({ sql });
      this.execute(0);
    }
  }

  private bind({ sql, params = [] }: SqlStatement): void {
    this.client.connection.parse({ name: '', text: sql, types: [] }, true);
    this.client.connection.bind({ values: params.map((value) => (value === null ? null : String(value))) }, true);
  }

  /** 0 asks for all rows. */
  private execute(rows: number): void {
    this.client.connection.execute({ rows: String(rows) }, true);
  }

  private inOneWrite(send: () => void, last: 'flush' | 'sync'): void {
    const { connection } = this.client;
    connection.stream.cork();
    send();
    connection[last]();
    connection.stream.uncork();
  }
}
