import { isDeepStrictEqual } from 'node:util';
import { PinaxError } from '../../model/errors.js';
import type { CallOptions, ToolResult } from '../../model/tool.js';
import { Connection, type ListedTool } from './connection.js';
import { Faults, isAnswer, isSessionRefused, isTimeout } from './faults.js';
import type { McpSettings } from './settings.js';

const BACKOFF_MS = { first: 1000, longest: 600_000 };
/** Someone who has just mended a server needn't wait out a long backoff. */
const LONGEST_REFUSAL_MS = 5000;
/** A server that has run for this long starts its backoff anew. */
const SOUND_AFTER_MS = 60_000;

/** Some servers announce a change whenever they are listed. */
const ANNOUNCEMENTS = { burst: 10, everyMs: 10_000 };

export interface Listing {
  tools: ListedTool[];
  serverVersion?: string;
}

interface Running {
  connection: Connection;
  opened: Promise<void>;
  startedAt: number;
  /** Absent once the server has announced a change. */
  listing?: Listing;
}

/** Keeps one server for all who use it: starts it on demand, ends it when idle, and restarts it with backoff. */
export class ToolServer {
  /** Called whenever the catalog should list it again. */
  onChange?: () => void;
  private readonly faults: Faults;
  private readonly endings = new Set<Promise<void>>();
  private running?: Running;
  private down?: { error: PinaxError; until: number };
  private failures = 0;
  private uses = 0;
  private announcedUntil = 0;
  private announcing?: NodeJS.Timeout;
  /** Until the end of idling, or the next try. */
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly name: string,
    private readonly settings: McpSettings,
    secrets: string[],
  ) {
    this.faults = new Faults(name, settings, secrets);
  }

  /** Asks the server anew. */
  async list(): Promise<Listing> {
    const earlier = this.running;
    if (this.settings.url && earlier && this.uses === 0) {
      // A server that was restarted has forgotten the conversation, which is no fault.
      const listing = earlier.connection.isDeaf ? undefined : await this.use(listOn).catch(() => undefined);
      if (listing) return listing;
      if (this.uses === 0) this.end(earlier);
    }
    return this.use((running) =>
      listOn(running).catch((error) => {
        // A program that does one thing at a time may only be busy.
        throw this.uses > 1 && isTimeout(error)
          ? this.faults.unavailable(error, running.connection)
          : this.fail(running, error);
      }),
    );
  }

  /** The list as last seen, if nothing has changed since. */
  async known(): Promise<Listing> {
    if (this.running?.listing) return this.running.listing;
    const listing = await this.list();
    this.onChange?.();
    return listing;
  }

  async call(
    tool: ListedTool,
    input: Record<string, unknown>,
    options: CallOptions,
    isFirstTry = true,
  ): Promise<ToolResult> {
    const result = await this.use((running) =>
      running.connection.call(tool, input, options).catch((error) => {
        if (options.signal?.aborted) throw options.signal.reason;
        if (!isFirstTry || !running.connection.hasSession || !isSessionRefused(error))
          throw this.callFault(error, running);
        this.end(running);
      }),
    );
    if (result) return result;
    // The call did not run. It goes to the restarted server only if that still has the same tool.
    const { tools } = await this.known();
    if (tools.some((listed) => isDeepStrictEqual(listed, tool))) return this.call(tool, input, options, false);
    throw new PinaxError(
      'conflict',
      `${this.name} was restarted, and the tool has changed. It did not run.`,
      'Call it again.',
    );
  }

  async close(): Promise<void> {
    this.onChange = undefined;
    this.down = {
      error: new PinaxError('source_unavailable', `${this.name} was closed.`),
      until: Number.POSITIVE_INFINITY,
    };
    clearTimeout(this.timer);
    if (this.running) this.end(this.running);
    await Promise.all(this.endings);
  }

  private async use<Result>(work: (running: Running) => Promise<Result>): Promise<Result> {
    if (this.down && Date.now() < this.down.until) throw this.down.error;
    clearTimeout(this.timer);
    this.running ??= this.start();
    const { running } = this;
    this.uses++;
    try {
      await running.opened;
      return await work(running);
    } finally {
      if (--this.uses === 0 && this.running) this.after(this.settings.idle_secs * 1000, () => this.idle());
    }
  }

  private start(): Running {
    const connection = new Connection(this.settings, {
      doubt: () => this.doubt(running),
      closed: () => void this.fail(running, new Error('the connection was closed')),
    });
    const opened = connection.open().catch((error) => {
      throw this.fail(running, error);
    });
    const running: Running = { connection, opened, startedAt: Date.now() };
    return running;
  }

  private doubt(running: Running): void {
    running.listing = undefined;
    if (running !== this.running || this.announcing) return;
    const now = Date.now();
    this.announcedUntil =
      Math.max(this.announcedUntil, now - ANNOUNCEMENTS.burst * ANNOUNCEMENTS.everyMs) + ANNOUNCEMENTS.everyMs;
    const announce = (): void => {
      this.announcing = undefined;
      this.onChange?.();
    };
    this.announcing = setTimeout(announce, Math.max(0, this.announcedUntil - now)).unref();
  }

  private idle(): void {
    // An open URL costs next to nothing, and not every server announces its changes.
    if (this.settings.url && this.onChange) this.onChange();
    else if (this.running) this.end(this.running);
  }

  private callFault(error: unknown, running: Running): PinaxError {
    if (isTimeout(error)) {
      // Tells a slow tool from a server that hangs, once this call has left.
      setImmediate(() => this.list().catch(() => {}));
      return this.faults.timedOut();
    }
    if (isAnswer(error)) return this.faults.answered(error);
    this.doubt(running);
    return this.faults.unavailable(
      error,
      running.connection,
      'The call may or may not have run, and was not repeated.',
    );
  }

  private fail(running: Running, cause: unknown): PinaxError {
    const error = this.faults.unavailable(cause, running.connection);
    if (running !== this.running) return error;
    this.end(running);
    if (Date.now() - running.startedAt > SOUND_AFTER_MS + this.settings.connect_timeout_secs * 1000) this.failures = 0;
    const backoff = Math.min(BACKOFF_MS.longest, BACKOFF_MS.first * 2 ** this.failures++);
    this.down = { error, until: Date.now() + Math.min(backoff, LONGEST_REFUSAL_MS) };
    this.after(backoff, () => {
      this.down = undefined;
      this.onChange?.();
    });
    this.onChange?.();
    return error;
  }

  private end(running: Running): void {
    if (running !== this.running) return;
    this.running = undefined;
    const ending = running.connection.close().finally(() => this.endings.delete(ending));
    this.endings.add(ending);
  }

  private after(ms: number, then: () => void): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(then, ms).unref();
  }
}

async function listOn(running: Running): Promise<Listing> {
  const { connection } = running;
  running.listing = { tools: await connection.list(), serverVersion: connection.serverVersion };
  return running.listing;
}
