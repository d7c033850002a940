// Turns a zod error into one plain sentence, with a hint where there is one.
import * as z from 'zod';
import { suggest } from './nearest.js';

/** What is wrong at one place in an input. The message continues a sentence that starts with the place. */
export interface Problem {
  path: string[];
  message: string;
  hint?: string;
}

const TYPE_NAMES: Record<string, string> = {
  string: 'text',
  int: 'a whole number',
  number: 'a number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a set of keys and values',
  record: 'a set of keys and values',
};

const SIZE_UNITS: Record<string, string> = { string: ' characters', array: ' items' };

/** Picks the one problem to report. An unknown key comes first, since a mistyped key also causes a missing one. */
export function problemOf(error: z.ZodError, schema: z.ZodType, input: unknown): Problem {
  const issue = error.issues.find(({ code }) => code === 'unrecognized_keys') ?? error.issues[0];
  const path = issue?.path.map(String) ?? [];
  const value = path.reduce((parent, key) => Object(parent)[key], input);
  if (value === undefined) return { path, message: 'is missing' };
  switch (issue?.code) {
    case 'unrecognized_keys': {
      const [key = ''] = issue.keys;
      return { path: [...path, key], message: 'is not a known key', hint: suggest(key, keysAt(schema, path)) };
    }
    case 'invalid_value':
      return {
        path,
        message: `can't be ${JSON.stringify(value)}`,
        hint: suggest(String(value), issue.values.map(String)),
      };
    case 'invalid_type':
      return { path, message: `must be ${TYPE_NAMES[issue.expected] ?? issue.expected}` };
    case 'too_small':
      if (typeof value !== 'number') return { path, message: "can't be empty" };
      return { path, message: `must be ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}` };
    case 'too_big':
      return { path, message: `is past the limit of ${issue.maximum}${SIZE_UNITS[issue.origin] ?? ''}` };
    default:
      return { path, message: issue?.code === 'custom' ? issue.message : `is not valid: ${issue?.message}` };
  }
}

/** `whole` names the input, for a problem that has no path. */
export function describeProblem({ path, message }: Problem, whole: string): string {
  return `${path.length > 0 ? `\`${path.join('.')}\`` : whole} ${message}.`;
}

function keysAt(schema: z.ZodType, path: string[]): string[] {
  let node: z.core.JSONSchema._JSONSchema | undefined = z.toJSONSchema(schema, { io: 'input' });
  for (const key of path)
    node = typeof node === 'object' ? (node.properties?.[key] ?? node.additionalProperties) : undefined;
  return typeof node === 'object' ? Object.keys(node.properties ?? {}) : [];
}
