import { availableParallelism } from 'node:os';
import { PinaxError } from '../../model/errors.js';
import { unlessAborted } from '../../support/abort.js';
import { startThreads } from '../../support/threads.js';
import type { Embedder } from './embedder.js';
import type { EmbeddingTask } from './embedding-thread.js';
import { modelFiles } from './model-files.js';
import { missingRuntimeMessage, turnOffTelemetry } from './onnx-runtime.js';

const MAX_THREADS = 4;
const IDLE_MS = 600_000;

/** Runs an ONNX model in worker threads. Aborting `opening` stops the download of the model's files. */
export async function localEmbedder(model: string, opening: AbortSignal): Promise<Embedder> {
  const missing = missingRuntimeMessage();
  if (missing) throw new PinaxError('no_model', missing);
  turnOffTelemetry();
  const files = await modelFiles(model, opening);
  const cores = availableParallelism();
  // Half of the cores stay free for other work, unless that leaves a single thread, which is too slow for a large catalog.
  const maxThreads = Math.min(MAX_THREADS, cores, Math.max(2, Math.ceil(cores / 2)));
  const threads = await startThreads<EmbeddingTask, Float32Array>('#threads/embedder', {
    minThreads: 0,
    maxThreads,
    idleTimeout: IDLE_MS,
  });
  return {
    // With one text for each thread, a question waits for at most one text of the background work.
    batchSize: maxThreads,
    embed: (texts, signal) => unlessAborted(Promise.all(texts.map((text) => threads.run({ files, text }))), signal),
    close: () => threads.destroy(),
  };
}
