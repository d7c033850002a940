import * as z from 'zod';
import { DUCKDB } from '../adapters/duckdb/dialect.js';
import { bindValues } from '../execution/computations/bind.js';
import { runnableComputation } from '../execution/computations/computation.js';
import { checkValues } from '../execution/computations/parameters.js';
import { receiptSchema, renderReceipt } from '../execution/computations/receipt.js';
import { PinaxError } from '../model/errors.js';
import { isStale } from '../model/staleness.js';
import { isSql } from '../sql/dialect.js';
import { lines } from '../support/wording.js';
import { findEntry } from './find-entry.js';
import { pathInput } from './inputs.js';
import { defineOperation } from './operation.js';
import { parseInput } from './parse-input.js';
import { queryRows, runQuery } from './run-query.js';
import { configuredSources } from './visible-sources.js';

export const runComputation = defineOperation({
  command: 'compute',
  role: 'query',
  description: 'Run the sanctioned SQL of an Attested Computation page. Prefer it to SQL of your own.',
  positional: ['path'],
  needs: ({ isQueryable, dialect }) => isQueryable && isSql(dialect),
  input: z.strictObject({
    path: pathInput,
    values: z.record(z.string(), z.unknown()).default({}).describe('For its parameters, by name'),
    ...runQuery.input.pick({ max_rows: true, timeout_secs: true }).shape,
  }),
  output: runQuery.output.extend({ receipt: receiptSchema }),

  async run(context, { path, values: given, ...limits }) {
    const entry = await findEntry(context, path);
    const { sql, parameters, source } = await runnableComputation(entry, configuredSources(context), context.reader());
    const values = checkValues(parameters, given);
    const statement = bindValues(sql, parameters, values, isSql(source.dialect) ? source.dialect : DUCKDB);
    const ranAt = new Date().toISOString();
    const request = parseInput(runQuery, { ...statement, source: source.name, ...limits });
    const result = await queryRows(context, request, 'run_computation').catch((error) => {
      if (!entry.isDrifted || !(error instanceof PinaxError) || error.code !== 'query_failed') throw error;
      throw new PinaxError(
        error.code,
        error.message,
        `${entry.path} no longer fits the schema. \`validate\` says where.`,
      );
    });
    const receipt = {
      path: entry.path,
      content_hash: entry.hash,
      executed_sql: statement.sql,
      values: Object.fromEntries(values),
      params: statement.params,
      source: source.name,
      ran_at: ranAt,
      status: entry.status ?? 'stable',
      trust: entry.trust ?? 'unverified',
      stale: isStale(entry),
      drifted: entry.isDrifted === true,
      attester_ran: false as const,
    };
    return { ...result, receipt };
  },

  render: ({ receipt, ...result }) => lines(runQuery.render(result), renderReceipt(receipt), receipt.executed_sql),
});
