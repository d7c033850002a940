import picomatch from 'picomatch';
import type { SourceContext } from '../core/source.js';

export function sourceContext(name: string, include: string[], exclude: string[]): SourceContext {
  const included = include.length > 0 ? matcher(name, include) : () => true;
  const excludes = exclude.length > 0 ? matcher(name, exclude) : () => false;
  return { name, excludes, includes: (path) => included(path) && !excludes(path) };
}

/**
 * As in `.gitignore`, a glob without a `/` matches at any depth, and one that names a folder matches all in it.
 * Others start at the source, with or without its name.
 */
function matcher(source: string, globs: string[]): (path: string) => boolean {
  const patterns = globs.flatMap((written) => {
    const glob = written.normalize('NFC').replace(/\/$/, '');
    const inSource = `${source}/${glob.includes('/') ? glob.replace(/^\.?\//, '') : `**/${glob}`}`;
    const readings = glob.startsWith(`${source}/`) ? [inSource, glob] : [inSource];
    return readings.flatMap((pattern) => [pattern, `${pattern}/**`]);
  });
  const matches = picomatch(patterns, { dot: true });
  return (path) => matches(path);
}
