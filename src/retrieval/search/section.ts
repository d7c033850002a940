import { unescape as percentDecode } from 'node:querystring';
import type { Heading } from '../../model/entry.js';
import { anchorKey, namesAnchor } from '../../model/references.js';

export interface Section {
  heading: Heading;
  /** From the heading to the next one of the same or a higher level. */
  markdown: string;
}

/** Finds a heading by its title or its anchor. An exact match wins over a loose one, and an earlier heading over a later one. */
export function findSection(body: string, headings: Heading[], wanted: string): Section | undefined {
  const name = wanted.normalize('NFC').replace(/^#+\s*/, '');
  const decoded = percentDecode(name);
  const heading =
    headings.find(({ title }) => title.normalize('NFC') === name) ??
    headings.find(({ anchor }) => anchor === name) ??
    headings.find(({ title }) => title.toLowerCase() === name.toLowerCase()) ??
    headings.find(
      ({ anchor, title }) => anchorKey(decoded) !== '' && namesAnchor(decoded, new Set([anchor, title].map(anchorKey))),
    );
  if (!heading) return undefined;
  const next = headings.find(({ offset, level }) => offset > heading.offset && level <= heading.level);
  return { heading, markdown: body.slice(heading.offset, next?.offset).trimEnd() };
}
