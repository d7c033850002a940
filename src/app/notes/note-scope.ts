import type { CatalogReader } from '../../adapters/store/reader.js';
import type { Snapshot, Store } from '../../adapters/store/store.js';
import { type Caller, seesAllNotes } from '../../model/caller.js';
import type { Config } from '../config/config.js';
import type { NoteAudience } from './note-access.js';

type Readers = Pick<Store, 'reader' | 'snapshot'>;
type Method = (...args: unknown[]) => Promise<unknown>;

/** Gives each caller readers that see only its notes. */
export class NoteScope {
  private cached?: { config: Config; seq: number; audiences: Promise<NoteAudience[]> };

  constructor(private readonly store: Store) {}

  /**
   * The store is told the paths of the caller's notes in place of their source. A query that knows nothing of single
   * paths then shows no note at all.
   */
  readersFor(caller: Caller, config: Config): Readers {
    const { store } = this;
    const { source } = config.notes;
    if (source === undefined || seesAllNotes(caller) || !config.sources.some(({ name }) => name === source))
      return store;
    let paths: Promise<string[]> | undefined;
    const expand = async (names: readonly string[]): Promise<string[]> => {
      paths ??= this.visiblePaths(caller, config, source);
      const visible = await paths;
      return names.flatMap((name) => (name === source ? visible : name));
    };
    return {
      snapshot: async (sources, permitted = sources): Promise<Snapshot> =>
        store.snapshot(await expand(sources), await expand(permitted)),
      reader: (sources, permitted = sources) =>
        deferred(store.reader([]), async () => store.reader(await expand(sources), await expand(permitted))),
    };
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
    return audiences
      .filter((note) => seesNote(caller, note) && !caller.hiddenNotes?.includes(note.path))
      .map(({ path }) => path);
  }
}

/** A reader with the methods of `shape`, which is opened at its first use. */
function deferred(shape: CatalogReader, open: () => Promise<CatalogReader>): CatalogReader {
  let opened: Promise<CatalogReader> | undefined;
  const methods = (Object.keys(shape) as (keyof CatalogReader)[]).map((name) => {
    const method: Method = async (...args) => {
      opened ??= open();
      return ((await opened)[name] as Method)(...args);
    };
    return [name, method];
  });
  return Object.fromEntries(methods);
}
