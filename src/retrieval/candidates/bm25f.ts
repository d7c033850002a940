import type { EntryFilter } from '../../adapters/store/filter.js';
import type { Population, ShapeMatch, ShapeReader } from '../../adapters/store/field-index.js';
import type { Kind } from '../../model/kinds.js';
import { countIn, FIELDS } from '../../model/terms/field-terms.js';
import { groupBy } from '../../support/records.js';
import type { Meaning } from '../embeddings/similarity.js';
import type { Question } from '../question/words.js';
import { spellingsOf } from './spellings.js';
import { SHAPE_FIELDS, WEIGHTS } from '../weights.js';

const NAME = FIELDS.indexOf('name');

/** A table or tool by itself, before anything around it counts. */
export interface Scored {
  path: string;
  /** What each word of the question finds in it. */
  worths: Float64Array;
  /** What its closeness in meaning is worth. */
  meaning: number;
  own: number;
}

/** A term that a word of the question stands for. */
export interface TermVariant {
  /** The word's place in the question. */
  at: number;
  term: string;
  strength: number;
}

export interface ShapeScores {
  byKind: Map<Kind, Scored[]>;
  /** Those that found something. */
  readings: TermVariant[];
}

/** BM25F, in which each word of the question counts once, by its best reading. */
export async function scoreShapes(
  reader: ShapeReader,
  question: Question,
  filter: EntryFilter,
  populations: Population[],
  meaning?: Meaning,
): Promise<ShapeScores> {
  const nameWords = await reader.nameWords();
  const readings = question.words.flatMap((asked, at) => {
    const strengths = spellingsOf(asked, nameWords);
    for (const [term, closeness] of meaning?.synonyms.get(asked.word) ?? [])
      strengths.set(term, Math.max(strengths.get(term) ?? 0, Math.min(1, closeness * WEIGHTS.synonym)));
    return Array.from(strengths, ([term, strength]) => ({ at, term, strength }));
  });
  const open = [...question.words.entries()].filter(([, { isOpenEnded }]) => isOpenEnded);
  const matches = await reader.shapeMatches(
    readings.map(({ term }) => term),
    open.map(([, { stem }]) => stem),
    filter,
  );
  const present = new Set(matches.flatMap(({ counts }) => counts.map(([term]) => term)));
  for (const [at, { stem }] of open)
    for (const term of present) if (term.startsWith(stem)) readings.push({ at, term, strength: WEIGHTS.spelling });

  const byKind = Array.from(
    groupBy(populations, ({ kind }) => kind),
    ([kind, folders]): [Kind, Scored[]] => {
      const scored = byWords(
        question,
        readings,
        matches.filter((match) => match.kind === kind),
        folders,
      );
      for (const [path, { margin }] of meaning?.entries.get(kind) ?? []) {
        const { worths = new Float64Array(question.words.length), own = 0 } = scored.get(path) ?? {};
        scored.set(path, { path, worths, meaning: margin * WEIGHTS.meaning, own: own + margin * WEIGHTS.meaning });
      }
      return [kind, [...scored.values()]];
    },
  );
  return { byKind: new Map(byKind), readings: readings.filter(({ term }) => present.has(term)) };
}

function byWords(
  { words }: Question,
  readings: TermVariant[],
  matches: ShapeMatch[],
  folders: Population[],
): Map<string, Scored> {
  const count = sum(folders.map((folder) => folder.count));
  const usualLengths = FIELDS.map((_, field) =>
    Math.max(1, sum(folders.map(({ lengths }) => lengths[field] ?? 0)) / count),
  );
  const holders = new Map<string, number>();
  for (const { counts } of matches) for (const [term] of counts) holders.set(term, (holders.get(term) ?? 0) + 1);
  const weighted = readings.map((reading) => {
    const { stem = '', weight = 0, identifiers = [] } = words[reading.at] ?? {};
    // A rare spelling of a common word says no more than the word, but a name that was typed whole does.
    const having = Math.max(
      identifiers.includes(reading.term) ? 0 : (holders.get(stem) ?? 0),
      holders.get(reading.term) ?? 0,
    );
    return {
      ...reading,
      worth: weight * reading.strength * Math.log(1 + (count - having + 0.5) / (having + 0.5)),
    };
  });
  const byTerm = groupBy(weighted, ({ term }) => term);

  function score({ path, lengths, counts }: ShapeMatch): [string, Scored] {
    const perCount = FIELDS.map((field, at) => {
      const [weight, dilution] = SHAPE_FIELDS[field];
      return weight / (1 - dilution + (dilution * (lengths[at] ?? 0)) / (usualLengths[at] ?? 1));
    });
    const worths = new Float64Array(words.length);
    const inName = new Float64Array(words.length);
    for (const [term, packed] of counts) {
      const frequency = perCount.reduce((total, weight, field) => total + weight * countIn(packed, field), 0);
      for (const { at, worth, strength } of byTerm.get(term) ?? []) {
        worths[at] = Math.max(worths[at] ?? 0, (worth * frequency) / (frequency + WEIGHTS.saturation));
        if (countIn(packed, NAME) > 0) inName[at] = Math.max(inName[at] ?? 0, strength);
      }
    }
    const nameShare = Math.min(1, sum(inName) / (lengths[NAME] || 1));
    return [path, { path, worths, meaning: 0, own: sum(worths) * (1 + WEIGHTS.wholeName * nameShare ** 2) }];
  }
  return new Map(matches.map(score));
}

export function sum(values: Iterable<number>): number {
  let total = 0;
  for (const value of values) total += value;
  return total;
}
