import { closeSync, openSync, readSync, statSync } from 'node:fs';

/** A file's first bytes as Latin-1 text. Returns nothing if the path is not a file. */
export function fileHeader(path: string, length: number): string | undefined {
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return undefined;
  const buffer = Buffer.alloc(length);
  const file = openSync(path, 'r');
  try {
    return buffer.toString('latin1', 0, readSync(file, buffer));
  } finally {
    closeSync(file);
  }
}
