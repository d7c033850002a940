import { existsSync, realpathSync, type Stats, unwatchFile, watchFile } from 'node:fs';
import { basename, relative, sep } from 'node:path';
import type { AsyncSubscription, Event } from '@parcel/watcher';
import { isDocumentName } from '../../core/paths.js';
import { isSkippedFolder } from './files.js';

const ROOT_POLL_MS = 500;

/** Reports that something under a folder may have changed. What did is for the survey to find out. */
export class FolderWatch {
  private subscription?: AsyncSubscription;
  private renewals: Promise<void> = Promise.resolve();
  private renewalWaits = false;
  private stopped = false;

  constructor(
    private readonly root: string,
    private readonly changed: () => void,
    private readonly failed: (error: unknown) => void,
  ) {}

  async start(): Promise<void> {
    // No event tells that the folder itself has come back, or that a link to it leads elsewhere.
    watchFile(this.root, { interval: ROOT_POLL_MS }, this.onRootChange);
    this.renewals = this.subscribe().catch(this.failed);
    await this.renewals;
  }

  async stop(): Promise<void> {
    this.stopped = true;
    unwatchFile(this.root, this.onRootChange);
    await this.renewals;
    await this.subscription?.unsubscribe();
  }

  private readonly onRootChange = (now: Stats, before: Stats): void => {
    if (now.ino !== before.ino || now.birthtimeMs !== before.birthtimeMs) this.renew();
  };

  private onEvents(realRoot: string, events: Event[]): void {
    const seen = events.filter(({ path }) => !relative(realRoot, path).split(sep).slice(0, -1).some(isSkippedFolder));
    if (seen.some(({ type, path }) => type !== 'update' || isDocumentName(path) || basename(path) === '.gitignore'))
      this.changed();
    // On Linux, the folders inside one that has just arrived go unwatched.
    if (seen.some(({ type, path }) => (type === 'delete' ? path === realRoot : isFolder(path)))) this.renew();
  }

  /** Subscribes anew, and then reports a change for whatever happened in between. */
  private renew(): void {
    if (this.renewalWaits || this.stopped) return;
    this.renewalWaits = true;
    this.renewals = this.renewals
      .then(async () => {
        this.renewalWaits = false;
        // Ending the watch of a folder that is gone fails, and is not needed.
        await this.subscription?.unsubscribe().catch(() => {});
        this.subscription = undefined;
        await this.subscribe();
      })
      .catch(this.failed)
      .then(this.changed);
  }

  private async subscribe(): Promise<void> {
    const { subscribe } = await import('@parcel/watcher');
    if (this.stopped || !isFolder(this.root)) return;
    const realRoot = realpathSync(this.root);
    this.subscription = await subscribe(
      realRoot,
      (error, events) => {
        if (!error) return this.onEvents(realRoot, events);
        this.failed(error);
        this.changed();
      },
      { ignore: ['**/node_modules/**', '**/.*/*/**'] },
    );
  }
}

function isFolder(path: string): boolean {
  // Ending in a separator, a path exists only if it is a folder.
  return existsSync(path + sep);
}
