import * as z from 'zod';
import { retentionCutoff } from '../execution/audit/audit-log.js';
import { PinaxError } from '../model/errors.js';
import { instantOf } from '../model/staleness.js';
import { counted, lines, oneLine, shorten } from '../support/wording.js';
import { defineOperation } from './operation.js';
import { pageInputs, pageOutputs, renderPageEnd } from './paging.js';

/** This is a command only, and not an MCP tool or HTTP route, because the log holds every caller's statements. */
export const auditLog = defineOperation({
  command: 'audit',
  role: 'admin',
  description: 'Show who ran what, refusals included, newest first.',
  input: z.strictObject({
    since: z.string().optional().describe('From this ISO time on'),
    source: z.string().optional(),
    outcome: z.string().optional().describe("ok, or an error's code"),
    ...pageInputs(50, 1000),
  }),
  output: z.object({
    records: z.array(
      z.object({
        id: z.number(),
        at: z.string(),
        caller: z.string(),
        operation: z.string(),
        sources: z.array(z.string()),
        statement: z.string(),
        params: z.string().optional(),
        outcome: z.string(),
        error: z.string().optional(),
        rows: z.number().optional(),
        duration_ms: z.number(),
      }),
    ),
    ...pageOutputs,
  }),

  async run(context, { since, source, outcome, limit, cursor }) {
    const from = since === undefined ? 0 : instantOf(since);
    if (from === undefined)
      throw new PinaxError('invalid_input', '`since` is not a time such as 2030-06-30T14:00:00Z.');
    const range = {
      from: Math.max(from, retentionCutoff(context.config.audit.retention_days)),
      source,
      outcome,
      beforeId: cursor ? Number(cursor) : undefined,
    };
    await context.audit.flush();
    const found = await context.reader().auditLog(range, limit + 1);
    const records = found
      .slice(0, limit)
      .map(({ at, durationMs, ...record }) => ({ ...record, at: new Date(at).toISOString(), duration_ms: durationMs }));
    const truncated = found.length > limit;
    return { records, truncated, next_cursor: truncated ? String(records.at(-1)?.id) : undefined };
  },

  render: (result) =>
    lines(
      ...result.records.map(
        ({ at, caller, operation, sources, outcome, rows, duration_ms, statement, params, error }) => {
          const rowCount = rows === undefined || error ? '' : `${counted(rows, 'row')}, `;
          const heading = `${at} ${caller} ${operation} on ${sources.join(', ') || 'no source'}: ${outcome}, ${rowCount}${duration_ms} ms`;
          const details = [statement, params, error].map((text) => text && `  ${shorten(oneLine(text), 300)}`);
          return lines(heading, ...details);
        },
      ),
      result.records.length === 0 && 'The audit log has no such record.',
      renderPageEnd(result),
    ),
});
