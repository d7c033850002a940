import { availableParallelism } from 'node:os';
import type { Piscina } from 'piscina';
import type { DocumentShape } from '../../core/entry.js';
import type { ReadResult, Sighting, Source, SourceContext, Survey } from '../../core/source.js';
import { startThreads } from '../../core/threads.js';
import type { ReadTask } from './parser-thread.js';
import { surveyFolder } from './survey.js';
import { FolderWatch } from './watch.js';

/** A saved page or two are parsed in less time than a thread takes to start. */
const SMALL_BATCH_BYTES = 20_000;

type Parsers = Piscina<ReadTask, ReadResult[]>;

/** One pool serves every folder. Its threads end when they are idle, and keep no process alive. */
let parsers: Promise<Parsers> | undefined;

function startParsers(): Promise<Parsers> {
  return startThreads('#threads/markdown-parser', {
    minThreads: 0,
    // The store's writer needs a core too, and can't keep up with more parsers than this.
    maxThreads: Math.max(1, Math.min(2, availableParallelism() - 1)),
    idleTimeout: 30_000,
    // The next batches are at hand while the main thread is busy.
    concurrentTasksPerWorker: 4,
  });
}

export class MarkdownSource implements Source {
  constructor(
    private readonly root: string,
    private readonly format: DocumentShape['format'],
    private readonly context: SourceContext,
  ) {}

  survey(): Promise<Survey> {
    return surveyFolder(this.root, this.context);
  }

  async read(sightings: Sighting[]): Promise<ReadResult[]> {
    const task = { root: this.root, format: this.format, sightings };
    const isSmall = sightings.reduce((sum, { bytes = 0 }) => sum + Math.max(bytes, 1000), 0) <= SMALL_BATCH_BYTES;
    if (isSmall) return (await import('./parser-thread.js')).default(task);
    parsers ??= startParsers();
    return (await parsers).run(task);
  }

  async watch(changed: () => void, failed: (error: unknown) => void): Promise<() => Promise<void>> {
    const watch = new FolderWatch(this.root, changed, failed);
    await watch.start();
    return () => watch.stop();
  }
}
