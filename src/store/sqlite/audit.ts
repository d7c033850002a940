import type { ProgressReader } from '../reader.js';
import type { AuditRecord } from '../writer.js';
import type { Connection } from './connection.js';
import { type Scope, withoutNulls } from './scope.js';

/** So that a shortened retention doesn't hold the lock for long. */
const PRUNED_AT_ONCE = 1000;

export function addAuditRecords(sql: Connection, records: AuditRecord[], keptFrom: number): void {
  sql.run('DELETE FROM audit WHERE id IN (SELECT id FROM audit WHERE at < ? LIMIT ?)', keptFrom, PRUNED_AT_ONCE);
  for (const record of records)
    sql.run(
      `INSERT INTO audit (at, caller, operation, sources, outcome, error, rows, duration_ms, statement, params)
     VALUES (:at, :caller, :operation, :sources, :outcome, :error, :rows, :durationMs, :statement, :params)`,
      { error: null, rows: null, params: null, ...record, sources: JSON.stringify(record.sources) },
    );
}

export function auditLog(scope: Scope): ProgressReader['auditLog'] {
  return async ({ beforeId = Number.MAX_SAFE_INTEGER, from, source = null, outcome = null }, limit) =>
    scope
      .all<Omit<AuditRecord, 'sources'> & { id: number; sources: string }>(
        `SELECT id, at, caller, operation, sources, outcome, error, rows, duration_ms AS durationMs, statement, params FROM audit
         WHERE id < :beforeId AND +at >= :from AND outcome = coalesce(:outcome, outcome)
           AND (:source IS NULL OR :source IN (SELECT value FROM json_each(sources)))
         ORDER BY id DESC LIMIT :limit`,
        { beforeId, from, source, outcome, limit },
      )
      .map((row) => ({ ...withoutNulls(row), sources: JSON.parse(row.sources) }));
}
