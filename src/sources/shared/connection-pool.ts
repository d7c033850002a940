import { unlessAborted } from '../../support/abort.js';

const MAX_SPARES = 4;
const IDLE_MS = 30_000;

/** Keeps a few connections between queries, since opening one takes longer than a small query does. */
export class ConnectionPool<Connection> {
  private readonly idle = new Map<Connection, NodeJS.Timeout>();
  private isClosed = false;

  constructor(
    private readonly open: () => Promise<Connection>,
    private readonly end: (connection: Connection) => unknown,
  ) {}

  get isEmpty(): boolean {
    return this.idle.size === 0;
  }

  /** A spare that fails in `prepare` was dropped while it lay idle, and another is taken. */
  take(signal: AbortSignal, prepare: (connection: Connection) => Promise<unknown>): Promise<Connection> {
    const taken = this.prepared(prepare);
    return unlessAborted(taken, signal).catch((error) => {
      taken.then(this.end, () => {});
      throw error;
    });
  }

  private async prepared(prepare: (connection: Connection) => Promise<unknown>): Promise<Connection> {
    for (;;) {
      const spare = [...this.idle.keys()].at(-1);
      if (spare) this.forget(spare);
      const connection = spare ?? (await this.open());
      try {
        await prepare(connection);
        return connection;
      } catch (error) {
        await this.end(connection);
        if (!spare) throw error;
      }
    }
  }

  keep(connection: Connection): void {
    if (this.isClosed || this.idle.size >= MAX_SPARES) this.end(connection);
    else
      this.idle.set(
        connection,
        setTimeout(() => this.drop(connection), IDLE_MS),
      );
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.allSettled([...this.idle.keys()].map((connection) => this.drop(connection)));
  }

  private drop(connection: Connection): unknown {
    this.forget(connection);
    return this.end(connection);
  }

  private forget(connection: Connection): void {
    clearTimeout(this.idle.get(connection));
    this.idle.delete(connection);
  }
}
