import type { SimilarEntry } from '../embeddings/similarity.js';
import type { Question } from '../question/question.js';
import { WEIGHTS } from '../weights.js';
import type { ScoredEntry } from './bm25f.js';
import { type Ranked, rankByScore, sum } from './ranking.js';

/**
 * A request of several steps needs a tool for each, so the best tool for each step is boosted. The tools for the longest
 * step would otherwise take every place.
 */
export function rankTools(
  tools: ScoredEntry[],
  { words, steps }: Question,
  similarByStep: Map<string, SimilarEntry>[] = [],
): Ranked[] {
  const scores = new Map(tools.map(({ path, score }) => [path, score]));
  const ranked = rankByScore(scores);
  const [best] = ranked;
  if (steps.length < 2 || !best) return ranked;

  const bestOfSteps = steps.flatMap((_, step) => {
    const stepScores = new Map<string, number>();
    for (const [path, { margin }] of similarByStep[step] ?? []) stepScores.set(path, margin * WEIGHTS.semantic);
    for (const { path, wordScores } of tools) {
      const byWords = sum(wordScores.filter((_, at) => words[at]?.steps.includes(step)));
      stepScores.set(path, (stepScores.get(path) ?? 0) + byWords);
    }
    return rankByScore(stepScores).slice(0, 1);
  });
  const highestStepScore = Math.max(...bestOfSteps.map(({ score }) => score));
  for (const { path, score: stepScore } of bestOfSteps.filter(({ score }) => score > 0)) {
    const score = scores.get(path) ?? 0;
    const boost = Math.min(1, WEIGHTS.step) * (stepScore / highestStepScore);
    scores.set(path, score + boost * (best.score - score));
  }
  return rankByScore(scores);
}
