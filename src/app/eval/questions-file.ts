import { isNode } from 'yaml';
import * as z from 'zod';
import { PinaxError } from '../../model/errors.js';
import { suggest } from '../../support/nearest.js';
import { describeProblem, problemOf } from '../../support/problems.js';
import { parseYaml, readConfigText } from '../config/file.js';

const EXAMPLE = 'Write a list of items, each with a `question` and its `sql` or `tables`.';

const text = z.string().trim().min(1);

const questionSchema = z
  .strictObject({
    id: z.union([text, z.number()], 'must be text').optional(),
    question: text.max(10_000),
    sql: text.optional(),
    tables: z
      .preprocess((given) => (typeof given === 'string' ? given.split(',') : given), z.array(text).min(1))
      .optional(),
    source: text.optional(),
    ordered: z.boolean().optional(),
  })
  .refine(({ sql, tables }) => sql ?? tables, 'needs `sql` or `tables`');

const fileSchema = z.strictObject({ source: text.optional(), questions: z.array(questionSchema).min(1) });

export type TeamQuestion = z.output<typeof questionSchema> & { line: number };

/** Reads a list of questions, which may stand alone or under `questions`. An error names the line. */
export function readQuestions(file: string): TeamQuestion[] {
  try {
    return parseQuestions(file, readConfigText(file));
  } catch (error) {
    if (!(error instanceof PinaxError)) throw error;
    const quoting = /YAML/.test(error.message)
      ? 'Put a text that has `: ` or starts with a sign in quotes, or on the lines after a `|`.'
      : undefined;
    throw new PinaxError('invalid_input', error.message, quoting ?? error.hint);
  }
}

function parseQuestions(file: string, saved: string): TeamQuestion[] {
  const { written, document, refuse } = parseYaml(file, saved);
  const isList = Array.isArray(written);
  const whole = isList ? { questions: written } : written;
  const offsetOf = (path: (string | number)[]): number => {
    const node = document.getIn(isList ? path.slice(1) : path, true);
    if (isNode(node)) return node.range?.[0] ?? 0;
    return path.length > 1 ? offsetOf(path.slice(0, -1)) : 0;
  };
  const parsed = fileSchema.safeParse(whole);
  if (parsed.success)
    return parsed.data.questions.map((question, at) => ({
      ...question,
      source: question.source ?? parsed.data.source,
      line: saved.slice(0, offsetOf(['questions', at])).split('\n').length,
    }));

  const problem = problemOf(parsed.error, fileSchema, whole);
  const [, index, ...key] = problem.path;
  const message =
    index === undefined
      ? describeProblem(problem, 'The file')
      : describeProblem({ ...problem, path: key }, 'This item');
  const keys = Object.keys(questionSchema.shape);
  const isUnknownKey = key.length === 1 && !keys.includes(key[0] ?? '');
  return refuse(
    offsetOf(problem.path),
    message,
    isUnknownKey ? suggest(key[0] ?? '', keys) : (problem.hint ?? EXAMPLE),
  );
}
