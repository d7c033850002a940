import * as z from 'zod';
import { trustSchema } from '../../model/entry.js';
import { cellSchema } from '../queries/request.js';

export const receiptSchema = z.object({
  path: z.string(),
  content_hash: z.string().describe('Of the document as last scanned, with the file that it names'),
  executed_sql: z.string(),
  values: z.record(z.string(), cellSchema).describe('Of every parameter, after checking'),
  params: z.array(cellSchema).describe('As they were bound'),
  source: z.string(),
  ran_at: z.string(),
  status: z.string(),
  trust: trustSchema,
  stale: z.boolean(),
  drifted: z.boolean(),
  attester_ran: z.literal(false).describe("Pinax runs no bundle's scripts"),
});
export type Receipt = z.output<typeof receiptSchema>;

export function renderReceipt({ path, content_hash, values, status, trust, stale, drifted }: Receipt): string {
  const marks = [status !== 'stable' && status, trust, stale && 'stale', drifted && 'drifted'].filter(Boolean);
  return `Ran ${path} [${marks.join(', ')}] (hash ${content_hash.slice(0, 12)}) with ${JSON.stringify(values)}. No attester ran.`;
}
