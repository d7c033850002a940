import { ANY_SOURCE, type JobRequest } from '../../adapters/store/writer.js';
import { hashOf } from '../../support/hash.js';

/**
 * Background work that a model does on the whole catalog. What is left to do is read from the store, so a restart loses
 * nothing.
 */
export interface ModelWork {
  job: JobRequest;
  /** Processes one batch, and returns its size. Zero means that nothing is left. */
  processBatch(signal: AbortSignal): Promise<number>;
  /** What a failure means for the user. */
  consequence: string;
}

/** The job for a model's task. Its fingerprint lets only a process with the same model and sources claim it. */
export function modelJobRequest(
  task: 'embed' | 'describe',
  model: string,
  sources: readonly { name: string }[],
): JobRequest {
  const fingerprint = hashOf(JSON.stringify([task, model, sources.map(({ name }) => name).sort()])).slice(0, 16);
  return { source: ANY_SOURCE, task, path: fingerprint, fingerprint, priority: 'LOW' };
}
