import type { CatalogReader } from '../../adapters/store/reader.js';
import type { Kind } from '../../model/kinds.js';
import { termCounter, withFieldFrom } from '../../model/terms/field-terms.js';
import { groupBy } from '../../support/records.js';
import { Excerpter } from '../search/excerpt.js';
import type { Rankings } from '../candidates/candidates.js';
import { sum } from '../candidates/bm25f.js';

/** An entry this close in meaning fits as well as one that has every word. */
const SAME_SUBJECT = 0.7;
/** Running text, such as a column's comment, has many words that are not its subject. */
const IN_TEXT = 0.6;

/** How much of a question something has. Unlike a score, it can be compared between kinds. */
export interface Fit {
  /** For each word of the question, how surely it is there. */
  strengths: number[];
  /** Up to 1. */
  share: number;
}

/** Of each document, by its labels and its one best passage. */
export async function documentFits(
  reader: CatalogReader,
  rankings: Rankings,
  paths: string[],
): Promise<Map<string, Fit>> {
  const excerpter = new Excerpter(rankings.query);
  const passages = await reader.passages(paths);
  const fits = (await reader.summaries(paths)).map(({ path, title, description = '', tags }): [string, Fit] => {
    const { heading = '', text = '' } = excerpter.answers(passages.get(path) ?? [])[0]?.passage ?? {};
    const inLabels = excerpter.termsIn([path, title, description, heading, ...tags].join('\n'));
    const inText = excerpter.termsIn(text);
    const strengths = rankings.question.words.map(({ stem, compounds }) =>
      Math.max(...[stem, ...compounds].map((term) => (inLabels.has(term) ? 1 : inText.has(term) ? IN_TEXT : 0))),
    );
    return [path, fitOf(strengths, rankings, 'document', [path])];
  });
  return new Map(fits);
}

/** Of tables or tools, which answer a question together. */
export async function jointFit(reader: CatalogReader, rankings: Rankings, kind: Kind, paths: string[]): Promise<Fit> {
  const termsOf = termCounter();
  const entries = await Promise.all(paths.map((path) => reader.entry(path)));
  const terms = new Map<string, number>();
  for (const [term, counts] of entries.flatMap((entry) => (entry ? [...termsOf(entry).counts] : [])))
    terms.set(term, Math.max(terms.get(term) ?? 0, withFieldFrom(counts, 0, 'notes') > 0 ? 1 : IN_TEXT));
  const readings = groupBy(rankings.readings, ({ at }) => at);
  const strengths = rankings.question.words.map((_, at) =>
    Math.max(0, ...(readings.get(at) ?? []).map(({ term, strength }) => strength * (terms.get(term) ?? 0))),
  );
  return fitOf(strengths, rankings, kind, paths);
}

function fitOf(strengths: number[], { question: { words }, meaning }: Rankings, kind: Kind, paths: string[]): Fit {
  const byWords =
    sum(words.map(({ weight }, at) => weight * (strengths[at] ?? 0))) / sum(words.map(({ weight }) => weight));
  const closeness = Math.max(0, ...paths.map((path) => meaning?.entries.get(kind)?.get(path)?.closeness ?? 0));
  return { strengths, share: Math.max(byWords || 0, Math.min(1, closeness / SAME_SUBJECT)) };
}
