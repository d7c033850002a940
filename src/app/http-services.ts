import { Breadcrumbs } from '../catalog/breadcrumbs/breadcrumbs.js';
import { EventFeed, type Frame } from '../catalog/events/feed.js';
import { retentionCutoff } from '../execution/audit/audit-log.js';
import { ToolRequests } from '../execution/tools/requests.js';
import type { Caller } from '../model/caller.js';
import { messageOf } from '../model/errors.js';
import { TOOL_RECORDS, type ToolPolicy } from '../model/tool.js';
import type { App } from './app.js';

const PRUNE_MS = 60_000;

/** The services that run only under the HTTP server: breadcrumbs, tool requests (a type of breadcrumb) and events. */
export class HttpServices {
  private readonly feed: EventFeed;
  private readonly requests: ToolRequests;
  private readonly timer = setInterval(() => this.prune(), PRUNE_MS);
  private pruning: Promise<void> = Promise.resolve();
  private isClosed = false;

  private constructor(private readonly app: App) {
    this.feed = new EventFeed(app.store);
    this.requests = new ToolRequests(app.store, {
      policyOf: this.policyOf,
      call: ({ path, input }, caller, signal) => app.run('call_tool', { path, arguments: input }, caller, { signal }),
      warn: (message) => app.sync.emit('warning', message),
    });
    this.prune();
  }

  static async open(app: App): Promise<HttpServices> {
    app.toolCatalogs.alwaysPublishDefault = true;
    await app.toolCatalogs.publish();
    return new HttpServices(app);
  }

  breadcrumbs(caller: Caller): Breadcrumbs {
    return new Breadcrumbs(this.app.store, caller, {
      workspaceOf: (source) => this.policyOf(source)?.workspace,
      onToolRequest: () => this.requests.wake(),
      onToolCatalogChange: () => this.app.toolCatalogs.publish(),
    });
  }

  events(caller: Caller, after: number | undefined, signal: AbortSignal): AsyncGenerator<Frame> {
    return this.feed.subscribe({ caller, after, signal, reader: () => this.app.context(caller).reader() });
  }

  async close(graceMs: number): Promise<void> {
    this.isClosed = true;
    clearInterval(this.timer);
    await Promise.all([this.requests.close(graceMs), this.pruning]);
    this.feed.close();
  }

  private readonly policyOf = (source: string): ToolPolicy | undefined =>
    this.app.config.sources.find(({ name }) => name === source)?.tools;

  /** Deletes expired breadcrumbs, and tool requests and responses that are past their retention period. */
  private prune(): void {
    const { app } = this;
    const round = async (): Promise<void> => {
      const cutoff = retentionCutoff(app.config.breadcrumbs.retention_days);
      while (!this.isClosed) {
        const deleted = await app.store.writer.pruneBreadcrumbs([TOOL_RECORDS.request, TOOL_RECORDS.response], cutoff);
        if (deleted === 0) break;
      }
    };
    this.pruning = this.pruning.then(round).catch((error) => void app.sync.emit('warning', messageOf(error)));
  }
}
