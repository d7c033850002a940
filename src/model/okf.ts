import { leafOf } from './paths.js';

/** Open Knowledge Format keeps `index.md` and `log.md` for a folder's listing and history. They need no `type`. */
export function isReservedPage(path: string): boolean {
  return ['index', 'log'].includes(leafOf(path));
}

/** The pages that stand for their folder, the preferred one first. */
export const FOLDER_PAGES = ['index', '_index', 'readme'];
