import { expect, test } from 'vitest';
import * as z from 'zod';
import { problemOf } from './problems.js';

test.each([
  [z.number().positive(), 0, 'must be more than 0'],
  [z.int().min(1), 0, 'must be at least 1'],
  [z.int().min(1), -1e20, `must be at least ${Number.MIN_SAFE_INTEGER}`],
  [z.string().min(1), '', "can't be empty"],
])('says what a value that is too small must be: %#', (schema, value, message) => {
  const { error = new z.ZodError([]) } = schema.safeParse(value);
  expect(problemOf(error, schema, value).message).toBe(message);
});
