import { FOLDER_PAGES } from '../../../model/okf.js';
import { folderOf, leafOf, sourceOf, withoutDocumentExtension } from '../../../model/paths.js';
import { type Name, pathKey } from '../../../model/references.js';
import type { Attachment } from '../../../model/source.js';

/** When several entries answer to one key, the lowest rank wins. */
const RANK = { own: 0, alias: 1, folderPage: 1, attachment: 9 };

/** The lookup key for a wiki-link's target, which is a name or a path suffix anywhere in the source. */
export function wikiKey(source: string, name: string): string {
  return `${source}:${withoutDocumentExtension(name).normalize('NFC').toLowerCase()}`;
}

/** A folder's key is the same with and without its closing `/`. */
export function addressKey(path: string): string {
  return pathKey(path.replace(/\/$/, ''));
}

/** The keys by which links can reach a document. */
export function documentNames(path: string, aliases: string[]): Name[] {
  const folderPage = FOLDER_PAGES.indexOf(leafOf(path));
  const names = [
    ...aliases.map((alias) => ({ key: wikiKey(sourceOf(path), alias), rank: RANK.alias })),
    ...(folderPage < 0 ? [] : [{ key: addressKey(folderOf(path)), rank: RANK.folderPage + folderPage }]),
    ...[addressKey(path), addressKey(withoutDocumentExtension(path)), ...suffixKeys(path)].map((key) => ({
      key,
      rank: RANK.own,
    })),
  ];
  // If two names share a key, the map keeps the later one, which has the better rank.
  return [...new Map(names.map((name) => [name.key, name])).values()];
}

export function attachment(path: string): Attachment {
  const keys = path.endsWith('/') ? [addressKey(path)] : [addressKey(path), ...suffixKeys(path)];
  return { path, names: keys.map((key) => ({ key, rank: RANK.attachment })) };
}

function suffixKeys(path: string): string[] {
  const [source = '', ...parts] = path.split('/');
  return parts.map((_, from) => wikiKey(source, parts.slice(from).join('/')));
}
