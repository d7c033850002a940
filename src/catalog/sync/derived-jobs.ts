import { ANY_SOURCE, type JobRequest } from '../../adapters/store/writer.js';
import { hashOf } from '../../support/hash.js';

/** Work that a model does on the whole catalog. What is due follows from what is stored, so a restart loses nothing. */
export interface DerivedWork {
  job: JobRequest;
  /** Does a little, and returns how many things that were. */
  runSome(signal: AbortSignal): Promise<number>;
  /** What a failure means for the user. */
  consequence: string;
}

/** Only a process with the same model and sources takes it. */
export function derivedJob(
  task: 'embed' | 'describe',
  model: string,
  sources: readonly { name: string }[],
): JobRequest {
  const fingerprint = hashOf(JSON.stringify([task, model, sources.map(({ name }) => name).sort()])).slice(0, 16);
  return { source: ANY_SOURCE, task, path: fingerprint, fingerprint, priority: 'LOW' };
}
