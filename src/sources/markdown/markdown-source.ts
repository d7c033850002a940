import { availableParallelism } from 'node:os';
import type { Piscina } from 'piscina';
import type { DocumentShape } from '../../core/entry.js';
import type { ReadResult, Sighting, Source, SourceContext, Survey } from '../../core/source.js';
import { startThreads } from '../../core/threads.js';
import type { ReadTask } from './parser-thread.js';
import { surveyFolder } from './survey.js';
import { FolderWatch } from './watch.js';

type Parsers = Piscina<ReadTask, ReadResult[]>;

/** One pool serves every folder. Its threads end when they are idle, and keep no process alive. */
let parsers: Promise<Parsers> | undefined;

function startParsers(): Promise<Parsers> {
  return startThreads('#threads/markdown-parser', {
    minThreads: 0,
    // The store's writer needs a core too, and can't keep up with more parsers than this.
    maxThreads: Math.max(1, Math.min(2, availableParallelism() - 1)),
    idleTimeout: 30_000,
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
    parsers ??= startParsers();
    return (await parsers).run({ root: this.root, format: this.format, sightings });
  }

  async watch(changed: () => void, failed: (error: unknown) => void): Promise<() => Promise<void>> {
    const watch = new FolderWatch(this.root, changed, failed);
    await watch.start();
    return () => watch.stop();
  }
}
