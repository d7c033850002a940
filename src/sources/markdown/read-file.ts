import { isUtf8 } from 'node:buffer';
import { readFileSync, statSync } from 'node:fs';
import type { DocumentStructure, Entry } from '../../model/entry.js';
import { codeOf, messageOf } from '../../model/errors.js';
import { pack } from '../../model/packed-entry.js';
import type { ListedItem, ReadResult } from '../../model/source.js';
import { readComputation } from './computation-file.js';
import { parseDocument, unreadableDocument } from './document.js';
import { isSettled, staysInside, versionOf } from './files.js';
import type { ComputationFile } from './mentions.js';

const MAX_FILE_MIB = 10;
const UTF8 = new TextDecoder();

/**
 * Reads one file into an entry. Returns undefined if the file has vanished, is no longer a file, or lies outside the
 * root.
 */
export function readFile(
  root: string,
  format: DocumentStructure['format'],
  { path, locator }: ListedItem,
): ReadResult | undefined {
  const location = `${root}/${locator ?? path.slice(path.indexOf('/') + 1)}`;
  try {
    const stats = statSync(location);
    if (!stats.isFile() || !staysInside(root, location)) return undefined;
    let version = isSettled(stats) ? versionOf(stats) : undefined;
    const readSqlFile: ComputationFile = (written) => {
      // This file's version does not cover the SQL file. Without a version, the page is read again at every survey.
      version = undefined;
      return readComputation(root, location, written);
    };
    const entry =
      stats.size > MAX_FILE_MIB * 2 ** 20
        ? unreadableDocument(path, format, `The file is larger than the limit of ${MAX_FILE_MIB} MiB.`)
        : entryOf(path, format, readFileSync(location), readSqlFile);
    return { path, entry: pack(entry), version, modifiedAt: Math.round(stats.mtimeMs) };
  } catch (error) {
    return codeOf(error) === 'ENOENT' ? undefined : { path, error: `Can't read it: ${messageOf(error)}.` };
  }
}

function entryOf(
  path: string,
  format: DocumentStructure['format'],
  bytes: Buffer,
  readSqlFile: ComputationFile,
): Entry {
  // UTF-16 can be valid as UTF-8, but it is full of zero bytes, which text never has.
  if (!isUtf8(bytes) || bytes.includes(0))
    return unreadableDocument(path, format, 'The file is not UTF-8 text. Save it as UTF-8.');
  return parseDocument(path, format, UTF8.decode(bytes), readSqlFile);
}
