import { closeSync, openSync, readSync, statSync } from 'node:fs';

/** A file's first bytes, a character for each, or nothing for what is no file. */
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
