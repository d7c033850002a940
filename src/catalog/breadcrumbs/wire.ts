import * as z from 'zod';

export const MAX_TAG_CHARS = 512;
export const MAX_LISTED = 1000;

const name = z.string().min(1).max(MAX_TAG_CHARS);
const anyCase = <const Values extends string>(...values: [Values, ...Values[]]): z.ZodType<Values, Values> =>
  // Responses have these values capitalized, and clients send back what they have read.
  z.preprocess((value: Values) => (typeof value === 'string' ? value.toLowerCase() : value), z.enum(values));

/** Unknown keys are ignored, and null leaves a field as it is. */
export const patchSchema = z.object({
  title: z.string().max(10_000).optional(),
  tags: z.array(name).max(200).optional(),
  context: z.unknown().optional().describe('Any JSON. A patch replaces it whole'),
  schema_name: name.optional(),
  description: z.string().max(100_000).optional(),
  semantic_version: name.optional(),
  llm_hints: z.unknown().optional().describe('Kept, but not applied'),
  visibility: anyCase('public', 'team', 'private').optional().describe('A label: it restricts nobody'),
  sensitivity: anyCase('low', 'pii', 'secret').optional().describe('A label: it restricts nobody'),
  ttl: z.iso
    .datetime({ offset: true, error: 'must be a time such as 2030-06-30T14:00:00Z' })
    .optional()
    .describe('When it is deleted'),
});
export const creationSchema = patchSchema.extend({ context: z.unknown().nonoptional().describe('Any JSON') });

export type BreadcrumbPatch = z.input<typeof patchSchema>;
export type BreadcrumbCreation = z.input<typeof creationSchema>;

export const listItemSchema = z.object({
  id: z.uuid(),
  title: z.string(),
  tags: z.array(z.string()),
  schema_name: z.string().nullable(),
  version: z.int(),
  updated_at: z.string(),
});

export const contextViewSchema = listItemSchema.extend({
  description: z.string().nullable(),
  semantic_version: z.string().nullable(),
  llm_hints: z.unknown(),
  context: z.unknown(),
});

export const fullViewSchema = contextViewSchema.extend({
  owner_id: z.uuid().describe('The same for all breadcrumbs of a store'),
  visibility: z.string(),
  sensitivity: z.string(),
  checksum: z.string(),
  size_bytes: z.int(),
  created_at: z.string(),
  created_by: z.string(),
  updated_by: z.string(),
  ttl: z.string().nullable(),
  ttl_type: z.string().nullable(),
  ttl_config: z.null(),
  ttl_source: z.null(),
  read_count: z.null(),
  embedding: z.null(),
});

export const versionSchema = z.object({
  version: z.int(),
  updated_at: z.string(),
  updated_by: z.string(),
  context: z.unknown(),
});
