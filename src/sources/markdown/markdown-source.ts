import { availableParallelism } from 'node:os';
import type { Piscina } from 'piscina';
import type { DocumentShape } from '../../model/entry.js';
import type { ListedItem, ReadResult, Source, SourceContext, Survey } from '../../model/source.js';
import { startThreads } from '../../support/threads.js';
import type { ReadTask } from './parser-thread.js';
import { surveyFolder } from './survey.js';
import { FolderWatch } from './watch.js';

/** Results of megabytes, freed by another thread, would leave the parser's native heap ever more fragmented. */
const TASK_BYTES = 32_000;
const LEAST_FILE_BYTES = 1000;

type Parsers = Piscina<ReadTask, ReadResult[]>;

/** One pool serves every folder. Its threads end when they are idle, and keep no process alive. */
let parsers: Promise<Parsers> | undefined;

function startParsers(): Promise<Parsers> {
  return startThreads('#threads/markdown-parser', {
    minThreads: 0,
    // The store's writer needs a core too, and can't keep up with more parsers than this.
    maxThreads: Math.max(1, Math.min(2, availableParallelism() - 1)),
    idleTimeout: 30_000,
    // The next tasks are at hand while the main thread is busy.
    concurrentTasksPerWorker: 64,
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

  async read(items: ListedItem[]): Promise<ReadResult[]> {
    const tasks = inTasks(items).map((files) => ({ root: this.root, format: this.format, items: files }));
    // A saved page or two are parsed in less time than a thread takes to start.
    const isSmall = tasks.length === 1 && items.every(({ bytes = 0 }) => bytes <= TASK_BYTES);
    if (isSmall) return tasks.flatMap((await import('./parser-thread.js')).default);
    parsers ??= startParsers();
    const pool = await parsers;
    return (await Promise.all(tasks.map((task) => pool.run(task)))).flat();
  }

  async watch(changed: () => void, failed: (error: unknown) => void): Promise<() => Promise<void>> {
    const watch = new FolderWatch(this.root, changed, failed);
    await watch.start();
    return () => watch.stop();
  }
}

function inTasks(items: ListedItem[]): ListedItem[][] {
  const tasks: ListedItem[][] = [];
  let room = 0;
  for (const item of items) {
    const bytes = Math.max(item.bytes ?? 0, LEAST_FILE_BYTES);
    if (bytes > room) {
      tasks.push([]);
      room = TASK_BYTES;
    }
    tasks.at(-1)?.push(item);
    room -= bytes;
  }
  return tasks;
}
