import type { CatalogReader, StoredEvent } from '../../adapters/store/reader.js';
import type { Store } from '../../adapters/store/store.js';
import { type Caller, seesAllSources } from '../../model/caller.js';
import { PinaxError } from '../../model/errors.js';
import { onAbort } from '../../support/abort.js';
import { withRawMember } from '../../support/json.js';

const PING_MS = 5000;
const BATCH = 200;
const MAX_FOLLOWERS = 500;

export interface Frame {
  /** Who comes back with it gets all that followed. */
  id: number;
  json: string;
}

export interface Follower {
  caller: Caller;
  /** The caller's view, asked for anew as the configuration may change. */
  reader(): CatalogReader;
  after?: number;
  signal: AbortSignal;
}

/** Each follower reads the store's events at its own pace, so a slow one costs no memory. */
export class EventFeed {
  private readonly followers = new Set<AbortController>();
  /** Those who have read all, each with the id that they have come to. */
  private readonly waiting = new Map<() => void, number>();
  private stopWatching?: () => void;
  /** How often the store has told of news. */
  private told = 0;

  constructor(private readonly store: Store) {}

  /** Begins with a ping. Ends when the follower's signal is aborted, or the feed is closed. */
  follow(follower: Follower): AsyncGenerator<Frame> {
    if (this.followers.size >= MAX_FOLLOWERS)
      throw new PinaxError('busy', `${MAX_FOLLOWERS} event streams are open already.`);
    const stop = new AbortController();
    this.followers.add(stop);
    this.stopWatching ??= this.store.watchEvents(() => void this.poll());
    onAbort(follower.signal, () => this.drop(stop));
    return this.frames({ ...follower, signal: stop.signal });
  }

  close(): void {
    for (const stop of this.followers) this.drop(stop);
  }

  private drop(stop: AbortController): void {
    stop.abort();
    this.followers.delete(stop);
    if (this.followers.size > 0) return;
    this.stopWatching?.();
    this.stopWatching = undefined;
  }

  private async *frames({ caller, reader, after, signal }: Follower): AsyncGenerator<Frame> {
    const ownerId = await reader().catalogId();
    let cursor = after ?? (await reader().eventRange()).last;
    let pingAt = 0;
    while (!signal.aborted) {
      const told = this.told;
      const { first, last } = await reader().eventRange();
      if (Date.now() >= pingAt) {
        pingAt = Date.now() + PING_MS;
        yield { id: cursor, json: JSON.stringify({ type: 'ping', ts: new Date().toISOString() }) };
      } else if (cursor < first - 1 || cursor > last) {
        cursor = last;
        yield { id: cursor, json: JSON.stringify({ type: 'events.lost' }) };
      } else if (cursor < last) {
        const upTo = Math.min(last, cursor + BATCH);
        for (const event of await reader().events(cursor, upTo)) {
          if (signal.aborted) return;
          if (!isOfBreadcrumb(event) || seesAllSources(caller))
            yield { id: event.id, json: await describe(event, ownerId, reader()) };
        }
        cursor = upTo;
        await new Promise(setImmediate);
      } else if (told === this.told) await this.news(cursor, pingAt - Date.now(), signal);
    }
  }

  private news(cursor: number, withinMs: number, signal: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        this.waiting.delete(wake);
        signal.removeEventListener('abort', wake);
        resolve();
      };
      const timer = setTimeout(wake, withinMs);
      this.waiting.set(wake, cursor);
      onAbort(signal, wake);
    });
  }

  private async poll(): Promise<void> {
    this.told++;
    if (this.waiting.size === 0) return;
    // Woken, each follower meets a fault of the store itself.
    const range = await this.store
      .reader([])
      .eventRange()
      .catch(() => undefined);
    for (const [wake, cursor] of this.waiting) if (cursor !== range?.last) wake();
  }
}

function isOfBreadcrumb({ type }: StoredEvent): boolean {
  return type.startsWith('breadcrumb.');
}

/** A context is stored once, with its version. It is null if that has gone since. */
async function describe(event: StoredEvent, ownerId: string, reader: CatalogReader): Promise<string> {
  const { type, at, data } = event;
  if (!isOfBreadcrumb(event)) return JSON.stringify({ type, at: new Date(at).toISOString(), ...data });
  const stored = await reader.breadcrumbVersion(String(data.breadcrumb_id), Number(data.version));
  return withRawMember({ type, owner_id: ownerId, ...data }, 'context', stored?.context ?? 'null');
}
