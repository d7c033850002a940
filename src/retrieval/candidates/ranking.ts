import { compareText } from '../../model/paths.js';

export interface Ranked {
  path: string;
  /** Higher is better. */
  score: number;
}

/** Best first, and the same for every page. */
export function inOrder<Item extends Ranked>(items: Item[]): Item[] {
  return items.sort((a, b) => b.score - a.score || compareText(a.path, b.path));
}

export function rankingOf(scores: Map<string, number>): Ranked[] {
  return inOrder(Array.from(scores, ([path, score]) => ({ path, score })));
}
