import type { Priority } from '../../adapters/store/writer.js';
import { messageOf } from '../../model/errors.js';
import { KINDS, type KindTraits } from '../../model/kinds.js';
import type { Sync } from './sync.js';

/** Events that follow each other this closely make one survey, though none waits longer than the second figure. */
const QUIET_MS = 50;
const LONGEST_WAIT_MS = 500;
const RESUME_MS = 2000;

type Stop = () => Promise<void>;

/** Keeps a catalog current: surveys a source when it reports a change, and folders and databases at intervals. */
export class Watcher {
  private readonly subscriptions = new Map<string, Promise<Stop | undefined>>();
  private readonly warned = new Set<string>();
  private readonly changed = new Set<string>();
  /** The surveys that the store would not take. */
  private readonly owed = new Set<string>();
  private readonly intervals: NodeJS.Timeout[];
  private quiet?: NodeJS.Timeout;
  private firstChangeAt = 0;
  private closed = false;

  constructor(
    private readonly sync: Sync,
    private readonly folderSecs: number,
    databaseSecs: number,
  ) {
    this.intervals = [
      setInterval(() => void this.onSchedule('folder_secs', folderSecs), folderSecs * 1000),
      setInterval(() => void this.onSchedule('database_secs', databaseSecs), databaseSecs * 1000),
      // Its fault was told when it first came.
      setInterval(() => this.resume().catch(() => {}), RESUME_MS),
    ];
  }

  /** Subscribes anew, since the sources may have changed, and surveys them all. */
  async reconcile(): Promise<void> {
    await this.resubscribe();
    await this.request(this.sync.sources.names, 'NORMAL');
  }

  async close(): Promise<void> {
    this.closed = true;
    for (const interval of this.intervals) clearInterval(interval);
    clearTimeout(this.quiet);
    const unsubscribe = this.detach();
    await unsubscribe();
  }

  private async onSchedule(interval: KindTraits['surveyInterval'], seconds: number): Promise<void> {
    const due = ({ surveyInterval }: KindTraits): boolean => surveyInterval === interval;
    // A watch may have failed meanwhile.
    await this.resubscribe(this.holding((traits) => due(traits) && traits.isWatched));
    if (!this.closed)
      await this.sync
        .requestOnce(this.holding(due), seconds * 1000)
        .catch((error) => this.sync.emit('warning', messageOf(error)));
  }

  private async resume(): Promise<void> {
    const owed = [...this.owed];
    if (owed.length === 0) return this.sync.resume();
    await this.sync.request(owed, 'NORMAL');
    for (const name of owed) this.owed.delete(name);
  }

  /** The former subscriptions end last, so that no change falls between the two. */
  private async resubscribe(names?: string[]): Promise<void> {
    if (this.closed) return;
    const unsubscribe = this.detach(names);
    for (const name of this.holding(({ isWatched }) => isWatched))
      if (!this.subscriptions.has(name)) this.subscriptions.set(name, this.subscribe(name));
    await Promise.all(this.subscriptions.values());
    await unsubscribe();
  }

  /** The names of the sources that hold a kind which passes this test. */
  private holding(test: (traits: KindTraits) => boolean): string[] {
    return this.sync.sources.configured
      .filter(({ kinds }) => kinds.some((kind) => test(KINDS[kind])))
      .map(({ name }) => name);
  }

  private async subscribe(name: string): Promise<Stop | undefined> {
    const failed = (error: unknown): void => {
      if (this.warned.has(name)) return;
      this.warned.add(name);
      this.sync.emit(
        'warning',
        `Can't watch ${name}: ${messageOf(error)}. It is checked every ${this.folderSecs} s instead.`,
      );
    };
    try {
      // Its survey reports a source that can't be opened.
      const source = await this.sync.sources.get(name).catch(() => undefined);
      return await source?.watch?.(() => this.noteChange(name), failed);
    } catch (error) {
      failed(error);
      return undefined;
    }
  }

  /** Forgets these subscriptions, and returns the function that ends them. */
  private detach(names = [...this.subscriptions.keys()]): Stop {
    const subscriptions = names.map((name) => this.subscriptions.get(name));
    for (const name of names) this.subscriptions.delete(name);
    return async () => void (await Promise.allSettled(subscriptions.map(async (stop) => (await stop)?.())));
  }

  private noteChange(name: string): void {
    if (this.closed) return;
    if (this.changed.size === 0) this.firstChangeAt = Date.now();
    this.changed.add(name);
    clearTimeout(this.quiet);
    const wait = Math.min(QUIET_MS, this.firstChangeAt + LONGEST_WAIT_MS - Date.now());
    this.quiet = setTimeout(
      () => {
        void this.request([...this.changed], 'HIGH');
        this.changed.clear();
      },
      Math.max(0, wait),
    );
  }

  private async request(names: string[], priority: Priority): Promise<void> {
    if (this.closed) return;
    await this.sync.request(names, priority).catch((error) => {
      for (const name of names) this.owed.add(name);
      this.sync.emit('warning', messageOf(error));
    });
  }
}
