import type { Meaning } from '../meaning/meaning.js';
import type { Question } from './question.js';
import { type Ranked, rankingOf } from './ranking.js';
import { type Scored, sum } from './shape-scores.js';
import { LAB, WEIGHTS } from './weights.js';

/** A request of several steps needs a tool for each, and the longest step would otherwise take every place. */
export function rankTools(tools: Scored[], { words, steps }: Question, meaning?: Meaning): Ranked[] {
  const scores = new Map(tools.map(({ path, own }) => [path, own]));
  if (steps.length < 2) return rankingOf(scores);
  const bySteps = steps.map((_, step) => {
    const forStep = new Map(
      Array.from(meaning?.toolsByStep[step] ?? [], ([path, { margin }]) => [path, margin * WEIGHTS.meaning]),
    );
    for (const { path, worths } of tools)
      forStep.set(path, (forStep.get(path) ?? 0) + sum(worths.filter((_, at) => words[at]?.steps.includes(step))));
    return rankingOf(forStep).slice(0, LAB.perStep);
  });
  const [top] = rankingOf(scores);
  const clearest = Math.max(...bySteps.map(([best]) => best?.score ?? 0));
  for (const ranked of bySteps)
    for (const [place, { path, score }] of ranked.entries()) {
      const own = scores.get(path) ?? 0;
      if (score > 0)
        scores.set(
          path,
          own + (Math.min(1, WEIGHTS.step) * (score / clearest) ** LAB.clear * ((top?.score ?? 0) - own)) / (1 + place),
        );
    }
  return rankingOf(scores);
}
