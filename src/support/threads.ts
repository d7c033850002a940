import { createRequire } from 'node:module';
import type { Piscina } from 'piscina';

interface PoolSize {
  minThreads: number;
  maxThreads: number;
  idleTimeout?: number;
  concurrentTasksPerWorker?: number;
}

/** `name` is one of the package's `imports`, which lead to built code even when the caller runs from source. */
export async function startThreads<Task, Result>(
  name: `#threads/${string}`,
  size: PoolSize,
): Promise<Piscina<Task, Result>> {
  const { Piscina } = await import('piscina');
  return new Piscina({
    ...size,
    filename: createRequire(import.meta.url).resolve(name),
    // A thread that waits with Atomics never turns its event loop, which is where native memory is freed.
    atomics: 'disabled',
    // V8 lets garbage pile up in proportion to these limits.
    resourceLimits: { maxYoungGenerationSizeMb: 24, maxOldGenerationSizeMb: 1024 },
    recordTiming: false,
    // A thread refuses some of the flags that a program using the library may have been started with.
    execArgv: [],
  });
}
