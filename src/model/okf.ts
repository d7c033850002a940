import { leafOf } from './paths.js';

/** Open Knowledge Format keeps `index.md` and `log.md` for a folder's listing and history. They need no `type`. */
export function isReservedPage(path: string): boolean {
  return ['index', 'log'].includes(leafOf(path));
}

/** The names of the pages that describe their folder, in order of preference. */
export const FOLDER_PAGES = ['index', '_index', 'readme'];
