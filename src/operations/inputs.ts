import { z } from 'zod';
import { kindSchema, trustSchema } from '../core/entry.js';
import { tidyPath } from '../search/lookup.js';
import type { EntryFilter } from '../store/reader.js';

export const pathInput = z.string().trim().min(1).max(4096).describe('A path, or an unambiguous ending of one');
export const listInput = z.array(z.string()).max(100).optional();
export const sourcesInput = listInput.describe('Only these sources');

export const filterInputs = {
  kinds: z.array(kindSchema).optional(),
  sources: sourcesInput,
  path_prefix: z.string().max(4096).optional().describe('Such as handbook/metrics/'),
};

export const documentFilterInputs = {
  types: listInput.describe('Any of these, such as Metric or view'),
  tags: listInput.describe('All of these'),
  statuses: listInput.describe('Any of these, such as stable, draft or deprecated'),
  trust: z.array(trustSchema).optional(),
  stale: z.boolean().optional().describe('Whether a page is past its stale_after'),
};

export function filterOf({ path_prefix, ...filter }: EntryFilter & { path_prefix?: string }): EntryFilter {
  return { ...filter, pathPrefix: path_prefix && tidyPath(path_prefix) };
}
