import picomatch from 'picomatch';
import type { SourceContext } from '../core/source.js';

type Test = (path: string) => boolean;

export function sourceContext(name: string, include: string[], exclude: string[]): SourceContext {
  const included = matcher(name, include, include.every(isNegated));
  const excluded = matcher(name, exclude, false);
  return {
    name,
    includes: (path) => included(path) && !excluded(path),
    excludes: exclude.some(isNegated) ? () => false : excluded,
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
