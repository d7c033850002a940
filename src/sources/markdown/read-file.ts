import type { DocumentStructure } from '../../model/entry.js';
import type { ListedItem, ReadResult } from '../../model/source.js';
import { readTextFile } from '../shared/folder/read-text-file.js';
import { readComputation } from './computation-file.js';
import { parseDocument, unreadableDocument } from './document.js';

export function readFile(root: string, format: DocumentStructure['format'], item: ListedItem): ReadResult | undefined {
  let readsOtherFile = false;
  const result = readTextFile(root, item, {
    parse: (text, location) =>
      parseDocument(item.path, format, text, (written) => {
        readsOtherFile = true;
        return readComputation(root, location, written);
      }),
    unreadable: (cause) => unreadableDocument(item.path, format, cause),
  });
  // A page's version does not cover its SQL file. Without a version, the page is read again at every survey.
  return result && readsOtherFile ? { ...result, version: undefined } : result;
}
