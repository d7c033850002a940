import type * as z from 'zod';
import type {
  BreadcrumbCreation,
  BreadcrumbPatch,
  contextViewSchema,
  fullViewSchema,
  versionSchema,
} from '../../catalog/breadcrumbs/wire.js';
import type { ToolCatalog } from '../../execution/tools/catalog.js';
import { exactJson, mayLoseDigits, refuseUnsafeIntegers, withBigInts } from '../../model/formats/exact-json.js';
import { type CallOptions, TOOL_RECORDS } from '../../model/tool.js';
import { type Methods, methodsFor } from '../../operations/methods.js';
import { parseBreadcrumbs } from './parse-response.js';
import { RemoteServer, type Search, type StreamEvent, type StreamOptions } from './remote.js';

type WithContext<Schema extends z.ZodType, Context> = Omit<z.output<Schema>, 'context'> & { context: Context };

/** A catalog that `pinax serve --http` serves. Every method rejects with a `PinaxError` if it fails. */
export interface Client extends Methods<CallOptions> {
  /** Lists breadcrumbs, most recently updated first. Without a limit, it returns all of them. */
  searchBreadcrumbs(
    search: Search & { schema_name: 'tool.catalog.v1' },
  ): Promise<WithContext<typeof contextViewSchema, ToolCatalog>[]>;
  searchBreadcrumbs<Context = unknown>(search?: Search): Promise<WithContext<typeof contextViewSchema, Context>[]>;
  createBreadcrumb(breadcrumb: BreadcrumbCreation, idempotencyKey?: string): Promise<{ id: string }>;
  getBreadcrumb<Context = unknown>(id: string): Promise<WithContext<typeof fullViewSchema, Context>>;
  /** Returns the updated breadcrumb. Fails with `version_mismatch` unless the breadcrumb has this version. */
  updateBreadcrumb<Context = unknown>(
    id: string,
    version: number,
    patch: BreadcrumbPatch,
  ): Promise<WithContext<typeof fullViewSchema, Context>>;
  deleteBreadcrumb(id: string, version?: number): Promise<void>;
  getBreadcrumbHistory<Context = unknown>(id: string): Promise<WithContext<typeof versionSchema, Context>[]>;
  /** The first event is a ping, and no event after it is missed. Returns a function that ends the stream. */
  startEventStream(listener: (event: StreamEvent, id: string) => void, options?: StreamOptions): () => void;
}

export function createClient(url: string, { token }: { token?: string } = {}): Client {
  const server = new RemoteServer(url, token);
  const routeOf = (id: string): string => `breadcrumbs/${encodeURIComponent(id)}`;
  const ifMatch = (version?: number): Record<string, string> =>
    version === undefined ? {} : { 'If-Match': String(version) };
  return {
    ...methodsFor<CallOptions>((name, input, options) => server.perform(name, input, options).then(withBigInts)),
    searchBreadcrumbs: (search: Search = {}) => server.list<never>('breadcrumbs', search),
    async createBreadcrumb(breadcrumb, key) {
      if (breadcrumb?.schema_name === TOOL_RECORDS.request) refuseUnsafeIntegers(Object(breadcrumb.context).input);
      const body = exactJson(breadcrumb);
      return server.json('breadcrumbs', { method: 'POST', body, headers: key ? { 'Idempotency-Key': key } : {} });
    },
    getBreadcrumb: (id) => server.json(`${routeOf(id)}/full`),
    async updateBreadcrumb(id, version, patch) {
      await server.json(routeOf(id), { method: 'PATCH', body: exactJson(patch), headers: ifMatch(version) });
      return server.json(`${routeOf(id)}/full`);
    },
    deleteBreadcrumb: async (id, version) =>
      void (await server.json(routeOf(id), { method: 'DELETE', headers: ifMatch(version) })),
    getBreadcrumbHistory: (id) =>
      // The schema name decides how long numbers are parsed. History items lack it, so fetch the breadcrumb too.
      server.list(`${routeOf(id)}/history`, {}, async (json) =>
        mayLoseDigits(json) ? parseBreadcrumbs(json, await server.json(routeOf(id))) : JSON.parse(json),
      ),
    startEventStream(listener, options = {}) {
      const stop = new AbortController();
      void server.follow(listener, options, stop.signal);
      return () => stop.abort();
    },
  };
}
