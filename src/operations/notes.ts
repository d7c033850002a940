// The result field `notes`: the pages that describe a table, and then the notes about it.
import * as z from 'zod';
import type { StoredEntry } from '../adapters/store/reader.js';
import { trustSchema } from '../model/entry.js';
import { noteLines } from '../model/formats/note-text.js';
import { isSavedAnswer, type NoteOnTable } from '../model/notes.js';
import { isStale } from '../model/staleness.js';
import { counted, lines, shorten } from '../support/wording.js';

const MAX_PAGES = 5;
const MAX_NOTES = 20;
const MAX_DESCRIPTION_CHARS = 1000;
const NOTE_LIMITS = { chars: 2000, sqlChars: 2000 };

const noteSchema = z.object({
  text: z.string(),
  columns: z.array(z.string()).describe('The columns that it is about'),
  shard: z.string().optional().describe('The shard that it names, if that is another shard of the table'),
  question: z.string().optional(),
  sql: z.string().optional(),
  has_long_sql: z.literal(true).optional(),
  author: z.string().optional(),
  written_at: z.string().optional(),
  trust: trustSchema.optional(),
  drifted: z.literal(true).optional(),
  stale: z.literal(true).optional(),
});

const notesSchema = z
  .array(
    z.object({
      path: z.string(),
      description: z.string().optional(),
      columns: z.array(z.object({ name: z.string(), description: z.string() })),
      note: noteSchema.optional().describe('Only if the page is a note'),
    }),
  )
  .describe('What the pages and the notes about a table say of it');

export const notesOutputs = {
  notes: notesSchema.optional(),
  more_notes: z.number().optional().describe(`How many notes are left out, after ${MAX_NOTES}`),
};
export type NotesResult = z.output<z.ZodObject<typeof notesOutputs>>;

export function notesOf({ pages = [], notes = [] }: StoredEntry): NotesResult {
  const cut = (text: string): string => shorten(text, MAX_DESCRIPTION_CHARS);
  const described = pages.slice(0, MAX_PAGES).map(({ path, description, columns }) => ({
    path,
    description: description && cut(description),
    columns: columns.map(({ name, description }) => ({ name, description: cut(description) })),
  }));
  const noted = withFactsFirst(notes)
    .slice(0, MAX_NOTES)
    .map((note) => ({ path: note.path, columns: [], note: noteResult(note) }));
  return {
    notes: pages.length + notes.length > 0 ? [...described, ...noted] : undefined,
    more_notes: notes.length > MAX_NOTES ? notes.length - MAX_NOTES : undefined,
  };
}

/** A busy table collects many saved answers, which must not push out what is said of the table itself. */
function withFactsFirst(notes: NoteOnTable[]): NoteOnTable[] {
  return notes.toSorted((a, b) => Number(isSavedAnswer(a)) - Number(isSavedAnswer(b)));
}

function noteResult(note: NoteOnTable): z.output<typeof noteSchema> {
  const { text, columns, shard, question, sql, author, writtenAt, trust } = note;
  const isSqlLong = (sql?.length ?? 0) > NOTE_LIMITS.sqlChars;
  return {
    text: shorten(text, NOTE_LIMITS.chars),
    columns,
    shard,
    question: question && shorten(question, NOTE_LIMITS.chars),
    sql: isSqlLong ? undefined : sql,
    has_long_sql: isSqlLong || undefined,
    author,
    written_at: writtenAt === undefined ? undefined : new Date(writtenAt).toISOString(),
    trust,
    drifted: note.isDrifted || undefined,
    stale: isStale(note) || undefined,
  };
}

export function renderNotes({ notes = [], more_notes }: NotesResult): string {
  return lines(
    ...notes.flatMap(({ path, note }) => {
      if (!note) return [];
      const { written_at, drifted, stale, has_long_sql, ...said } = note;
      const writtenAt = written_at === undefined ? undefined : Date.parse(written_at);
      return [
        noteLines({ ...said, path, writtenAt, isDrifted: drifted, staleAfter: stale && 0 }, NOTE_LIMITS),
        has_long_sql && '  (the note also has SQL)',
      ];
    }),
    more_notes !== undefined && `  … ${counted(more_notes, 'more note')}; backlinks lists them all`,
  );
}
