import type { EntryReader } from '../../adapters/store/reader.js';
import { PinaxError } from '../../model/errors.js';
import { folderOf, leafOf, nameOf, sourceOf, withoutDocumentExtension } from '../../model/paths.js';
import { nearest } from '../../support/nearest.js';
import { listed } from '../../support/wording.js';
import { listFolder } from './folders.js';

type PathTest = (path: string) => boolean;

/** The entry that a path, or an unambiguous ending of one, stands for. */
export async function lookUp(reader: EntryReader, typed: string): Promise<string> {
  const wanted = tidyPath(typed);
  const namesakes = await reader.pathsWithLeaves([leafOf(wanted), leafOf(wanted.replaceAll('.', '/'))]);
  const found = fittingPath(wanted, namesakes);
  if (found) return found;
  if (wanted.lastIndexOf('#') > 0) return lookUp(reader, wanted.slice(0, wanted.lastIndexOf('#')));

  const allLeaves = namesakes.length > 0 ? [] : await reader.leaves();
  const near = namesakes.length > 0 ? namesakes : await reader.pathsWithLeaves(nearest(leafOf(wanted), allLeaves, 3));
  const hint = near.length > 0 ? `Did you mean: ${listed(near)}` : 'Find its path with `search` or `browse`.';
  throw new PinaxError('not_found', `The catalog has no "${typed}".`, hint);
}

/** The one of these paths that `wanted` stands for, if any. */
export function fittingPath(wanted: string, paths: string[]): string | undefined {
  const dotted = wanted.replaceAll('.', '/');
  const loosely = (path: string): string => withoutDocumentExtension(path).toLowerCase();
  return theOne(wanted, paths, [
    (path) => path === wanted,
    (path) => endsWith(path, wanted) || endsWith(path, dotted),
    (path) => endsWith(loosely(path), loosely(wanted)) || endsWith(path.toLowerCase(), dotted.toLowerCase()),
    // `shop.orders`, without the schema.
    (path) => `${sourceOf(path)}/${leafOf(path)}`.toLowerCase() === dotted.toLowerCase(),
  ]);
}

/** Like `lookUp` for a folder, with its closing `/`. The empty path is the one above all sources. */
export async function lookUpFolder(reader: EntryReader, sources: readonly string[], typed: string): Promise<string> {
  const wanted = tidyPath(typed).replace(/\/+$/, '');
  if (wanted === '' || wanted === '.') return '';
  if (sources.includes(wanted)) return `${wanted}/`;
  const paths = await reader.paths('');
  const folders = listFolder('', paths, Number.POSITIVE_INFINITY).folders.map(({ path }) => path.slice(0, -1));
  const found = theOne(typed, folders, [
    (folder) => folder === wanted,
    (folder) => endsWith(folder, wanted),
    (folder) => endsWith(folder.toLowerCase(), wanted.toLowerCase().replaceAll('.', '/')),
  ]);
  if (found) return `${found}/`;

  const entry = paths.find((path) => endsWith(path, wanted));
  if (entry)
    throw new PinaxError('not_found', `${entry} is an entry, not a folder.`, `Its folder is ${folderOf(entry)}`);
  const names = nearest(nameOf(wanted), new Set(folders.map(nameOf)), 3);
  const near = folders.filter((folder) => names.includes(nameOf(folder)));
  throw new PinaxError(
    'not_found',
    `The catalog has no folder "${typed}".`,
    near.length > 0 ? `Did you mean: ${listed(near)}` : `Start from: ${listed(sources)}`,
  );
}

/** What the strictest reading that fits anything fits. */
function theOne(typed: string, paths: string[], readings: PathTest[]): string | undefined {
  const fitting = readings.map((reading) => paths.filter(reading)).find((found) => found.length > 0) ?? [];
  if (fitting.length > 1)
    throw new PinaxError('ambiguous', `"${typed}" fits ${fitting.length} paths.`, `Choose one: ${listed(fitting)}`);
  return fitting[0];
}

/** A path as people paste it, in the form that the catalog keeps. */
export function tidyPath(typed: string): string {
  return typed
    .normalize('NFC')
    .trim()
    .replace(/^(?:pinax:\/\/|\.?\/)/, '');
}

function endsWith(path: string, ending: string): boolean {
  return `/${path}`.endsWith(`/${ending}`);
}
