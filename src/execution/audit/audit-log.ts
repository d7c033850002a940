// The audit log: who ran which query or tool, and with what outcome. Callers wrap their work in `AuditLog.record`, and
// the `audit` command reads the records.

import type { AuditRecord, CatalogWriter } from '../../adapters/store/writer.js';
import type { Caller } from '../../model/caller.js';
import { messageOf, PinaxError } from '../../model/errors.js';
import { createMutex } from '../../support/mutex.js';
import { shorten } from '../../support/wording.js';

const DAY_MS = 86_400_000;
const MAX_ERROR_CHARS = 2000;

/** The time before which records are deleted, in milliseconds since the epoch. */
export function retentionCutoff(retentionDays: number): number {
  return Math.round(Date.now() - retentionDays * DAY_MS);
}

/** What a caller records about its work. It sets `outcome` only for a failure that was returned and not thrown. */
export type AuditDetails = Pick<AuditRecord, 'operation' | 'statement' | 'params' | 'sources' | 'rows'> &
  Partial<Outcome>;
type Outcome = Pick<AuditRecord, 'outcome' | 'error'>;

/**
 * A result is returned only after its record is stored. Records that arrive during a write are batched into the next
 * one. While records can't be written, no new work starts.
 */
export class AuditLog {
  private unwritten: AuditRecord[] = [];
  private readonly inTurn = createMutex();
  private hasFailed = false;

  constructor(
    private readonly writer: Pick<CatalogWriter, 'audit'>,
    private readonly retentionDays: () => number,
  ) {}

  /**
   * Runs `work` and records its outcome. Work that has effects before it ends, such as streaming rows or calling a
   * tool, must first await `recordStart`. The record is then completed at the end.
   */
  async record<Result>(
    caller: Caller,
    work: (recordStart: () => Promise<void>) => Promise<Result>,
    describe: (result?: Result) => AuditDetails,
  ): Promise<Result> {
    if (this.hasFailed) await this.flush();
    const started = performance.now();
    const record = { at: Date.now(), caller: caller.name } as AuditRecord;
    const write = (facts: AuditDetails & Outcome): Promise<void> => {
      const durationMs = Number((performance.now() - started).toFixed(1));
      Object.assign(record, facts, { durationMs, error: facts.error && shorten(facts.error, MAX_ERROR_CHARS) });
      if (!this.unwritten.includes(record)) this.unwritten.push(record);
      return this.flush();
    };

    let result: Result;
    try {
      result = await work(() => write({ ...describe(), outcome: 'started' }));
    } catch (error) {
      // An error message may quote a row, so the error is also thrown only after its record is stored.
      await write({
        ...describe(),
        outcome: error instanceof PinaxError ? error.code : 'failed',
        error: messageOf(error),
      });
      throw error;
    }
    await write({ outcome: 'ok', ...describe(result) });
    return result;
  }

  flush(): Promise<void> {
    return this.inTurn(() => this.writeAll());
  }

  private async writeAll(): Promise<void> {
    const records = this.unwritten.splice(0);
    if (records.length === 0) return;
    try {
      const ids = await this.writer.audit(records, retentionCutoff(this.retentionDays()));
      // Remember the ids of new records, so that a later write updates them.
      for (const [at, record] of records.filter(({ id }) => id === undefined).entries()) record.id = ids[at];
      this.hasFailed = false;
    } catch (error) {
      this.unwritten.unshift(...records);
      this.hasFailed = true;
      throw error;
    }
  }
}
