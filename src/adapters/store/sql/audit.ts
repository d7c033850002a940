import type { AuditReader } from '../reader.js';
import type { AuditRecord } from '../writer.js';
import type { Row, Sql } from './database.js';
import { type ScopedReader, withoutNulls } from './scope.js';

/** Old records are deleted in batches, so that shortening the retention doesn't block other writes for long. */
const PRUNED_AT_ONCE = 1000;

export async function addAuditRecords(sql: Sql, records: AuditRecord[], keptFrom: number): Promise<number[]> {
  await sql.run(
    `DELETE FROM audit WHERE id IN (SELECT id FROM audit WHERE at < :keptFrom LIMIT ${PRUNED_AT_ONCE} FOR UPDATE SKIP LOCKED)`,
    { keptFrom },
  );
  await sql.update(
    'audit',
    records.flatMap((record) => (record.id === undefined ? [] : { id: record.id, ...rowOf(record) })),
  );
  const added = await sql.insert<{ id: number }>(
    'audit',
    records.filter(({ id }) => id === undefined).map(rowOf),
    'RETURNING id',
  );
  return added.map(({ id }) => id).sort((a, b) => a - b);
}

function rowOf({
  at,
  caller,
  operation,
  sources,
  outcome,
  error,
  rows,
  durationMs,
  statement,
  params,
}: AuditRecord): Row {
  return {
    at,
    caller,
    operation,
    outcome,
    error,
    rows,
    statement,
    params,
    sources: JSON.stringify(sources),
    duration_ms: durationMs,
  };
}

export function auditLog(scope: ScopedReader): AuditReader['auditLog'] {
  return async ({ beforeId = Number.MAX_SAFE_INTEGER, from, source, outcome }, limit) => {
    const rows = await scope.all<Omit<AuditRecord, 'sources'> & { id: number; sources: string }>(
      `SELECT id, at, caller, operation, sources, outcome, error, rows, duration_ms AS "durationMs", statement, params FROM audit
       WHERE id < :beforeId AND +at >= :from AND outcome = coalesce(:outcome, outcome) AND instr(sources, :source) > 0
       ORDER BY id DESC LIMIT :limit`,
      { beforeId, from, source: JSON.stringify(source) ?? '[', outcome, limit },
    );
    return rows.map((row) => ({ ...withoutNulls(row), sources: JSON.parse(row.sources) }));
  };
}
