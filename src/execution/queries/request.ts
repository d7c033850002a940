import * as z from 'zod';
import { PinaxError } from '../../model/errors.js';

const MAX_STATEMENT_CHARS = 1_000_000;
const MAX_PIPELINE_DEPTH = 100;
const MAX_INPUTS = 20;

const ROUNDED = 'is too large for a JSON number, and may have been rounded';
const isRounded = (value: unknown): boolean =>
  Number.isInteger(value) && !Number.isSafeInteger(value) && Math.abs(Number(value)) < 2 ** 64;

function faultIn(value: unknown, depth = 0): string | undefined {
  if (isRounded(value)) return `has a number that ${ROUNDED}: write {"$numberLong": "DIGITS"}`;
  if (typeof value !== 'object' || value === null) return undefined;
  if (depth > MAX_PIPELINE_DEPTH) return `is nested more than ${MAX_PIPELINE_DEPTH} deep`;
  return Object.values(value)
    .map((item) => faultIn(item, depth + 1))
    .find(Boolean);
}

export const cellSchema = z.union([z.string(), z.number(), z.boolean(), z.null()]);

const partSchema = z.strictObject({
  // Some engines stop reading at a NUL, and others go on.
  sql: z
    .string()
    .max(MAX_STATEMENT_CHARS)
    .refine((sql) => !sql.includes('\0'), 'has a NUL character')
    .optional(),
  source: z.string().optional().describe('Run it there unchanged. Without it, the tables decide'),
  params: z
    .array(cellSchema.refine((value) => !isRounded(value), `${ROUNDED}: give it as text`))
    .max(10_000)
    .optional()
    .describe('For $1 in PostgreSQL, and ? elsewhere'),
  collection: z.string().min(1).max(4096).optional().describe('For MongoDB, in place of sql'),
  pipeline: z
    .array(z.record(z.string(), z.unknown()))
    .max(1000)
    .superRefine((pipeline, context) => {
      const fault =
        faultIn(pipeline) ??
        (JSON.stringify(pipeline).length > MAX_STATEMENT_CHARS
          ? `is past the limit of ${MAX_STATEMENT_CHARS} characters`
          : undefined);
      if (fault) context.addIssue(fault);
    })
    .optional()
    .describe('Aggregation stages, in Extended JSON'),
});
export type StatementRequest = z.output<typeof partSchema>;

export const requestSchema = partSchema.extend({
  inputs: z
    .record(z.string(), partSchema)
    .refine((inputs) => Object.keys(inputs).length <= MAX_INPUTS, `is past the limit of ${MAX_INPUTS} items`)
    .meta({ isOutlined: true })
    .optional()
    .describe(
      '{name: {source, sql} or {collection, pipeline}}: each runs on its own engine, and is then a table for sql',
    ),
  timeout_secs: z.number().positive().max(3600).default(30),
});
export type QueryRequest = z.output<typeof requestSchema>;

/** Refuses fields that don't go together, which the schema of a flat object can't express. */
export function checkRequest({
  sql,
  source,
  params,
  collection,
  pipeline,
  inputs,
}: StatementRequest & Pick<QueryRequest, 'inputs'>): void {
  const fault = [
    (sql === undefined) === (collection === undefined) &&
      'Give either `sql`, or for MongoDB a `collection` and a `pipeline`.',
    pipeline && !collection && 'A `pipeline` needs a `collection`.',
    params?.length && collection && 'A pipeline takes no `params`.',
    Object.keys(inputs ?? {}).length > 0 &&
      (source !== undefined || collection) &&
      'With `inputs`, give `sql` that joins them, and each its own `source`.',
  ].find(Boolean);
  if (fault) throw new PinaxError('invalid_input', fault);
  for (const input of Object.values(inputs ?? {})) checkRequest(input);
}
