import { unlessAborted } from '../../support/abort.js';

const MAX_IDLE = 4;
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

  /**
   * Returns a connection on which `prepare` has succeeded. If it fails on an idle connection, the server has probably
   * dropped that one, so the next is tried.
   */
  take(signal: AbortSignal, prepare: (connection: Connection) => Promise<unknown>): Promise<Connection> {
    const taken = this.takePrepared(prepare);
    return unlessAborted(taken, signal).catch((error) => {
      taken.then(this.end, () => {});
      throw error;
    });
  }

  private async takePrepared(prepare: (connection: Connection) => Promise<unknown>): Promise<Connection> {
    for (;;) {
      const reused = [...this.idle.keys()].at(-1);
      if (reused) this.forget(reused);
      const connection = reused ?? (await this.open());
      try {
        await prepare(connection);
        return connection;
      } catch (error) {
        await this.end(connection);
        if (!reused) throw error;
      }
    }
  }

  /** Takes back a connection that can be used again. */
  keep(connection: Connection): void {
    if (this.isClosed || this.idle.size >= MAX_IDLE) {
      this.end(connection);
      return;
    }
    const expiry = setTimeout(() => this.drop(connection), IDLE_MS);
    this.idle.set(connection, expiry);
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
