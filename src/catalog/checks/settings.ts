import * as z from 'zod';

export const checkSchema = z.enum([
  'orphan',
  'broken_link',
  'missing_index',
  'duplicate_id',
  'circular_reference',
  'parse_failure',
  'missing_field',
  'stale',
  'drift',
  'curation_conflict',
]);
export type CheckName = z.infer<typeof checkSchema>;

const severity = z.enum(['error', 'warning', 'off']);

export const checkSettingsSchema = z.strictObject({
  // Open Knowledge Format treats only parse failures and missing fields as errors. By default, only those and drift
  // fail a build.
  severity: z
    .strictObject({
      orphan: severity.default('warning').describe('A page that no other page links to'),
      broken_link: severity.default('warning').describe('A link to a missing file, table or anchor'),
      missing_index: severity.default('warning').describe('A folder of an `okf` source without `index.md`'),
      duplicate_id: severity.default('warning').describe('Two pages of a source with the same `id`'),
      circular_reference: severity.default('warning').describe('Pages that depend on each other'),
      parse_failure: severity.default('error').describe("A file or table that can't be read in full"),
      missing_field: severity.default('error').describe('A page without a required field'),
      stale: severity.default('warning').describe('A page past its `stale_after`'),
      drift: severity
        .default('error')
        .describe('A page that names a table, column or tool that is gone, or a wrong type'),
      curation_conflict: severity.default('warning').describe('Two statements about a table that disagree'),
    } satisfies Record<CheckName, unknown>)
    .prefault({}),
  required_fields: z
    .array(z.string())
    .default([])
    .describe('Front matter that every page needs, besides the `type` that `okf` asks for'),
  dependency_relations: z
    .array(z.string())
    .default([
      'source',
      'computation',
      'executor',
      'attester',
      'embeds',
      'depends_on',
      'requires',
      'derived_from',
      'extends',
      'part_of',
      'supersedes',
    ])
    .describe('The relations that must not form a cycle'),
});
export type CheckSettings = z.output<typeof checkSettingsSchema>;
