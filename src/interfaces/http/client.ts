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
import { Remote, type Search, type StreamEvent, type StreamOptions } from './remote.js';
import { parseBreadcrumbs } from './responses.js';

type With<Schema extends z.ZodType, Context> = Omit<z.output<Schema>, 'context'> & { context: Context };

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
    ...methodsFor<CallOptions>((name, input, options) => server.perform(name, input, options).then(withBigInts)),
    searchBreadcrumbs: (search: Search = {}) => server.list<never>('breadcrumbs', search),
    async createBreadcrumb(breadcrumb, key) {
      if (breadcrumb?.schema_name === TOOL_RECORDS.request) refuseUnsafeIntegers(Object(breadcrumb.context).input);
      const body = exactJson(breadcrumb);
      return server.json('breadcrumbs', { method: 'POST', body, headers: key ? { 'Idempotency-Key': key } : {} });
    },
    getBreadcrumb: (id) => server.json(`${at(id)}/full`),
    async updateBreadcrumb(id, version, patch) {
      await server.json(at(id), { method: 'PATCH', body: exactJson(patch), headers: ifMatch(version) });
      return server.json(`${at(id)}/full`);
    },
    deleteBreadcrumb: async (id, version) =>
      void (await server.json(at(id), { method: 'DELETE', headers: ifMatch(version) })),
    getBreadcrumbHistory: (id) =>
      // A version does not name its schema, which decides how a long number is read.
      server.list(`${at(id)}/history`, {}, async (json) =>
        mayLoseDigits(json) ? parseBreadcrumbs(json, await server.json(at(id))) : JSON.parse(json),
      ),
    startEventStream(listener, options = {}) {
      const stop = new AbortController();
      void server.follow(listener, options, stop.signal);
      return () => stop.abort();
    },
  };
}
