import { WEIGHTS } from '../../src/retrieval/weights.js';
import { mean } from './measures.js';

/**
 * Tries each weight at half and at double. Then scores the questions of each database under the setting that is best for all
 * the other databases. `databases` names the database of each question.
 */
export async function crossValidated(databases: string[], scoreAll: () => Promise<number[]>): Promise<number> {
  const settings = [await scoreAll()];
  for (const [name, weight] of Object.entries(WEIGHTS))
    for (const factor of [0.5, 2]) {
      Object.assign(WEIGHTS, { [name]: weight * factor });
      settings.push(await scoreAll());
      Object.assign(WEIGHTS, { [name]: weight });
    }
  const heldOut = [...new Set(databases)].flatMap((database) => {
    const elsewhere = (scores: number[]): number => mean(scores.filter((_, at) => databases[at] !== database));
    const best = settings.reduce((a, b) => (elsewhere(b) > elsewhere(a) ? b : a));
    return best.filter((_, at) => databases[at] === database);
  });
  return mean(heldOut);
}
