import { realpathSync, type Stats } from 'node:fs';
import { isAbsolute, relative, sep } from 'node:path';

/** The change time is there because tools restore the other one, and the inode because editors save by renaming. */
export function versionOf({ size, mtimeMs, ctimeMs, ino }: Stats): string {
  return `${size}:${mtimeMs}:${ctimeMs}:${ino}`;
}

/** A file written within this tick of its disk's clock could be written again without getting a new version. */
export function isSettled({ mtimeMs }: Stats): boolean {
  const tickMs = mtimeMs % 1000 === 0 ? 2000 : 20;
  return Math.abs(Date.now() - mtimeMs) > tickMs;
}

/** Whether a file lies in a folder once symbolic links are followed. */
export function staysInside(root: string, file: string): boolean {
  const way = relative(realpathSync.native(root), realpathSync.native(file));
  return way !== '..' && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

export function isSkippedFolder(name: string): boolean {
  return name.startsWith('.') || name === 'node_modules';
}
