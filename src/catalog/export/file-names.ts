import { folderOf, nameOf } from '../../model/paths.js';
import { hashOf } from '../../support/hash.js';
import { groupBy } from '../../support/records.js';

const MAX_NAME_CHARS = 48;
/** What Open Knowledge Format, Windows or a scan takes for its own. */
const RESERVED = /^(?:_?index|log|changelog|readme|node_modules|con|prn|aux|nul|(?:com|lpt)[\d¹²³])$/i;

/** The place of each path, and of each of its folders, in a bundle: the same on every disk, and without an extension. */
export function placesOf(paths: string[]): Map<string, string> {
  const all = new Set(paths.flatMap((path) => path.split('/').map((_, at, parts) => parts.slice(0, at + 1).join('/'))));
  const alike = groupBy(all, caseless);
  const places = new Map<string, string>();
  for (const path of all) {
    const name = nameOf(path);
    const safe = [...name.replace(/%2F|%25|[^\p{L}\p{M}\p{N}_-]/gu, '_').replace(/^-/, '_')]
      .slice(0, MAX_NAME_CHARS)
      .join('');
    const isPlain = safe === name && name !== '' && !RESERVED.test(name) && alike.get(caseless(path))?.length === 1;
    const folder = places.get(folderOf(path).slice(0, -1));
    places.set(
      path,
      `${folder === undefined ? '' : `${folder}/`}${isPlain ? name : `${safe}-${hashOf(name).slice(0, 8)}`}`,
    );
  }
  return places;
}

function caseless(path: string): string {
  return path.toUpperCase().toLowerCase();
}
