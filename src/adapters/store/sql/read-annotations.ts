// Gives tables their notes and curation. A context shows only the newest of a table's shards, so what was said of
// yesterday's shard must come with today's too.
import { type Curation, withStatementsOfShards } from '../../../model/curation.js';
import { compareNotes, isSavedAnswer, type NoteOnTable } from '../../../model/notes.js';
import { groupBy } from '../../../support/records.js';
import { settledCurations } from './read-curation.js';
import type { ScopedReader } from './scope.js';
import { notesFor, tablesAmong } from './table-annotations.js';

interface Annotations {
  notes?: NoteOnTable[];
  curation?: Curation;
}

/** By the table's path. A table that is not sharded is the only one of its family. */
export async function annotationsFor(
  scope: ScopedReader,
  entries: { path: string; kind: string; family: string | null }[],
): Promise<Map<string, Annotations>> {
  const tablePaths = new Set(tablesAmong(entries));
  const tables = entries.filter(({ path }) => tablePaths.has(path));
  if (tables.length === 0) return new Map();
  const annotated = await scope.all<{ family: string; path: string }>(
    `SELECT family, path FROM entries e
     WHERE family IN :families AND EXISTS (SELECT 1 FROM annotations WHERE target = e.path) ORDER BY +path`,
    { families: [...new Set(tables.flatMap(({ family }) => family ?? []))] },
  );
  const paths = annotated.map(({ path }) => path);
  const [notes, curations] = await Promise.all([notesFor(scope, paths), settledCurations(scope, paths)]);
  const byFamily = groupBy(annotated, ({ family }) => family);
  return new Map(
    tables.map(({ path, family }) => {
      const shards = (byFamily.get(family ?? '') ?? []).map((shard) => shard.path).filter((shard) => shard !== path);
      const ofShards = shards.flatMap((shard) => curations.get(shard) ?? []);
      return [
        path,
        {
          notes: withNotesOfShards(path, shards, notes),
          curation: withStatementsOfShards(curations.get(path), ofShards),
        },
      ];
    }),
  );
}

/** A saved answer stays with the shards that its SQL reads. */
function withNotesOfShards(
  path: string,
  shards: string[],
  notes: ReadonlyMap<string, NoteOnTable[]>,
): NoteOnTable[] | undefined {
  const all = new Map(notes.get(path)?.map((note) => [note.path, note]));
  for (const shard of shards)
    for (const note of notes.get(shard) ?? [])
      if (!all.has(note.path) && !isSavedAnswer(note)) all.set(note.path, { ...note, shard });
  return all.size > 0 ? [...all.values()].sort(compareNotes) : undefined;
}
