import type { Caller } from '../core/caller.js';
import { messageOf, PinaxError } from '../core/errors.js';
import type { AuditRecord, CatalogWriter } from '../store/writer.js';
import { shorten } from '../text/wording.js';

const DAY_MS = 86_400_000;
const MAX_ERROR_CHARS = 2000;
const WRITE_AFTER_MS = 100;
const MAX_UNWRITTEN = 500;

export function keptFrom(retentionDays: number): number {
  return Math.round(Date.now() - retentionDays * DAY_MS);
}

/** It may name an outcome of its own, for a failure that came as a result. */
export type Audited = Pick<AuditRecord, 'operation' | 'statement' | 'params' | 'sources' | 'rows'> & Partial<Outcome>;
type Outcome = Pick<AuditRecord, 'outcome' | 'error'>;

/**
 * Writes records just after their answers, several at once, so that no answer waits for the store's lock.
 * While they can't be written, no more work starts.
 */
export class AuditLog {
  private unwritten: AuditRecord[] = [];
  private writing: Promise<void> = Promise.resolve();
  private timer?: NodeJS.Timeout;
  private hasFailed = false;

  constructor(
    private readonly writer: Pick<CatalogWriter, 'audit'>,
    private readonly retentionDays: () => number,
  ) {}

  /** Does the work, and records what came of it. */
  async record<Result>(
    caller: Caller,
    work: () => Promise<Result>,
    describe: (result?: Result) => Audited,
  ): Promise<Result> {
    if (this.hasFailed || this.unwritten.length >= MAX_UNWRITTEN) await this.flush();
    const [at, started] = [Date.now(), performance.now()];
    let result: Result | undefined;
    let failure: Outcome | undefined;
    try {
      result = await work();
      return result;
    } catch (error) {
      failure = { outcome: error instanceof PinaxError ? error.code : 'failed', error: messageOf(error) };
      throw error;
    } finally {
      const durationMs = Number((performance.now() - started).toFixed(1));
      const record = { at, caller: caller.name, durationMs, outcome: 'ok', ...describe(result), ...failure };
      this.unwritten.push({ ...record, error: record.error && shorten(record.error, MAX_ERROR_CHARS) });
      // The next call meets this failure again, and reports it.
      this.timer ??= setTimeout(() => this.flush().catch(() => {}), WRITE_AFTER_MS);
    }
  }

  flush(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    const write = (): Promise<void> => this.write();
    this.writing = this.writing.then(write, write);
    return this.writing;
  }

  private async write(): Promise<void> {
    const records = [...this.unwritten];
    if (records.length === 0) return;
    try {
      await this.writer.audit(records, keptFrom(this.retentionDays()));
      this.unwritten = this.unwritten.slice(records.length);
      this.hasFailed = false;
    } catch (error) {
      this.hasFailed = true;
      throw error;
    }
  }
}
