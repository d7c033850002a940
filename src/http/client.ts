import { setTimeout as sleep } from 'node:timers/promises';
import type * as z from 'zod';
import type {
  BreadcrumbCreation,
  BreadcrumbPatch,
  contextViewSchema,
  fullViewSchema,
  versionSchema,
} from '../breadcrumbs/wire.js';
import { type ErrorCode, messageOf, PinaxError } from '../core/errors.js';
import type { CallOptions } from '../core/tool.js';
import { type Methods, methodsFor } from '../operations/methods.js';
import type { ToolCatalog } from '../tools/catalog.js';

const RECONNECT_MS = 1000;
/** The server pings every five seconds. */
const SILENCE_MS = 20_000;
const CODES: Record<number, ErrorCode> = {
  400: 'invalid_input',
  401: 'unauthorized',
  403: 'forbidden',
  404: 'not_found',
  409: 'conflict',
  412: 'version_mismatch',
  413: 'too_large',
  422: 'invalid_input',
  429: 'busy',
};

type With<Schema extends z.ZodType, Context> = Omit<z.output<Schema>, 'context'> & { context: Context };
type Search = { tag?: string; schema_name?: string; limit?: number; offset?: number };
type StreamEvent = { type: string } & Record<string, unknown>;

interface StreamOptions {
  /** Begin after this event. */
  lastEventId?: string;
  /** Hears why the stream broke. It is resumed, unless the server has refused it. */
  onError?(error: PinaxError): void;
}

/** A catalog that `pinax serve --http` serves. Every method rejects with a `PinaxError` if it fails. */
export interface Client extends Methods<CallOptions> {
  /** Last updated first. Without a limit, all of them. */
  searchBreadcrumbs(
    search: Search & { schema_name: 'tool.catalog.v1' },
  ): Promise<With<typeof contextViewSchema, ToolCatalog>[]>;
  searchBreadcrumbs<Context = unknown>(search?: Search): Promise<With<typeof contextViewSchema, Context>[]>;
  createBreadcrumb(breadcrumb: BreadcrumbCreation, idempotencyKey?: string): Promise<{ id: string }>;
  getBreadcrumb<Context = unknown>(id: string): Promise<With<typeof fullViewSchema, Context>>;
  /** Fails with `version_mismatch` unless the breadcrumb has this version. Returns it as it is afterwards. */
  updateBreadcrumb<Context = unknown>(
    id: string,
    version: number,
    patch: BreadcrumbPatch,
  ): Promise<With<typeof fullViewSchema, Context>>;
  deleteBreadcrumb(id: string, version?: number): Promise<void>;
  getBreadcrumbHistory<Context = unknown>(id: string): Promise<With<typeof versionSchema, Context>[]>;
  /** The first event is a ping, from which on none is missed. Returns the function that ends the stream. */
  startEventStream(listener: (event: StreamEvent, id: string) => void, options?: StreamOptions): () => void;
}

export function createClient(url: string, { token }: { token?: string } = {}): Client {
  const server = new Remote(url, token);
  const at = (id: string): string => `breadcrumbs/${encodeURIComponent(id)}`;
  const ifMatch = (version?: number): Record<string, string> =>
    version === undefined ? {} : { 'If-Match': String(version) };
  return {
    ...methodsFor<CallOptions>((name, input, options) => server.perform(name, input, options)),
    searchBreadcrumbs: (search: Search = {}) => server.list<never>('breadcrumbs', search),
    createBreadcrumb: (body, key) =>
      server.json('breadcrumbs', { method: 'POST', body, headers: key ? { 'Idempotency-Key': key } : {} }),
    getBreadcrumb: (id) => server.json(`${at(id)}/full`),
    async updateBreadcrumb(id, version, body) {
      await server.json(at(id), { method: 'PATCH', body, headers: ifMatch(version) });
      return server.json(`${at(id)}/full`);
    },
    deleteBreadcrumb: async (id, version) =>
      void (await server.json(at(id), { method: 'DELETE', headers: ifMatch(version) })),
    getBreadcrumbHistory: (id) => server.list(`${at(id)}/history`, {}),
    startEventStream(listener, options = {}) {
      const stop = new AbortController();
      void server.follow(listener, options, stop.signal);
      return () => stop.abort();
    },
  };
}

interface Call {
  method?: string;
  body?: unknown;
  headers?: Record<string, string>;
  signal?: AbortSignal;
}

class Remote {
  private readonly base: URL;

  constructor(
    url: string,
    private readonly token?: string,
  ) {
    if (!/^https?:/i.test(url) || !URL.canParse(url))
      throw new PinaxError('invalid_input', 'Give a URL such as http://127.0.0.1:7462.');
    this.base = new URL(url.replace(/\/*$/, '/'));
  }

  json<Result>(path: string, call: Call = {}): Promise<Result> {
    return this.send(path, call, (response) => response.json() as Promise<Result>);
  }

  perform(name: string, body: unknown, { signal, onProgress }: CallOptions = {}): Promise<unknown> {
    const headers = { Accept: 'text/event-stream, application/json' };
    return this.send(`api/${name}`, { method: 'POST', body, headers, signal }, async (response) => {
      if (!response.headers.get('content-type')?.includes('event-stream')) return response.json();
      for await (const { event, data } of eventsIn(response)) {
        if (event === 'result') return JSON.parse(data);
        if (event === 'error') throw PinaxError.from(JSON.parse(data).error);
        queueMicrotask(() => onProgress?.(JSON.parse(data)));
      }
      throw new Error('its answer broke off');
    });
  }

  async list<Item>(
    path: string,
    { limit = Number.POSITIVE_INFINITY, offset = 0, ...filters }: Search,
  ): Promise<Item[]> {
    const items: Item[] = [];
    for (let hasMore = true; hasMore && items.length < limit; ) {
      const given = {
        ...filters,
        offset: offset + items.length,
        limit: Number.isFinite(limit) ? limit - items.length : undefined,
      };
      const query = Object.entries(given).flatMap(([key, value]): [string, string][] =>
        value === undefined ? [] : [[key, String(value)]],
      );
      hasMore = await this.send(`${path}?${new URLSearchParams(query)}`, {}, async (response) => {
        items.push(...((await response.json()) as Item[]));
        return response.headers.has('link');
      });
    }
    return items;
  }

  async follow(
    listener: (event: StreamEvent, id: string) => void,
    { lastEventId = '', onError }: StreamOptions,
    stop: AbortSignal,
  ): Promise<void> {
    let last = lastEventId;
    while (!stop.aborted) {
      const silent = new AbortController();
      const timer = setTimeout(() => silent.abort(new Error('it has fallen silent')), SILENCE_MS);
      const call = { headers: { 'Last-Event-ID': last }, signal: AbortSignal.any([stop, silent.signal]) };
      const failure = await this.send('events/stream', call, async (response) => {
        for await (const { id = last, data } of eventsIn(response)) {
          last = id;
          timer.refresh();
          // What a listener throws is its own program's affair.
          queueMicrotask(() => stop.aborted || listener(JSON.parse(data), id));
        }
      }).catch((error: PinaxError) => error);
      clearTimeout(timer);
      if (failure && !stop.aborted) onError?.(failure);
      if (failure && !['source_unavailable', 'busy', 'cancelled'].includes(failure.code)) return;
      await sleep(RECONNECT_MS, undefined, { signal: stop }).catch(() => {});
    }
  }

  private async send<Result>(
    path: string,
    { body, headers, ...call }: Call,
    read: (response: Response) => Promise<Result>,
  ): Promise<Result> {
    const init = {
      ...call,
      body: JSON.stringify(body),
      headers: {
        'Content-Type': 'application/json',
        ...(this.token && { Authorization: `Bearer ${this.token}` }),
        ...headers,
      },
    };
    try {
      const response = await fetch(new URL(path, this.base), init);
      if (response.ok) return await read(response);
      const text = await response.text();
      const failure = response.headers.get('content-type')?.includes('json') && JSON.parse(text).error;
      throw failure?.code
        ? PinaxError.from(failure)
        : new PinaxError(CODES[response.status] ?? 'source_unavailable', text);
    } catch (error) {
      if (error instanceof PinaxError) throw error;
      if (call.signal?.aborted)
        throw new PinaxError('cancelled', `The request was cancelled: ${messageOf(call.signal.reason)}`);
      throw new PinaxError(
        'source_unavailable',
        `Can't reach ${this.base.origin}: ${messageOf(Object(error).cause ?? error)}.`,
      );
    }
  }
}

async function* eventsIn({ body }: Response): AsyncGenerator<{ id?: string; event?: string; data: string }> {
  const { EventSourceParserStream } = await import('eventsource-parser/stream');
  yield* body?.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream()) ?? [];
}
