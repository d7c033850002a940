import { realpathSync, type Stats } from 'node:fs';
import { isAbsolute, relative, sep } from 'node:path';

/** Whether a file of this name is one of the source's entries. */
export type FileFilter = (name: string) => boolean;

/**
 * A file's version. It includes ctime because some tools restore mtime, and the inode because editors save by renaming.
 */
export function versionOf({ size, mtimeMs, ctimeMs, ino }: Stats): string {
  return `${size}:${mtimeMs}:${ctimeMs}:${ino}`;
}

/**
 * Whether the version can be relied on. A file written within the current tick of the file system's clock could be
 * written again without its version changing.
 */
export function isSettled({ mtimeMs }: Stats): boolean {
  const tickMs = mtimeMs % 1000 === 0 ? 2000 : 20;
  return Math.abs(Date.now() - mtimeMs) > tickMs;
}

/** Whether a file lies in a folder once symbolic links are followed. */
export function staysInside(root: string, file: string): boolean {
  const relativePath = relative(realpathSync.native(root), realpathSync.native(file));
  return relativePath !== '..' && !relativePath.startsWith(`..${sep}`) && !isAbsolute(relativePath);
}

export function isSkippedFolder(name: string): boolean {
  return name.startsWith('.') || name === 'node_modules';
}
