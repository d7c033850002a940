import * as z from 'zod';
import type { StoredEntry } from '../adapters/store/reader.js';
import { shorten } from '../support/wording.js';

const MAX_NOTES = 5;
const MAX_NOTE_CHARS = 1000;

export const notesSchema = z
  .array(
    z.object({
      path: z.string(),
      description: z.string().optional(),
      columns: z.array(z.object({ name: z.string(), description: z.string() })),
    }),
  )
  .describe('What the documents about a table say of it');
export type Notes = z.output<typeof notesSchema>;

export function notesOf({ notes }: StoredEntry): Notes | undefined {
  return notes?.slice(0, MAX_NOTES).map(({ path, description, columns }) => ({
    path,
    description: description && shorten(description, MAX_NOTE_CHARS),
    columns: columns.map(({ name, description }) => ({ name, description: shorten(description, MAX_NOTE_CHARS) })),
  }));
}
