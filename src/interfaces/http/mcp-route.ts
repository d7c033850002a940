import { randomUUID } from 'node:crypto';
import { createMcpHandler, type McpHttpHandler } from '@modelcontextprotocol/server';
import type { Context } from 'hono';
import type { App } from '../../app/app.js';
import type { Caller } from '../../model/caller.js';
import { decodeMessage, encodeMessage } from '../../model/formats/exact-messages.js';
import { onAbort } from '../../support/abort.js';
import { mapMessages } from '../../support/map-messages.js';
import { listOf } from '../../support/records.js';
import { createMcpServer } from '../mcp/server.js';
import type { McpOptions } from '../mcp/tool-list.js';
import { type Env, readJson } from './requests.js';

const SESSION = 'mcp-session-id';

/**
 * MCP for old and current clients, with a new server for each request. An old client cancels a call in a request of its own, so
 * it gets a session id by which its calls are told from those of others. Nothing else is kept for a session.
 */
export class McpRoute {
  private readonly handler: McpHttpHandler;
  private readonly cancellable = new Map<string, AbortController>();
  private readonly listening = new Set<AbortController>();
  private readonly announce = (): void => this.handler.notify.toolsChanged();

  constructor(
    private readonly app: App,
    options: McpOptions,
  ) {
    this.handler = createMcpHandler(({ authInfo }) => createMcpServer(app, authInfo?.extra?.caller as Caller, options));
    app.reloadListeners.add(this.announce);
  }

  async handle(c: Context<Env>): Promise<Response> {
    const { caller, ending } = c.var;
    const { value, text } = await readJson(c);
    const encoded = encodeMessage(text);
    const message: unknown = encoded === text ? value : JSON.parse(encoded);
    const { method, id, params } = Object(message);
    const session = c.req.header(SESSION);
    const keyOf = (requestId: unknown): string => JSON.stringify([caller.name, session, requestId]);
    if (session && method === 'notifications/cancelled') this.cancellable.get(keyOf(params?.requestId))?.abort();
    if (session && method === 'tools/call') this.cancellable.set(keyOf(id), ending);
    if (method === 'subscriptions/listen') this.listening.add(ending);
    onAbort(ending.signal, () => {
      this.cancellable.delete(keyOf(id));
      this.listening.delete(ending);
    });

    const request = new Request(c.req.url, { method: c.req.method, headers: c.req.raw.headers, signal: ending.signal });
    const authInfo = { token: '', clientId: caller.name, scopes: [], extra: { caller } };
    const response = await this.handler.fetch(request, { parsedBody: message, authInfo });
    if (method === 'initialize') response.headers.set(SESSION, randomUUID());
    return listOf(message).some(mayCallTool) ? mapMessages(response, decodeMessage) : response;
  }

  /** Ends the streams that would never end by themselves. */
  stopListening(): void {
    this.app.reloadListeners.delete(this.announce);
    for (const ending of this.listening) ending.abort();
  }

  close(): Promise<void> {
    return this.handler.close();
  }
}

/** Only the results of these can hold exact numbers. */
function mayCallTool(message: unknown): boolean {
  return ['call_tool', 'ask'].includes(Object(message).params?.name);
}
