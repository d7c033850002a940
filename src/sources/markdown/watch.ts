import { realpath } from 'node:fs/promises';
import { basename, relative, sep } from 'node:path';
import { isDocumentName } from '../../core/paths.js';
import { isSkippedFolder } from './files.js';

/** Reports that something under `root` may have changed. What did is for the survey to find out. */
export async function watchFolder(
  root: string,
  changed: () => void,
  failed: (error: unknown) => void,
): Promise<() => Promise<void>> {
  const { subscribe } = await import('@parcel/watcher');
  const realRoot = await realpath(root);
  const matters = ({ type, path }: { type: string; path: string }): boolean => {
    if (relative(realRoot, path).split(sep).slice(0, -1).some(isSkippedFolder)) return false;
    return type !== 'update' || isDocumentName(path) || basename(path) === '.gitignore';
  };
  const subscription = await subscribe(
    realRoot,
    (error, events) => {
      if (error) failed(error);
      if (error || events.some(matters)) changed();
    },
    { ignore: ['**/node_modules/**', '**/.*/*/**'] },
  );
  return () => subscription.unsubscribe();
}
