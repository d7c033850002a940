import { isUtf8 } from 'node:buffer';
import { readFileSync, statSync } from 'node:fs';
import type { Entry } from '../../../model/entry.js';
import { codeOf, messageOf } from '../../../model/errors.js';
import { pack } from '../../../model/packed-entry.js';
import type { ListedItem, ReadResult } from '../../../model/source.js';
import { isSettled, staysInside, versionOf } from './files.js';

const MAX_FILE_MIB = 10;
const UTF8 = new TextDecoder();

export interface TextFormat {
  parse(text: string, location: string): Entry;
  /** The entry for a file that can't be read. It can still be found by name and linked to, and says why it has no text. */
  unreadable(cause: string): Entry;
}

/** Reads one file into an entry. Returns nothing if the file has vanished, is no longer a file, or lies outside the root. */
export function readTextFile(root: string, { path, locator }: ListedItem, format: TextFormat): ReadResult | undefined {
  const location = `${root}/${locator ?? path.slice(path.indexOf('/') + 1)}`;
  try {
    const stats = statSync(location);
    if (!stats.isFile() || !staysInside(root, location)) return undefined;
    const version = isSettled(stats) ? versionOf(stats) : undefined;
    const entry =
      stats.size > MAX_FILE_MIB * 2 ** 20
        ? format.unreadable(`The file is larger than the limit of ${MAX_FILE_MIB} MiB.`)
        : entryOf(readFileSync(location), location, format);
    return { path, entry: pack(entry), version, modifiedAt: Math.round(stats.mtimeMs) };
  } catch (error) {
    return codeOf(error) === 'ENOENT' ? undefined : { path, error: `Can't read it: ${messageOf(error)}.` };
  }
}

function entryOf(bytes: Buffer, location: string, format: TextFormat): Entry {
  // UTF-16 can be valid as UTF-8, but it is full of zero bytes, which text never has.
  if (!isUtf8(bytes) || bytes.includes(0)) return format.unreadable('The file is not UTF-8 text. Save it as UTF-8.');
  return format.parse(UTF8.decode(bytes), location);
}
