// The notes folder as a source. It is a Markdown source, except that it may be missing or empty, and that it deletes
// only the entries that came from this very folder.
import { existsSync } from 'node:fs';
import { relative } from 'node:path';
import type { Store, StoreLocation } from '../../adapters/store/store.js';
import { folderId, realLocation } from '../../catalog/notes/notes-folder.js';
import type { ListedItem, Source, Survey } from '../../model/source.js';
import { SOURCE_TYPES } from '../../sources/registry.js';
import type { ConfiguredSource } from '../../sources/source-type.js';
import { hashOf } from '../../support/hash.js';
import { configuredSource } from '../config/source-settings.js';

/**
 * The fingerprint stands for the folder alone. So a server claims only the jobs of its own folder, and an entry's
 * stored fingerprint says which folder it came from.
 */
export function notesSource(
  name: string,
  folder: string,
  location: StoreLocation,
  store: Pick<Store, 'reader'>,
): ConfiguredSource {
  const type = SOURCE_TYPES.find((known) => known.name === 'markdown');
  if (!type) throw new Error('The Markdown source type is not registered.');
  const settings = { type: type.name, path: folder, format: 'okf', include: [], exclude: [], hide: [] };
  const pages = configuredSource(name, type, settings, { folder, isTrusted: true });
  // A store in a file is used on one machine, where a path tells folders apart. A relative one survives a move.
  const identity = 'file' in location ? relative(realLocation(location.file), folder) : (folderId(folder) ?? folder);
  const fingerprint = hashOf(JSON.stringify([name, identity])).slice(0, 16);
  const fromElsewhere = async (paths: string[]): Promise<string[]> => {
    // Unlike the states that a survey is given, these keep their version while a deletion is queued.
    const states = await store.reader([name]).storedStates(name, fingerprint, paths);
    return paths.filter((path) => states.has(path) && states.get(path)?.version === undefined);
  };
  return {
    ...pages,
    fingerprint,
    revision: `${fingerprint} ${pages.revision}`,
    open: async () => asNotes(await pages.open(), folder, type.version, fromElsewhere),
  };
}

function asNotes(
  pages: Source,
  folder: string,
  readerVersion: number,
  fromElsewhere: (paths: string[]) => Promise<string[]>,
): Source {
  // Every entry gets a version, even one that must be read again, so that only another folder's entries lack one.
  const versioned = (version = 'unsettled'): string => `${readerVersion}:${version}`;
  return {
    async survey(stored) {
      const found: Survey = existsSync(folder) ? await pages.survey(stored) : { items: [] };
      const items = found.items.map((item): ListedItem => ({ ...item, version: versioned(item.version) }));
      const here = new Set(items.map(({ path }) => path));
      const elsewhere = await fromElsewhere([...stored.keys()].filter((path) => !here.has(path)));
      const gaps = elsewhere.map((path, at) => ({
        prefix: path,
        cause: `${path} came from another notes folder, and is kept.${at === 0 ? ' Servers that share a store should share that folder too.' : ''}`,
      }));
      return { ...found, items, gaps: [...(found.gaps ?? []), ...gaps], mayBeEmpty: true };
    },
    read: async (items, stored) =>
      (await pages.read(items, stored)).map((result) =>
        'entry' in result ? { ...result, version: versioned(result.version) } : result,
      ),
    watch: pages.watch?.bind(pages),
  };
}
