import type { Store } from '../../adapters/store/store.js';
import { type Caller, seesAllNotes } from '../../model/caller.js';
import { isDocumentName, sourceOf } from '../../model/paths.js';
import type { Config } from '../config/config.js';
import type { NoteAudience } from './note-access.js';
import { type Readers, withScope } from './scoped-readers.js';

/**
 * Gives each caller readers that see only its notes. The store is told their paths in place of their source, so a query
 * that knows nothing of single paths shows no note at all.
 */
export class NoteScope {
  private cached?: { config: Config; seq: number; audiences: Promise<NoteAudience[]> };

  constructor(private readonly store: Store) {}

  readersFor(caller: Caller, config: Config): Readers {
    const { source } = config.notes;
    const readers = caller.hiddenDocuments?.length ? this.without(caller.hiddenDocuments) : this.store;
    if (source === undefined || seesAllNotes(caller) || !config.sources.some(({ name }) => name === source))
      return readers;
    let paths: Promise<string[]> | undefined;
    return withScope(readers, async (sources, permitted) => {
      paths ??= this.visiblePaths(caller, config, source);
      const visible = await paths;
      const expanded = (names: readonly string[]): string[] =>
        names.flatMap((name) => (name === source ? visible : name));
      return [expanded(sources), expanded(permitted)];
    });
  }

  /** Adds the notes that the caller would see if a reader's sources were all that it had. */
  withNotesOfSources(readers: Readers, caller: Caller, config: Config): Readers {
    const { source } = config.notes;
    if (source === undefined || !config.sources.some(({ name }) => name === source)) return readers;
    return withScope(readers, async (sources, permitted) => [
      sources.includes(source)
        ? sources
        : [...sources, ...(await this.visiblePaths({ ...caller, sources }, config, source))],
      permitted,
    ]);
  }

  /** A hidden page also stops describing its tables. A folder of .sql files stays permitted, so that its other queries count. */
  private without(hidden: readonly string[]): Readers {
    const expanded = async (names: readonly string[], paths: readonly string[]): Promise<string[]> => {
      const partial = paths.map(sourceOf);
      const lists = names.map((name) => (partial.includes(name) ? this.store.reader([name]).paths(`${name}/`) : name));
      return (await Promise.all(lists)).flat().filter((path) => !hidden.includes(path));
    };
    return withScope(this.store, async (sources, permitted) => [
      await expanded(sources, hidden),
      await expanded(permitted, hidden.filter(isDocumentName)),
    ]);
  }

  private async visiblePaths(caller: Caller, config: Config, source: string): Promise<string[]> {
    const { noteAudiences, seesNote } = await import('./note-access.js');
    const reader = this.store.reader(config.sources.map(({ name }) => name));
    const seq = await reader.lastSeq();
    if (this.cached?.seq !== seq || this.cached.config !== config)
      this.cached = { config, seq, audiences: noteAudiences(reader, source, config.sources) };
    const audiences = await this.cached.audiences.catch((error) => {
      this.cached = undefined;
      throw error;
    });
    return audiences.filter((note) => seesNote(caller, note)).map(({ path }) => path);
  }
}
