import type { EntrySummary } from '../../model/entry.js';
import { compareText } from '../../model/paths.js';

export interface Ranked {
  path: string;
  /** Higher is better. */
  score: number;
}

/** The entries of one kind that match a question. */
export interface Ranking {
  /** Best first. It may stop short of `total`, but not of the depth that was asked for. */
  ranked: Ranked[];
  total: number;
  /** The summaries of the ranked entries, by path, where the index returns them with the scores. */
  summaries?: Map<string, EntrySummary>;
  /** For tables: each one's score for each word of the question. */
  wordScores?: Map<string, Float64Array>;
  /** For tables: the tables that each of the best joins, in either direction. */
  joins?: Map<string, Set<string>>;
}

/** Sorts in place, best first. Ties go by path, so that every page of results sees the same order. */
export function sortByScore<Item extends Ranked>(items: Item[]): Item[] {
  return items.sort((a, b) => b.score - a.score || compareText(a.path, b.path));
}

export function rankByScore(scores: Map<string, number>): Ranked[] {
  return sortByScore(Array.from(scores, ([path, score]) => ({ path, score })));
}

/** A score divided by the best score in a ranking. */
export function relativeToBest(score: number, ranked: Ranked[]): number {
  return score / (ranked[0]?.score || 1);
}

export function sum(values: Iterable<number>): number {
  let total = 0;
  for (const value of values) total += value;
  return total;
}
