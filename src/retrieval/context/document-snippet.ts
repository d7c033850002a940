import type { StoredEntry } from '../../adapters/store/reader.js';
import type { Heading, Metadata } from '../../model/entry.js';
import { instantOf, isStale } from '../../model/staleness.js';
import { isRecord, listOf } from '../../support/records.js';
import { age, lines, oneLine, safeCut, shorten } from '../../support/wording.js';
import type { Answer } from '../search/excerpt.js';
import type { Card } from './snippet.js';

/** From the shortest form of a document to the fullest. */
const FORMS = [
  { sections: 1, chars: 500 },
  { sections: 2, chars: 1200 },
  { sections: 4, chars: 3000 },
];
const DATE_KEYS = ['timestamp', 'updated', 'last_updated', 'lastmod', 'modified', 'ms.date', 'date'];

interface Section {
  heading?: Heading;
  markdown: string;
  /** About where the question's words stand in it. */
  focus: number;
}

/**
 * `answers` are its passages that have the question's words, best first. A page whose title is asked for is read from its start.
 * `offer` is what it takes, if it is a computation that can be run.
 */
export function documentCard(
  entry: StoredEntry,
  answers: Answer[],
  isAskedFor: boolean,
  offer?: string,
): Card | undefined {
  const all = sectionsOf(entry).filter(({ markdown }) => !isListOfLinks(markdown));
  if (all.length === 0 && !entry.description && !offer) return undefined;
  const answering = answers.flatMap(({ passage, start }) => {
    const section = all.find(({ heading }) => heading?.anchor === passage.anchor);
    return section
      ? Object.assign(section, { focus: Math.round((start / passage.text.length) * section.markdown.length) })
      : [];
  });
  const sections = [
    ...new Set(
      isAskedFor || answering.length === 0
        ? [...answering.slice(0, 1), ...all.slice(0, 1), ...answering, ...all]
        : answering,
    ),
  ];

  const texts = FORMS.map((form) => {
    const shown = sections.slice(0, form.sections).sort((a, b) => all.indexOf(a) - all.indexOf(b));
    return lines(
      heading(entry),
      offer && `  Prefer this to new SQL: run_computation with its path and values ${offer}`,
      ...shown
        .flatMap((section) => [
          section.heading && `§ ${shorten(section.heading.title, 200)}`,
          around(section, form.chars),
        ])
        .map((text) => text?.replace(/^/gm, '  ')),
    );
  });
  const { sections: most = 0, chars = 0 } = FORMS.at(-1) ?? {};
  return {
    path: entry.path,
    kind: 'document',
    texts: [...new Set(texts)],
    isCut: sections.length > most || sections.some(({ markdown }) => markdown.length > chars),
  };
}

/** What stands between two headings, as it was written. */
function sectionsOf({ body = '', document }: StoredEntry): Section[] {
  const headings = document?.headings ?? [];
  return [undefined, ...headings].flatMap((heading, at) => {
    const written = body.slice(heading?.offset ?? 0, headings[at]?.offset);
    const markdown = (heading ? written.replace(/^.*\r?\n?(?:[=-]+[ \t]*$)?/m, '') : written).trim();
    return markdown ? { heading, markdown, focus: 0 } : [];
  });
}

/** It leads to answers, and holds none. */
function isListOfLinks(markdown: string): boolean {
  const links = markdown.match(/^[ \t]*[-*+] +\[(?![ x]\])/gm)?.length ?? 0;
  return links > 0 && links * 2 >= (markdown.match(/^[ \t]*\S/gm)?.length ?? 0);
}

/** Cuts between lines or words where it can. */
function around({ markdown, focus }: Section, chars: number): string {
  const wanted = Math.min(focus - chars / 3, markdown.length - chars);
  const boundary = (at: number): number =>
    [markdown.lastIndexOf('\n', at), markdown.lastIndexOf(' ', at)].find((found) => found > at - chars / 4) ??
    safeCut(markdown, Math.round(at));
  const start = wanted > 0 ? Math.max(0, boundary(wanted)) : 0;
  const end = markdown.length - start > chars * 1.25 ? boundary(start + chars) : markdown.length;
  const text = markdown
    .slice(start, end)
    .trim()
    .replace(/\s*\n(?:[ \t\r]*\n)*/g, '\n');
  return `${start > 0 ? '… ' : ''}${text}${end < markdown.length ? ' …' : ''}`;
}

function heading(entry: StoredEntry): string {
  const { path, title, type, status, trust, description, metadata, modifiedAt } = entry;
  const writtenAt = statedTime(metadata) ?? modifiedAt;
  const marks = [
    type,
    status !== 'stable' && status,
    trust,
    isStale(entry) && 'stale',
    entry.isDrifted && 'drifted: it no longer fits the schema',
    writtenAt !== undefined && `${age(Math.max(0, Date.now() - writtenAt) / 1000)} old`,
  ].filter(Boolean);
  return oneLine(
    `${path} "${shorten(title, 200)}" [${shorten(marks.join(', '), 200)}] ${shorten(description ?? '', 300)}`,
  );
}

/** The latest time at which the page says that it was written or verified. A file's own time may be that of a checkout. */
function statedTime(metadata: Metadata): number | undefined {
  const events = [metadata.generated, metadata.verified].flatMap(listOf).filter(isRecord);
  const times = [...events.map(({ at }) => at), ...DATE_KEYS.map((key) => metadata[key])].flatMap(
    (time) => instantOf(String(time)) ?? [],
  );
  return times.length > 0 ? Math.max(...times) : undefined;
}
