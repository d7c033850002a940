import { folderOf, nameOf } from '../../model/paths.js';
import { hashOf } from '../../support/hash.js';
import { groupBy } from '../../support/records.js';

const MAX_NAME_CHARS = 48;
/** Names that have a special meaning to Open Knowledge Format, to Windows or to a scan. */
const RESERVED = /^(?:_?index|log|changelog|readme|node_modules|con|prn|aux|nul|(?:com|lpt)[\d¹²³])$/i;

/**
 * Maps each path, and each of its folders, to a file name in the bundle, without an extension. The names are valid on
 * every file system. A name that had to change, or that differs from another only in case, gets a hash as a suffix.
 */
export function fileNamesOf(paths: string[]): Map<string, string> {
  const all = new Set(paths.flatMap(withAncestors));
  const alike = groupBy(all, caseless);
  const fileNames = new Map<string, string>();
  for (const path of all) {
    const name = nameOf(path);
    const safe = safeName(name);
    const isPlain = safe === name && name !== '' && !RESERVED.test(name) && alike.get(caseless(path))?.length === 1;
    const fileName = isPlain ? name : `${safe}-${hashOf(name).slice(0, 8)}`;
    const folder = fileNames.get(folderOf(path).slice(0, -1));
    fileNames.set(path, folder === undefined ? fileName : `${folder}/${fileName}`);
  }
  return fileNames;
}

/** For `a/b/c`, returns `a`, `a/b` and `a/b/c`. */
function withAncestors(path: string): string[] {
  const parts = path.split('/');
  return parts.map((_, at) => parts.slice(0, at + 1).join('/'));
}

function safeName(name: string): string {
  const replaced = name.replace(/%2F|%25|[^\p{L}\p{M}\p{N}_-]/gu, '_').replace(/^-/, '_');
  return [...replaced].slice(0, MAX_NAME_CHARS).join('');
}

function caseless(path: string): string {
  return path.toUpperCase().toLowerCase();
}
