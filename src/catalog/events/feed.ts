// Streams the store's event log to subscribers, such as the clients of the HTTP event stream. Each subscriber keeps its
// own position in the log, and can resume from it after a disconnect.
import type { CatalogReader, StoredEvent } from '../../adapters/store/reader.js';
import type { Store } from '../../adapters/store/store.js';
import { type Caller, seesAllSources } from '../../model/caller.js';
import { PinaxError } from '../../model/errors.js';
import { onAbort } from '../../support/abort.js';
import { withRawMember } from '../../support/json.js';

const PING_MS = 5000;
const BATCH = 200;
const MAX_SUBSCRIBERS = 500;

export interface Frame {
  /** A subscriber that reconnects with this id gets every later event. */
  id: number;
  json: string;
}

export interface Subscriber {
  caller: Caller;
  /** Returns the caller's reader. It is called for each read, because the configuration may change. */
  reader(): CatalogReader;
  after?: number;
  signal: AbortSignal;
}

/** Each subscriber reads the store's events at its own pace, so a slow one costs no memory. */
export class EventFeed {
  private readonly subscribers = new Set<AbortController>();
  /** For each subscriber that has read everything: the function that wakes it, and the last id that it has read. */
  private readonly waiting = new Map<() => void, number>();
  private stopWatching?: () => void;
  /** Counts the store's notifications. A subscriber does not go to sleep if one has come while it was reading. */
  private notifications = 0;

  constructor(private readonly store: Store) {}

  /** The stream begins with a ping. It ends when the subscriber's signal is aborted, or when the feed is closed. */
  subscribe(subscriber: Subscriber): AsyncGenerator<Frame> {
    if (this.subscribers.size >= MAX_SUBSCRIBERS)
      throw new PinaxError('busy', `${MAX_SUBSCRIBERS} event streams are open already.`);
    const stop = new AbortController();
    this.subscribers.add(stop);
    this.stopWatching ??= this.store.watchEvents(() => void this.poll());
    onAbort(subscriber.signal, () => this.drop(stop));
    return this.frames({ ...subscriber, signal: stop.signal });
  }

  close(): void {
    for (const stop of this.subscribers) this.drop(stop);
  }

  private drop(stop: AbortController): void {
    stop.abort();
    this.subscribers.delete(stop);
    if (this.subscribers.size > 0) return;
    this.stopWatching?.();
    this.stopWatching = undefined;
  }

  private async *frames({ caller, reader, after, signal }: Subscriber): AsyncGenerator<Frame> {
    const ownerId = await reader().catalogId();
    let cursor = after ?? (await reader().eventRange()).last;
    let pingAt = 0;
    while (!signal.aborted) {
      const notificationsBefore = this.notifications;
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
          if (!isBreadcrumbEvent(event) || seesAllSources(caller))
            yield { id: event.id, json: await eventJson(event, ownerId, reader()) };
        }
        cursor = upTo;
        await new Promise(setImmediate);
      } else if (notificationsBefore === this.notifications)
        await this.waitForEvents(cursor, pingAt - Date.now(), signal);
    }
  }

  private waitForEvents(cursor: number, withinMs: number, signal: AbortSignal): Promise<void> {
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
    this.notifications++;
    if (this.waiting.size === 0) return;
    // If the store fails, every subscriber is woken, and gets the error from its own next read.
    const range = await this.store
      .reader([])
      .eventRange()
      .catch(() => undefined);
    for (const [wake, cursor] of this.waiting) if (cursor !== range?.last) wake();
  }
}

function isBreadcrumbEvent({ type }: StoredEvent): boolean {
  return type.startsWith('breadcrumb.');
}

/**
 * A breadcrumb's event gets its context from the stored version. The context is null if that version has been deleted.
 */
async function eventJson(event: StoredEvent, ownerId: string, reader: CatalogReader): Promise<string> {
  const { type, at, data } = event;
  if (!isBreadcrumbEvent(event)) return JSON.stringify({ type, at: new Date(at).toISOString(), ...data });
  const stored = await reader.breadcrumbVersion(String(data.breadcrumb_id), Number(data.version));
  return withRawMember({ type, owner_id: ownerId, ...data }, 'context', stored?.context ?? 'null');
}
