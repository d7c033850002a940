import { takingTurns } from '../../adapters/store/turns.js';
import type { AuditRecord, CatalogWriter } from '../../adapters/store/writer.js';
import type { Caller } from '../../model/caller.js';
import { messageOf, PinaxError } from '../../model/errors.js';
import { shorten } from '../../support/wording.js';

const DAY_MS = 86_400_000;
const MAX_ERROR_CHARS = 2000;

export function keptFrom(retentionDays: number): number {
  return Math.round(Date.now() - retentionDays * DAY_MS);
}

/** It may name an outcome of its own, for a failure that came as a result. */
export type Audited = Pick<AuditRecord, 'operation' | 'statement' | 'params' | 'sources' | 'rows'> & Partial<Outcome>;
type Outcome = Pick<AuditRecord, 'outcome' | 'error'>;

/**
 * Nothing is handed over before its record is in the store. Records that come while one is being written go in together.
 * While they can't be written, no more work starts.
 */
export class AuditLog {
  private unwritten: AuditRecord[] = [];
  private readonly inTurn = takingTurns();
  private hasFailed = false;

  constructor(
    private readonly writer: Pick<CatalogWriter, 'audit'>,
    private readonly retentionDays: () => number,
  ) {}

  /**
   * Does the work, and records what came of it. Work that has effects before it ends, as by streaming rows or calling a tool,
   * first awaits `recordStart`. Its record is then completed at the end.
   */
  async record<Result>(
    caller: Caller,
    work: (recordStart: () => Promise<void>) => Promise<Result>,
    describe: (result?: Result) => Audited,
  ): Promise<Result> {
    if (this.hasFailed) await this.flush();
    const [at, started] = [Date.now(), performance.now()];
    const record = { at, caller: caller.name } as AuditRecord;
    const write = (facts: Audited & Outcome): Promise<void> => {
      const durationMs = Number((performance.now() - started).toFixed(1));
      Object.assign(record, facts, { durationMs, error: facts.error && shorten(facts.error, MAX_ERROR_CHARS) });
      if (!this.unwritten.includes(record)) this.unwritten.push(record);
      return this.flush();
    };

    let result: Result;
    try {
      result = await work(() => write({ ...describe(), outcome: 'started' }));
    } catch (error) {
      // An error may quote a row, so it too waits for its record.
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
      const ids = await this.writer.audit(records, keptFrom(this.retentionDays()));
      for (const [at, record] of records.filter(({ id }) => id === undefined).entries()) record.id = ids[at];
      this.hasFailed = false;
    } catch (error) {
      this.unwritten.unshift(...records);
      this.hasFailed = true;
      throw error;
    }
  }
}
