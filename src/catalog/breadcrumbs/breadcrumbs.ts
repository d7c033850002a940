// A breadcrumb is a small JSON record with tags and versions, which agents use to share state and to request tool
// calls. This file has the operations on them. `wire.ts` has the protocol's schemas, `views.ts` writes the responses,
// and `tool-records.ts` handles the breadcrumbs that are tool catalogs or tool requests.
import { randomUUID } from 'node:crypto';
import type * as z from 'zod';
import type {
  BreadcrumbFields,
  BreadcrumbFilter,
  BreadcrumbReader,
  StoredBreadcrumb,
  WriteOutcome,
} from '../../adapters/store/breadcrumbs.js';
import type { Store } from '../../adapters/store/store.js';
import { type Caller, requireAllSources, requireRole } from '../../model/caller.js';
import { PinaxError } from '../../model/errors.js';
import { withCatalogKey, withRequest } from './tool-records.js';
import { contextView, fullView, listItem, versionView } from './views.js';
import type { patchSchema } from './wire.js';

const PAGE_CHARS = 16 * 2 ** 20;
const MAX_OPEN_REQUESTS = 1000;

/** The fields that a client sends to create or patch a breadcrumb. `context` is JSON text. */
export type BreadcrumbInput = Omit<z.output<typeof patchSchema>, 'context'> & { context?: string };

export interface PageRange {
  offset: number;
  limit: number;
}

export interface JsonPage {
  json: string;
  nextOffset?: number;
}

/** How breadcrumbs reach the rest of the running server. */
export interface BreadcrumbHooks {
  workspaceOf(source: string): string | undefined;
  /** Is called when a tool request has been queued. */
  onToolRequest(): void;
  /** Is called when a client has written or deleted a tool catalog. */
  onToolCatalogChange(): Promise<void>;
}

/** The breadcrumbs as one caller may use them. Reads return JSON text. */
export class Breadcrumbs {
  private readonly reader: BreadcrumbReader;

  constructor(
    private readonly store: Store,
    private readonly caller: Caller,
    private readonly hooks: BreadcrumbHooks,
  ) {
    requireAllSources(caller, 'use breadcrumbs');
    this.reader = store.reader([]);
  }

  async list(filter: BreadcrumbFilter, range: PageRange, withContext: boolean): Promise<JsonPage> {
    return pageOf(await this.reader.breadcrumbIds(filter, range.offset, range.limit + 1), range, async (id) => {
      const stored = await this.reader.breadcrumb(id);
      return stored && (withContext ? contextView : listItem)(stored);
    });
  }

  async get(id: string): Promise<string> {
    return contextView(await this.find(id));
  }

  async full(id: string): Promise<string> {
    return fullView(await this.find(id), await this.reader.catalogId());
  }

  async history(id: string, range: PageRange): Promise<JsonPage> {
    return pageOf(await this.reader.breadcrumbVersions(id, range.offset, range.limit + 1), range, async (version) => {
      const stored = await this.reader.breadcrumbVersion(id, version);
      return stored && versionView(stored);
    });
  }

  /** Returns the new breadcrumb's id. */
  async create(given: BreadcrumbInput, idempotencyKey?: string): Promise<string> {
    const blank = { title: given.schema_name ?? '', tags: [], context: 'null', extras: '{}' };
    const fields = {
      ...withCatalogKey(applyPatch(blank, given)),
      id: randomUUID(),
      by: this.authorizeWrite(),
      idempotencyKey,
    };
    const breadcrumb = withRequest(fields, this.caller, this.hooks.workspaceOf);
    if (breadcrumb.request && (await this.reader.openRequests()).length >= MAX_OPEN_REQUESTS)
      throw new PinaxError('busy', `${MAX_OPEN_REQUESTS} requests are waiting already.`);
    throwIfRefused(await this.store.writer.createBreadcrumb(breadcrumb));
    if (breadcrumb.request) this.hooks.onToolRequest();
    if (breadcrumb.uniqueKey) await this.hooks.onToolCatalogChange();
    return breadcrumb.id;
  }

  /** Without `ifVersion`, a patch that meets a concurrent write is applied again to the newer version. */
  async patch(id: string, given: BreadcrumbInput, ifVersion?: number): Promise<void> {
    const by = this.authorizeWrite();
    for (;;) {
      const stored = await this.find(id);
      if (ifVersion !== undefined && ifVersion !== stored.version) throwIfRefused({ result: 'outdated' });
      const update = { ...withCatalogKey(applyPatch(stored, given)), by };
      const outcome = await this.store.writer.updateBreadcrumb(update);
      if (outcome.result === 'outdated') continue;
      throwIfRefused(outcome);
      if (stored.uniqueKey ?? update.uniqueKey) await this.hooks.onToolCatalogChange();
      return;
    }
  }

  async delete(id: string, ifVersion?: number): Promise<void> {
    this.authorizeWrite();
    const { uniqueKey } = await this.find(id);
    throwIfRefused(await this.store.writer.deleteBreadcrumb(id, ifVersion));
    if (uniqueKey) await this.hooks.onToolCatalogChange();
  }

  /** Throws unless the caller may write. Returns the name to record as the author. */
  private authorizeWrite(): string {
    requireRole(this.caller, 'admin', 'write breadcrumbs');
    return this.caller.name;
  }

  private async find(id: string): Promise<StoredBreadcrumb> {
    const stored = await this.reader.breadcrumb(id);
    if (!stored) throw notFound();
    return stored;
  }
}

function applyPatch<Fields extends BreadcrumbFields>(fields: Fields, given: BreadcrumbInput): Fields {
  const {
    title = fields.title,
    tags = fields.tags,
    context = fields.context,
    schema_name = fields.schemaName,
    ttl,
    ...extras
  } = given;
  return {
    ...fields,
    title,
    tags,
    context,
    schemaName: schema_name,
    expiresAt: ttl === undefined ? fields.expiresAt : Date.parse(ttl),
    extras: JSON.stringify({ ...JSON.parse(fields.extras), ...extras }),
  };
}

function notFound(): PinaxError {
  return new PinaxError('not_found', 'There is no such breadcrumb.');
}

/**
 * Throws if the store refused a write. Clients recognize two of these errors by their exact messages, so keep those.
 */
function throwIfRefused(outcome: WriteOutcome): void {
  if (outcome.result === 'missing') throw notFound();
  if (outcome.result === 'outdated') throw new PinaxError('version_mismatch', 'version_mismatch');
  if (outcome.result === 'duplicate') throw new PinaxError('conflict', 'duplicate idempotency key');
  if (outcome.result === 'taken')
    throw new PinaxError('conflict', `This workspace has its tool catalog already: ${outcome.id}`);
}

/** Reads one page. There is a next page if there are more keys than the limit, or if this page has grown too large. */
async function pageOf<Key>(
  keys: Key[],
  { offset, limit }: PageRange,
  read: (key: Key) => Promise<string | undefined>,
): Promise<JsonPage> {
  const items: string[] = [];
  let taken = 0;
  let chars = 0;
  for (const key of keys.slice(0, limit)) {
    if (chars > PAGE_CHARS) break;
    const item = await read(key);
    if (item) items.push(item);
    chars += item?.length ?? 0;
    taken++;
  }
  return { json: `[${items.join(',')}]`, nextOffset: taken > 0 && taken < keys.length ? offset + taken : undefined };
}
