import { stemmer } from 'stemmer';
import { memoize } from '../../support/records.js';
import type { EntryOutline } from '../entry.js';
import type { Note } from '../mentions.js';
import { namesOfPath, sourceOf } from '../paths.js';
import type { Profile } from '../profile.js';
import { parametersOf } from '../tool.js';
import { piecesOf, wordsOf } from './terms.js';

/** Where a table or tool can have a word. Its parts are its columns or parameters, and its notes their descriptions. */
export const FIELDS = ['name', 'description', 'parts', 'notes', 'values', 'place'] as const;
export type Field = (typeof FIELDS)[number];

/** Most tables lie in a schema of such a name, so it tells none of them apart. */
const GENERIC_SCHEMAS = new Set(['main', 'public']);
const COUNT_BITS = 5;
const MAX_COUNT = 2 ** COUNT_BITS - 1;

export type Shaped = Pick<EntryOutline, 'path' | 'title' | 'description' | 'metadata' | 'table' | 'tool'> & {
  profile?: Profile;
  generated?: { text: string };
  notes?: Note[];
};

export interface ShapeTerms {
  /** By stem. `countIn` reads them. */
  counts: Map<string, number>;
  /** The number of words in each field. */
  lengths: number[];
  /** The words of its names and its description, by stem. */
  nameWords: Map<string, string>;
}

/** How often a term stands in the field at this place of `FIELDS`. */
export function countIn(counts: number, field: number): number {
  return (counts >> (field * COUNT_BITS)) & MAX_COUNT;
}

/** For a term that a table has in its own texts and in documents about it. */
export function addCounts(a: number, b: number): number {
  return FIELDS.reduce(
    (sum, _, field) => sum | (Math.min(MAX_COUNT, countIn(a, field) + countIn(b, field)) << (field * COUNT_BITS)),
    0,
  );
}

/** The counts, with that of one field taken from others. */
export function withFieldFrom(counts: number, others: number, field: Field): number {
  const mask = MAX_COUNT << (FIELDS.indexOf(field) * COUNT_BITS);
  return (counts & ~mask) | (others & mask);
}

export function textsOf({
  path,
  title,
  description,
  metadata,
  table,
  tool,
  profile,
  generated,
  notes = [],
}: Shaped): Record<Field, string[]> {
  const parts =
    table?.columns.map(({ name, description = '' }) => [name, description]) ?? parametersOf(tool?.input_schema);
  return {
    name: [title],
    description: [
      description,
      generated?.text,
      tool && metadata.display_name,
      ...notes.flatMap((note) => [note.description, ...note.keywords]),
    ].filter((text) => typeof text === 'string'),
    parts: parts.map(([name = '']) => name),
    notes: [
      ...parts.map(([, about = '']) => about),
      ...notes.flatMap(({ columns }) => columns.map((column) => column.description)),
    ],
    values: [
      ...(table?.columns.flatMap(({ labels = [] }) => labels) ?? []),
      ...(profile?.columns.flatMap(({ values = [] }) => values) ?? []),
    ],
    place: [
      sourceOf(path),
      ...namesOfPath(path)
        .slice(0, -1)
        .filter((name) => !GENERIC_SCHEMAS.has(name)),
    ],
  };
}

/** Remembers the words that it has split, since most of them come again in the next table. */
export function termCounter(): (entry: Shaped) => ShapeTerms {
  const stemOf = memoize((piece: string) => ({ stem: stemmer(piece), isWord: /^\p{L}{2,}$/u.test(piece) }));
  const split = memoize((word: string) => {
    const pieces = piecesOf(word);
    return { pieces, whole: pieces.length > 1 ? stemmer(pieces.join('')) : undefined };
  });
  return (entry) => {
    const texts = textsOf(entry);
    const counts = new Map<string, number>();
    const nameWords = new Map<string, string>();
    const lengths = FIELDS.map((field, place) => {
      const count = (term: string): void => {
        const before = counts.get(term) ?? 0;
        if (countIn(before, place) < MAX_COUNT) counts.set(term, before + (1 << (place * COUNT_BITS)));
      };
      let length = 0;
      for (const { pieces, whole } of wordsOf(texts[field].join('\n')).map(split)) {
        length += pieces.length;
        if (whole) count(whole);
        for (const piece of pieces) {
          const { stem, isWord } = stemOf(piece);
          count(stem);
          if (isWord && field !== 'notes' && field !== 'values') nameWords.set(stem, piece);
        }
      }
      return length;
    });
    return { counts, lengths, nameWords };
  };
}

/** The counts that a document's words add to its table's. */
export function noteCounts(): (note: Note) => ShapeTerms['counts'] {
  const termsOf = termCounter();
  return (note) => termsOf({ path: '', title: '', metadata: {}, notes: [note] }).counts;
}
