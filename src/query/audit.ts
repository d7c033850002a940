import type { Caller } from '../core/caller.js';
import { messageOf, PinaxError } from '../core/errors.js';
import type { AuditRecord, CatalogWriter } from '../store/writer.js';
import { shorten } from '../text/wording.js';

const DAY_MS = 86_400_000;
const MAX_ERROR_CHARS = 2000;

export function keptFrom(retentionDays: number): number {
  return Math.round(Date.now() - retentionDays * DAY_MS);
}

export type Audited = Pick<AuditRecord, 'operation' | 'statement' | 'params' | 'sources' | 'rows'>;

/** Does the work, and records what came of it. If the record can't be written, the result is withheld. */
export async function audited<Result>(
  { writer, retentionDays, caller }: { writer: CatalogWriter; retentionDays: number; caller: Caller },
  work: () => Promise<Result>,
  describe: () => Audited,
): Promise<Result> {
  const [at, started] = [Date.now(), performance.now()];
  let outcome: Pick<AuditRecord, 'outcome' | 'error'> = { outcome: 'ok' };
  try {
    return await work();
  } catch (error) {
    outcome = {
      outcome: error instanceof PinaxError ? error.code : 'failed',
      error: shorten(messageOf(error), MAX_ERROR_CHARS),
    };
    throw error;
  } finally {
    const durationMs = Number((performance.now() - started).toFixed(1));
    await writer.audit({ at, caller: caller.name, durationMs, ...describe(), ...outcome }, keptFrom(retentionDays));
  }
}
