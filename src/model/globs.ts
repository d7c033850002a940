import picomatch from 'picomatch';
import type { GlobLists } from './mentions.js';
import type { Globs } from './source.js';

type Test = (path: string) => boolean;

export function sourceGlobs(name: string, { include, exclude, hide = [] }: GlobLists): Globs {
  const included = matcher(name, include, include.every(isNegated));
  const excludes = matcher(name, exclude, false);
  const hides = matcher(name, hide, false);
  const allows: Test = (path) => included(path) && !excludes(path);
  return {
    includes: (path) => allows(path) && !hides(path),
    allows,
    excludes,
    // A negated glob may take back something inside a folder.
    skips: (folder) => (!exclude.some(isNegated) && excludes(folder)) || (!hide.some(isNegated) && hides(folder)),
  };
}

/** For globs that start with a source's name or a pattern for it. */
export function pathMatcher(globs: string[]): Test {
  const fits = matcher('all', globs, false);
  return (path) => fits(`all/${path}`);
}

function isNegated(glob: string): boolean {
  return glob.startsWith('!');
}

/** The last glob that fits a path decides. */
export function matcher(source: string, globs: string[], otherwise: boolean): Test {
  const rules = globs.map((glob) => ({ matches: !isNegated(glob), fits: globTest(source, glob.replace(/^!/, '')) }));
  return (path) => rules.findLast(({ fits }) => fits(path))?.matches ?? otherwise;
}

/**
 * As in `.gitignore`, a glob without a `/` fits at any depth, and one that names a folder fits all in it.
 * Others start at the source, with or without its name.
 */
function globTest(source: string, written: string): Test {
  // In a name such as `Notes (old)`, these are no pattern.
  const glob = written
    .normalize('NFC')
    .replace(/\/$/, '')
    .replace(/[()+|]/g, '\\$&');
  const readings = [`${source}/${glob.includes('/') ? glob.replace(/^\.?\//, '') : `**/${glob}`}`];
  if (glob.startsWith(`${source}/`)) readings.push(glob);
  // A table as SQL names it, such as `public.audit_*`.
  if (/^\w+\.[^./]+$/.test(glob)) readings.push(`${source}/**/${glob.replace('.', '/')}`);
  const fits = picomatch(
    readings.flatMap((pattern) => [pattern, `${pattern}/**`]),
    { dot: true, nocase: true },
  );
  return (path) => fits(path);
}
