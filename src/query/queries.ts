import type { AuditLog } from '../audit/audit-log.js';
import { onAbort } from '../core/abort.js';
import type { Caller } from '../core/caller.js';
import type { Cursor, Database } from '../core/database.js';
import { PinaxError } from '../core/errors.js';
import { OpenSources } from '../core/open-sources.js';
import type { ConfiguredSource } from '../core/source.js';
import type { Store } from '../store/store.js';
import type { Answer } from './execution.js';
import { checkShape, type Request } from './request.js';

const MAX_RUNNING = 20;
/** So that the timeout is ours, and reads the same on every engine. */
const SERVER_GRACE_MS = 1000;

export interface QuerySettings {
  query: { max_input_rows: number };
}

export interface Asker {
  caller: Caller;
  /** The sources that the caller may see. */
  sources: readonly string[];
  signal?: AbortSignal;
}

export interface Reading<Result> {
  /** The most rows that `read` takes. */
  maxRows: number;
  read(answer: Answer & { sources: string[] }): Promise<Result>;
}

/** The only way from a user's or a model's statement to a database. */
export class Queries {
  readonly databases: OpenSources<Database>;
  private readonly running = new Map<AbortController, Promise<unknown>>();
  private loaded?: Promise<typeof import('./execution.js')>;

  constructor(
    private readonly store: Store,
    private readonly audit: AuditLog,
    sources: readonly ConfiguredSource[],
    private readonly settings: () => QuerySettings,
  ) {
    this.databases = new OpenSources(sources, (source) => source.openDatabase());
  }

  /** Checks, runs and audits a request. Its rows can be read only until `reading` returns. */
  async run<Result>(request: Request, asker: Asker, reading: Reading<Result>): Promise<Result> {
    const stop = new AbortController();
    const facts: { sources: string[]; rows?: number } = { sources: [] };
    const { sql, collection, pipeline, inputs, params } = request;
    const result = this.audit.record(
      asker.caller,
      () => this.execute(request, asker, reading, stop, facts),
      () => ({
        operation: 'run_query',
        statement: sql !== undefined && !inputs ? sql : JSON.stringify({ sql, collection, pipeline, inputs }),
        params: params && JSON.stringify(params),
        ...facts,
      }),
    );
    this.running.set(stop, result);
    return result.finally(() => this.running.delete(stop));
  }

  /** Stops what runs. */
  async close(): Promise<void> {
    for (const stop of this.running.keys()) stop.abort(cancelled());
    await Promise.allSettled(this.running.values());
    await this.databases.replace([]);
  }

  private async execute<Result>(
    request: Request,
    asker: Asker,
    { maxRows, read }: Reading<Result>,
    stop: AbortController,
    facts: { sources: string[]; rows?: number },
  ): Promise<Result> {
    checkShape(request);
    if (asker.caller.role === 'read') throw new PinaxError('forbidden', `${asker.caller.name} may not run queries.`);
    if (this.running.size >= MAX_RUNNING)
      throw new PinaxError('busy', `${MAX_RUNNING} queries are running already.`, 'Try again when one has ended.');
    this.loaded ??= import('./execution.js');
    const { Execution } = await this.loaded;
    const timeoutMs = request.timeout_secs * 1000;
    const execution = new Execution(
      {
        sources: this.databases.configured.filter(({ name, dialect }) => dialect && asker.sources.includes(name)),
        reader: (sources) => this.store.reader(sources),
        database: (name) => this.databases.get(name),
        maxInputRows: this.settings().query.max_input_rows,
      },
      { signal: stop.signal, timeoutMs: timeoutMs + SERVER_GRACE_MS },
    );
    const timer = setTimeout(() => stop.abort(timedOut(request.timeout_secs)), timeoutMs);
    const stopListening = asker.signal && onAbort(asker.signal, () => stop.abort(cancelled()));
    try {
      stop.signal.throwIfAborted();
      const answer = await execution.open(request, maxRows);
      const tally = Object.assign(facts, { rows: 0 });
      return await read({ ...answer, rows: counting(answer.rows, tally), sources: [...execution.sources] });
    } catch (error) {
      throw stop.signal.reason ?? error;
    } finally {
      facts.sources = [...execution.sources];
      await execution.close();
      clearTimeout(timer);
      stopListening?.();
    }
  }
}

async function* counting(rows: Cursor['rows'], tally: { rows: number }): Cursor['rows'] {
  for await (const row of rows) {
    yield row;
    // A row at which the reader leaves was only a look ahead.
    tally.rows++;
  }
}

function cancelled(): PinaxError {
  return new PinaxError('cancelled', 'The query was cancelled.');
}

function timedOut(seconds: number): PinaxError {
  return new PinaxError('timeout', `The query was stopped after ${seconds} s.`, 'Narrow it, or raise `timeout_secs`.');
}
