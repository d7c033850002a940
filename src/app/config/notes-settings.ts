import { isAbsolute, relative, sep } from 'node:path';
import { realLocation } from '../../catalog/notes/notes-folder.js';
import type { NotesSettings } from '../../operations/settings.js';
import type { Settings } from '../../sources/source-type.js';
import { resolvePath } from './source-settings.js';

export const DEFAULT_NOTES_FOLDER = './pinax-notes';

/** Where the notes are, once symbolic links are followed. */
export function notesLocation(written: string | false, project: string): string {
  return realLocation(resolvePath(project, written || DEFAULT_NOTES_FOLDER));
}

/**
 * Whether writing there needs trust. Inside the project only hidden folders do, since programs read their instructions
 * and hooks from those.
 */
export function isOutOfBounds(location: string, project: string): boolean {
  const inside = pathWithin(realLocation(resolvePath(project, '.')), location);
  return inside === undefined || inside.split('/').some((name) => name.startsWith('.') || name === 'node_modules');
}

/** Makes a source of pages skip the notes folder. It would show each note a second time, and to anyone who sees it. */
export function withoutNotes<Given extends Settings & { hide: string[] }>(
  settings: Given,
  project: string,
  location: string,
): Given {
  const inside = pathWithin(folderOfSource(settings, project), location);
  if (!inside) return settings;
  return { ...settings, hide: [...settings.hide, `/${inside.replace(/[*?[\]{}!\\]/g, '\\$&')}`] };
}

/** `sources` are those of the configuration. One that already has the name `notes` or the folder keeps it. */
export function configuredNotes(
  location: string,
  project: string,
  sources: { name: string; pages?: Settings }[],
): NotesSettings {
  const owner = sources.find(
    ({ pages }) => pages && pathWithin(location, folderOfSource(pages, project)) !== undefined,
  );
  if (owner)
    return { whyOff: `The notes folder holds the source ${owner.name}. Set \`notes\` to a folder of its own.` };
  let name = 'notes';
  while (sources.some((source) => source.name.toLowerCase() === name)) name = `pinax-${name}`;
  return { source: name, folder: location };
}

function folderOfSource({ path }: Settings, project: string): string {
  return realLocation(resolvePath(project, String(path)));
}

/** The way from a folder to a path in it, with `/` between the names. It is empty for the folder itself. */
function pathWithin(folder: string, path: string): string | undefined {
  const names = relative(folder, path).split(sep);
  return names[0] === '..' || isAbsolute(relative(folder, path)) ? undefined : names.join('/');
}
