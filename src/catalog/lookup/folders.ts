import { FOLDER_PAGES } from '../../model/okf.js';
import { isDocumentName, leafOf } from '../../model/paths.js';

export interface Folder {
  path: string;
  /** The number of entries at any depth. */
  entries: number;
  /** The page that describes the folder, such as its `index.md`. */
  page?: string;
}

export interface FolderListing {
  self: Folder;
  folders: Folder[];
  entries: string[];
}

/** Sorts the paths under `prefix` into the folders and entries that are at most `depth` levels down. */
export function listFolder(prefix: string, paths: string[], depth: number): FolderListing {
  const self: Folder = { path: prefix, entries: paths.length };
  const folders = new Map<string, Folder>();
  const entries: string[] = [];
  for (const path of paths) {
    const names = path.slice(prefix.length).split('/').slice(0, -1);
    let folder = self;
    for (const name of names.slice(0, depth)) {
      const inner = `${folder.path}${name}/`;
      folder = folders.get(inner) ?? { path: inner, entries: 0 };
      folder.entries++;
      folders.set(inner, folder);
    }
    if (names.length < depth) entries.push(path);
    if (names.length <= depth && pageRank(path) < pageRank(folder.page)) folder.page = path;
  }
  return { self, folders: [...folders.values()], entries };
}

function pageRank(path: string | undefined): number {
  const rank = path !== undefined && isDocumentName(path) ? FOLDER_PAGES.indexOf(leafOf(path)) : -1;
  return rank < 0 ? Number.POSITIVE_INFINITY : rank;
}
