import { availableParallelism } from 'node:os';
import { unlessAborted } from '../../support/abort.js';
import { startThreads } from '../../support/threads.js';
import type { Embedder } from './embedder.js';
import type { EmbeddingTask } from './embedding-thread.js';
import { modelFiles } from './model-files.js';

const MAX_THREADS = 4;
const IDLE_MS = 600_000;

export async function localEmbedder(model: string, opening: AbortSignal): Promise<Embedder> {
  const files = await modelFiles(model, opening);
  const maxThreads = Math.min(MAX_THREADS, Math.ceil(availableParallelism() / 2));
  const threads = await startThreads<EmbeddingTask, Float32Array>('#threads/embedder', {
    minThreads: 0,
    maxThreads,
    idleTimeout: IDLE_MS,
  });
  return {
    // A question then waits for one text at most.
    batchSize: maxThreads,
    embed: (texts, signal) => unlessAborted(Promise.all(texts.map((text) => threads.run({ files, text }))), signal),
    close: () => threads.destroy(),
  };
}
