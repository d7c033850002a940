import { FOLDER_PAGES } from '../../model/okf.js';
import { folderOf, leafOf, sourceOf, withoutDocumentExtension } from '../../model/paths.js';
import { type Name, pathKey } from '../../model/references.js';
import type { Attachment } from '../../model/source.js';

const RANK = { own: 0, alias: 1, folderPage: 1, attachment: 9 };

/** The key of a wiki-link's target: a name or the ending of a path, anywhere in one source. */
export function wikiKey(source: string, name: string): string {
  return `${source}:${withoutDocumentExtension(name).normalize('NFC').toLowerCase()}`;
}

/** A folder's key is the same with and without its closing `/`. */
export function addressKey(path: string): string {
  return pathKey(path.replace(/\/$/, ''));
}

export function documentNames(path: string, aliases: string[]): Name[] {
  const folderPage = FOLDER_PAGES.indexOf(leafOf(path));
  const names = [
    ...aliases.map((alias) => ({ key: wikiKey(sourceOf(path), alias), rank: RANK.alias })),
    ...(folderPage < 0 ? [] : [{ key: addressKey(folderOf(path)), rank: RANK.folderPage + folderPage }]),
    ...[addressKey(path), addressKey(withoutDocumentExtension(path)), ...endingKeys(path)].map((key) => ({
      key,
      rank: RANK.own,
    })),
  ];
  // Where two names share a key, the later and better one stays.
  return [...new Map(names.map((name) => [name.key, name])).values()];
}

export function attachment(path: string): Attachment {
  const keys = path.endsWith('/') ? [addressKey(path)] : [addressKey(path), ...endingKeys(path)];
  return { path, names: keys.map((key) => ({ key, rank: RANK.attachment })) };
}

function endingKeys(path: string): string[] {
  const [source = '', ...parts] = path.split('/');
  return parts.map((_, from) => wikiKey(source, parts.slice(from).join('/')));
}
