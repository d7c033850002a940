import { lstat, mkdir, readdir, readFile, rename, rm, rmdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { codeOf } from '../../model/errors.js';
import type { BundleFile } from './bundle.js';
import { isUnedited } from './seal.js';

export interface BundleReport {
  written: number;
  unchanged: number;
  removed: number;
  /** The files that were not overwritten, because a person has written or edited them. */
  kept: string[];
}

const UTF8 = new TextDecoder();

/**
 * Updates the bundle under `root`. In the subfolders named in `pruned`, it also removes the unedited pages of deleted
 * entries.
 */
export async function writeBundle(files: BundleFile[], root: string, pruned: string[]): Promise<BundleReport> {
  const report: BundleReport = { written: 0, unchanged: 0, removed: 0, kept: [] };
  await mkdir(root, { recursive: true });
  // Pruning comes first. On a case-insensitive disk, the old `Orders.md` is the same file as the new `orders.md`.
  const current = new Set(files.map(({ path }) => path));
  for (const folder of pruned) report.removed += await prune(root, folder, current);
  for (const { path, content } of files) {
    // Behind a symbolic link nothing is written: the empty text counts as a person's file.
    const saved = (await makeFolders(root, dirname(path))) ? await textAt(join(root, path)) : '';
    if (saved?.replaceAll('\r\n', '\n') === content) report.unchanged++;
    else if (saved !== undefined && !isUnedited(saved)) report.kept.push(path);
    else {
      const draft = join(root, dirname(path), `.${process.pid}.part`);
      await writeFile(draft, content, { flag: 'wx' });
      await rename(draft, join(root, path));
      report.written++;
    }
  }
  return report;
}

/**
 * Creates the folder and its parents. Returns false if any of them is not a real folder, since a symbolic link could
 * lead anywhere.
 */
async function makeFolders(root: string, folder: string): Promise<boolean> {
  if (folder === '.') return true;
  if (!(await makeFolders(root, dirname(folder)))) return false;
  const stats = await lstat(join(root, folder)).catch(ifMissing);
  if (!stats) await mkdir(join(root, folder));
  return stats?.isDirectory() ?? true;
}

/** Returns undefined if the file does not exist, and an empty text if it is not a regular file. */
async function textAt(file: string): Promise<string | undefined> {
  const stats = await lstat(file).catch(ifMissing);
  return stats && (stats.isFile() ? UTF8.decode(await readFile(file)) : '');
}

async function prune(root: string, folder: string, current: ReadonlySet<string>): Promise<number> {
  if (!(await lstat(join(root, folder)).catch(ifMissing))?.isDirectory()) return 0;
  let removed = 0;
  for (const name of await readdir(join(root, folder))) {
    const path = `${folder}/${name}`;
    if (!name.endsWith('.md')) removed += await prune(root, path, current);
    else if (!current.has(path.normalize('NFC')) && isUnedited((await textAt(join(root, path))) ?? '')) {
      await rm(join(root, path));
      removed++;
    }
  }
  if (removed > 0 && (await readdir(join(root, folder))).length === 0) await rmdir(join(root, folder));
  return removed;
}

function ifMissing(error: unknown): undefined {
  if (codeOf(error) === 'ENOENT') return undefined;
  throw error;
}
