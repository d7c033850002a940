// What `search` and `get_context` share after they have found candidates: loading entries, finding a question's terms in
// their passages, measuring how much of the question they cover, putting the kinds in one order, and picking shards.
import type { EntryReader, PassageReader, StoredEntry } from '../../adapters/store/reader.js';
import type { Passage } from '../../model/entry.js';
import { KINDS } from '../../model/kinds.js';

export type EntryLoader = Pick<EntryReader, 'entriesAt'> & PassageReader;

export interface LoadedEntry {
  entry: StoredEntry;
  /** Empty unless the entry is prose. */
  passages: Passage[];
}

export type LoadedEntries = ReadonlyMap<string, LoadedEntry>;

/** Loads any number of entries in two calls, by path. An entry that has been deleted since it was ranked is left out. */
export async function loadEntries(
  reader: EntryLoader,
  paths: string[],
  options?: { bodies: boolean },
): Promise<LoadedEntries> {
  if (paths.length === 0) return new Map();
  const entries = await reader.entriesAt([...new Set(paths)], options);
  const prose = entries.filter(({ kind }) => KINDS[kind].isProse).map(({ path }) => path);
  const passages = prose.length > 0 ? await reader.passages(prose) : undefined;
  return new Map(entries.map((entry) => [entry.path, { entry, passages: passages?.get(entry.path) ?? [] }]));
}
