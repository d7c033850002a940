import { posix } from 'node:path';
import { unescape as percentDecode } from 'node:querystring';
import { folderOf, isDocumentName, sourceOf } from '../../model/paths.js';
import { anchorKey, pathKey, type Reference, type TargetKey } from '../../model/references.js';
import { addressKey, wikiKey } from './names.js';

export const CATALOG_URL = 'pinax://';
const EXTERNAL = /^(?:[a-z][a-z\d+.-]*:|\/\/)/i;
/** Fragments that browsers and code hosts understand on any page. */
const NO_ANCHOR = /^(?:|top|L\d+(?:-L\d+)?|:~:.*)$/;

export type Meaning = Pick<Reference, 'expected' | 'readings'>;

export function isUrl(target: string): boolean {
  return EXTERNAL.test(target);
}

/** What the target of an ordinary link in the document at `from` can mean. */
export function meaningOfUrl(from: string, target: string): Meaning {
  const [address, fragment] = splitAt(target, '#');
  if (isUrl(target) && !target.startsWith(CATALOG_URL)) return { expected: target, readings: [] };
  const anchor = NO_ANCHOR.test(fragment) ? undefined : anchorOf(percentDecode(fragment));
  if (address.startsWith(CATALOG_URL)) {
    // A `/` or `%` inside a table's name stays encoded, as it is in its path.
    const expected = percentDecode(address.slice(CATALOG_URL.length).replace(/%(2F|25)/gi, '%25$1')).normalize('NFC');
    return { expected, readings: [{ key: pathKey(expected), anchor }] };
  }
  const expected = locate(from, percentDecode(splitAt(address, '?')[0]));
  if (expected === undefined) return { expected: target, readings: [] };

  const reading = { key: addressKey(expected), anchor };
  // People also write a file's name just as it is, with its `#`, `%` or `?`.
  const literal = isDocumentName(fragment)
    ? locate(from, target)
    : /[%?]/.test(address)
      ? locate(from, address)
      : undefined;
  if (literal === undefined || literal === expected) return { expected, readings: [reading] };
  return {
    expected,
    readings: [reading, { key: addressKey(literal), anchor: isDocumentName(fragment) ? undefined : anchor }],
  };
}

/** A path in front matter. Bundles write these from their root as often as from the page. */
export function meaningOfField(from: string, target: string): Meaning {
  const meaning = meaningOfUrl(from, target);
  const [fromPage] = meaning.readings;
  if (!fromPage || isUrl(target) || /^[./#]/.test(target)) return meaning;
  const [fromRoot] = meaningOfUrl(from, `/${target}`).readings;
  return fromRoot ? { ...meaning, readings: [fromPage, fromRoot] } : meaning;
}

/** Obsidian writes even an ordinary link with no more of the path than it takes to tell the file. */
export function meaningInVault(from: string, target: string): Meaning {
  const meaning = meaningOfUrl(from, target);
  const [fromPage] = meaning.readings;
  if (!fromPage || isUrl(target) || /^[./#]/.test(target)) return meaning;
  const key = wikiKey(sourceOf(from), percentDecode(splitAt(target, '#')[0]));
  return { ...meaning, readings: [fromPage, { ...fromPage, key }] };
}

export function meaningOfWikiLink(from: string, target: string): Meaning {
  if (/^\w+:\/\//.test(target)) return meaningOfUrl(from, target);
  const [name, fragment] = splitAt(target, '#').map((part) => part.trim()) as [string, string];
  // `[[note#Part#Detail]]` means the last heading.
  const anchor = anchorOf(fragment.slice(fragment.lastIndexOf('#') + 1).trim());
  if (/^(?:$|\.{0,2}\/)/.test(name)) {
    const expected = locate(from, name);
    return expected === undefined
      ? { expected: target, readings: [] }
      : { expected, readings: [{ key: addressKey(expected), anchor }] };
  }
  const reading: TargetKey = { key: wikiKey(sourceOf(from), name), anchor };
  // `[[C# notes]]` may be a whole name.
  return {
    expected: name,
    readings: target.includes('#') ? [reading, { key: wikiKey(sourceOf(from), target) }] : [reading],
  };
}

/** The catalog path that a file path spells, or nothing if it leads out of the source. */
function locate(from: string, way: string): string | undefined {
  if (way === '') return from;
  const source = sourceOf(from);
  const start = way.startsWith('/') ? '.' : `.${folderOf(from).slice(source.length)}`;
  const inside = posix.join(start, way.replaceAll('\\', '/'));
  if (inside === '..' || inside.startsWith('../')) return undefined;
  return `${source}/${/^\.\/?$/.test(inside) ? '' : inside}`.normalize('NFC');
}

/** A heading's own words stay as they are. See `namesAnchor`. */
function anchorOf(fragment: string): string | undefined {
  return fragment.includes(' ') ? fragment : anchorKey(fragment) || undefined;
}

function splitAt(text: string, separator: string): [string, string] {
  const at = text.indexOf(separator);
  return at < 0 ? [text, ''] : [text.slice(0, at), text.slice(at + 1)];
}
