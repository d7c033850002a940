import type { Question } from './sets.js';

/** Scores the ids that came back for one question, from 0 to 1. */
export type Measure = (found: string[], question: Question) => number;

export const recall: Measure = (found, { relevant, equivalent = {} }) => {
  const isFound = (id: string): boolean => [id, ...(equivalent[id] ?? [])].some((same) => found.includes(same));
  return relevant.filter(isFound).length / relevant.length;
};

/** 1 if every relevant id was found. */
export const complete: Measure = (found, question) => Number(recall(found, question) === 1);

export const ndcg: Measure = (found, { relevant }) => {
  const gain = (ids: string[]): number =>
    ids.reduce((total, id, place) => total + (relevant.includes(id) ? 1 / Math.log2(place + 2) : 0), 0);
  return gain(found) / gain(relevant.slice(0, 10));
};

export function mean(values: number[]): number {
  return values.reduce((total, value) => total + value, 0) / values.length;
}
