import type { Meaning } from '../embeddings/similarity.js';
import type { Question } from '../question/words.js';
import { type Ranked, rankingOf } from './ranking.js';
import { type Scored, sum } from './bm25f.js';
import { WEIGHTS } from '../weights.js';

/** A request of several steps needs a tool for each, and the longest step would otherwise take every place. */
export function rankTools(tools: Scored[], { words, steps }: Question, meaning?: Meaning): Ranked[] {
  const scores = new Map(tools.map(({ path, own }) => [path, own]));
  const whole = rankingOf(scores);
  const [top] = whole;
  if (steps.length < 2 || !top) return whole;

  const bestOfSteps = steps.flatMap((_, step) => {
    const forStep = new Map(
      Array.from(meaning?.toolsByStep[step] ?? [], ([path, { margin }]) => [path, margin * WEIGHTS.meaning]),
    );
    for (const { path, worths } of tools)
      forStep.set(path, (forStep.get(path) ?? 0) + sum(worths.filter((_, at) => words[at]?.steps.includes(step))));
    return rankingOf(forStep).slice(0, 1);
  });
  const clearest = Math.max(...bestOfSteps.map(({ score }) => score));
  for (const { path, score } of bestOfSteps.filter(({ score }) => score > 0)) {
    const own = scores.get(path) ?? 0;
    scores.set(path, own + Math.min(1, WEIGHTS.step) * (score / clearest) * (top.score - own));
  }
  return rankingOf(scores);
}
