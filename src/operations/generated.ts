import * as z from 'zod';
import type { StoredEntry } from '../adapters/store/reader.js';

export const generatedSchema = z
  .object({ description: z.string(), model: z.string(), schema_hash: z.string(), at: z.string() })
  .describe('What a model wrote of a table');
type Generated = z.output<typeof generatedSchema>;

export function generatedOf({ generated }: StoredEntry): Generated | undefined {
  return (
    generated && {
      description: generated.text,
      model: generated.model,
      schema_hash: generated.hash,
      at: new Date(generated.at).toISOString(),
    }
  );
}

export function renderGenerated(generated?: Generated): string | undefined {
  return generated && `Model-written (${generated.model}): ${generated.description}`;
}
