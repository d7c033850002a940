import * as z from 'zod';
import { checkSchema } from '../catalog/checks/settings.js';
import { validate as runChecks } from '../catalog/checks/validate.js';
import { PinaxError } from '../model/errors.js';
import { holdsKindWith } from '../model/kinds.js';
import { counted, lines } from '../support/wording.js';
import { sourcesInput } from './inputs.js';
import { defineOperation } from './operation.js';
import { pageEnd, pageInputs, pageOf, pageOutputs, renderPageEnd } from './paging.js';
import { completenessNotice, sourceStates } from './source-states.js';
import { configuredSources } from './visible-sources.js';

export const validate = defineOperation({
  command: 'validate',
  description: 'Check the catalog as last scanned, and report each problem with its file and line.',
  input: z.strictObject({
    checks: z.array(checkSchema).optional(),
    sources: sourcesInput,
    strict: z.boolean().default(false).describe('Fail on warnings too'),
    ...pageInputs(100, 100_000),
  }),
  output: z.object({
    passed: z.boolean(),
    errors: z.number(),
    warnings: z.number(),
    summary: z.record(z.string(), z.number()).describe('How many issues each check found'),
    issues: z.array(
      z.object({
        check: checkSchema,
        severity: z.enum(['error', 'warning']),
        path: z.string(),
        line: z.number().optional(),
        message: z.string(),
      }),
    ),
    ...pageOutputs,
    notice: z.string().optional(),
  }),

  async run(context, input) {
    // A source that was never read has no issues, and that must not look like success.
    const withSchemas = configuredSources(context, input.sources).filter((source) =>
      holdsKindWith(source, 'hasSchema'),
    );
    for (const { name, surveyed_at, error } of await sourceStates(context, input.sources)) {
      // A server that is down for now is checked as it was last read, since its tables or tools have probably not
      // changed.
      if (surveyed_at && withSchemas.some((source) => source.name === name)) continue;
      if (error) throw notScanned(`${name} could not be read in full. ${error}`);
      if (!surveyed_at) throw notScanned(`${name} has not been scanned yet.`);
    }

    const settings = context.config.validate;
    const checks = input.checks?.length
      ? [...new Set(input.checks)]
      : checkSchema.options.filter((check) => settings.severity[check] !== 'off');
    const issues = await runChecks(context.reader(), checks, context.sources(input.sources), settings);
    const errors = issues.filter(({ severity }) => severity === 'error').length;
    return {
      passed: (input.strict ? issues.length : errors) === 0,
      errors,
      warnings: issues.length - errors,
      summary: Object.fromEntries(
        checks.map((check) => [check, issues.filter((issue) => issue.check === check).length]),
      ),
      issues: pageOf(issues, input),
      ...pageEnd(input, issues.length),
      // Drift also depends on the sources that were not asked for.
      notice: await completenessNotice(context, checks.includes('drift') ? undefined : input.sources),
    };
  },

  render(result) {
    const found = Object.entries(result.summary).flatMap(([check, count]) => (count > 0 ? `${count} ${check}` : []));
    return lines(
      ...result.issues.map(
        ({ path, line, severity, check, message }) =>
          `${path}${line ? `:${line}` : ''}: ${severity} ${check}: ${message}`,
      ),
      renderPageEnd(result),
      `${counted(result.errors, 'error')}, ${counted(result.warnings, 'warning')}${found.length > 0 ? ` (${found.join(', ')})` : ''}.`,
      result.notice,
    );
  },

  failed: (result) => !result.passed,
});

function notScanned(cause: string): PinaxError {
  return new PinaxError('source_unavailable', cause, 'Run `scan` first.');
}
