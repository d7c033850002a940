import { randomUUID } from 'node:crypto';
import { relative } from 'node:path';
import type { BreadcrumbFields } from '../../adapters/store/breadcrumbs.js';
import { entryPages, type StoredEntry } from '../../adapters/store/reader.js';
import type { Store, StoreLocation } from '../../adapters/store/store.js';
import { SYSTEM_AUTHOR } from '../../model/caller.js';
import { kindsWith } from '../../model/kinds.js';
import { sourceOf } from '../../model/paths.js';
import { DEFAULT_WORKSPACE, TOOL_RECORDS } from '../../model/tool.js';
import type { ConfiguredSource } from '../../sources/source-type.js';
import { listOf } from '../../support/records.js';

const MAX_WORKSPACES = 10_000;

export interface CatalogTool {
  /** The tool's path in the catalog. */
  name: string;
  description: string;
  category: string;
  version: string;
  inputSchema: Record<string, unknown>;
  outputSchema: Record<string, unknown> | null;
  annotations: Record<string, unknown>;
  examples: unknown[];
  /** The timeout is in milliseconds. */
  capabilities: { async: boolean; timeout: number; retries: number };
  server: { name: string; transport: string; host: string | null; port: number | null };
  status: 'active' | 'inactive';
  lastSeen: string;
}

/** The context of a `tool.catalog.v1`. */
export interface ToolCatalog {
  workspace: string;
  tools: CatalogTool[];
  totalTools: number;
  activeTools: number;
  lastUpdated: string;
  llm_hints: null;
}

interface Settings {
  file?: string;
  store: { locate(): StoreLocation };
  sources: readonly ConfiguredSource[];
  breadcrumbs: { catalog_versions: number };
}

/** Keeps one `tool.catalog.v1` breadcrumb for each workspace in step with the entries of the workspace's tools. */
export class ToolCatalogs {
  /** Whether the default workspace has a catalog even without any tools. */
  alwaysPublishDefault = false;
  private current: Promise<unknown> = Promise.resolve();
  private next?: Promise<void>;

  constructor(
    private readonly store: Store,
    private readonly settings: () => Settings,
  ) {}

  /** Updates every catalog. Calls that arrive during an update share a single further one. */
  publish(): Promise<void> {
    this.next ??= this.current.then(async () => {
      this.next = undefined;
      for (const workspace of await this.workspaces()) {
        let isDone = false;
        while (!isDone) isDone = await this.tryUpdate(workspace);
      }
    });
    this.current = this.next.catch(() => {});
    return this.next;
  }

  async close(): Promise<void> {
    await this.current;
  }

  /**
   * The workspaces to update. They include those that Pinax wrote earlier and that have lost their last server. A
   * catalog that another program keeps for other tools is left alone.
   */
  private async workspaces(): Promise<Set<string>> {
    const reader = this.store.reader([]);
    const workspaces = new Set(this.settings().sources.flatMap(({ tools }) => tools?.workspace ?? []));
    if (this.alwaysPublishDefault) workspaces.add(DEFAULT_WORKSPACE);
    for (const id of await reader.breadcrumbIds({ schemaName: TOOL_RECORDS.catalog }, 0, MAX_WORKSPACES)) {
      const catalog = await reader.breadcrumb(id);
      if (catalog?.uniqueKey && catalog.updatedBy === SYSTEM_AUTHOR) workspaces.add(catalog.uniqueKey);
    }
    return workspaces;
  }

  /**
   * Rewrites a catalog if it is out of date. Returns false if another writer got there first. The stored version is
   * read before the entries, so a catalog is never replaced with older data.
   */
  private async tryUpdate(workspace: string): Promise<boolean> {
    const { writer } = this.store;
    const stored = await this.store.reader([]).breadcrumbWithKey(workspace);
    const extras = JSON.parse(stored?.extras ?? '{}');
    const publishers = this.publishers(workspace, extras.publishers);
    const catalog = await this.read(workspace, Object.keys(publishers));
    if (stored && comparableContent(JSON.parse(stored.context)) === comparableContent(catalog)) return true;
    const fields: BreadcrumbFields = {
      title: `${workspace} Tool Catalog`,
      tags: [workspace, 'tool:catalog'],
      schemaName: TOOL_RECORDS.catalog,

      uniqueKey: workspace,
      ...stored,
      extras: JSON.stringify({ ...extras, publishers }),
      context: JSON.stringify(catalog),
    };
    const versionsKept = this.settings().breadcrumbs.catalog_versions;
    const { result } = stored
      ? await writer.updateBreadcrumb({ ...stored, ...fields, by: SYSTEM_AUTHOR, versionsKept })
      : await writer.createBreadcrumb({ ...fields, id: randomUUID(), by: SYSTEM_AUTHOR });
    return result === 'written';
  }

  /**
   * Maps each server to the configuration file that lists it. Several configurations may share a store, and one must
   * not drop another's servers.
   */
  private publishers(workspace: string, stored: Record<string, string> = {}): Record<string, string> {
    const { file = '', store, sources } = this.settings();
    const location = store.locate();
    const ownConfig = file && 'file' in location ? relative(location.file, file) : file;
    const isConfiguredHere = (server: string): boolean => sources.some(({ name }) => name === server);
    const others = Object.entries(stored).filter(([server, by]) => by !== ownConfig && !isConfiguredHere(server));
    const own = sources.filter(({ tools }) => tools?.workspace === workspace).map(({ name }) => [name, ownConfig]);
    return Object.fromEntries([...others, ...own]);
  }

  private async read(workspace: string, servers: string[]): Promise<ToolCatalog> {
    const reader = this.store.reader(servers);
    const surveyedAt = new Map((await reader.sources()).map((source) => [source.name, source.surveyedAt]));
    const tools: CatalogTool[] = [];
    for await (const page of entryPages(reader, { filter: { kinds: kindsWith('isCallable') } }))
      tools.push(...page.map((entry) => catalogTool(entry, surveyedAt.get(sourceOf(entry.path)))));
    return {
      workspace,
      tools,
      totalTools: tools.length,
      activeTools: tools.filter(({ status }) => status === 'active').length,
      lastUpdated: new Date().toISOString(),
      llm_hints: null,
    };
  }
}

function catalogTool(
  { path, description = '', metadata, tool, status, readAt }: StoredEntry,
  surveyedAt = readAt,
): CatalogTool {
  const { category, server_version, timeout_secs, transport, host = null, port = null } = Object(metadata);
  return {
    name: path,
    description,
    category,
    version: server_version ?? '1.0.0',
    inputSchema: tool?.input_schema ?? {},
    outputSchema: tool?.output_schema ?? null,
    annotations: tool?.annotations ?? {},
    examples: [],
    capabilities: { async: true, timeout: timeout_secs * 1000, retries: 0 },
    server: { name: sourceOf(path), transport, host, port },
    status: status === 'active' ? 'active' : 'inactive',
    lastSeen: new Date(surveyedAt).toISOString(),
  };
}

/**
 * A catalog's content without its timestamps, which alone should not make a new version. The stored context may have
 * any shape, because clients can patch it.
 */
function comparableContent(context: unknown): string {
  const { workspace, tools, totalTools, activeTools } = Object(context);
  return JSON.stringify([
    workspace,
    totalTools,
    activeTools,
    listOf(tools).map((tool) => ({ ...Object(tool), lastSeen: null })),
  ]);
}
