import type { z } from 'zod';
import { PinaxError } from '../model/errors.js';
import { describeProblem, problemOf } from '../support/problems.js';
import { isRecord } from '../support/records.js';

export function parseInput<Input extends z.ZodObject>(
  { input: schema }: { input: Input },
  given: unknown,
): z.output<Input> {
  // Models often send null for what they mean to leave out.
  const input = isRecord(given)
    ? Object.fromEntries(Object.entries(given).filter(([, value]) => value !== null))
    : (given ?? {});
  const parsed = schema.safeParse(input);
  if (parsed.success) return parsed.data;
  const problem = problemOf(parsed.error, schema, input);
  throw new PinaxError('invalid_input', describeProblem(problem, 'The input'), problem.hint);
}
