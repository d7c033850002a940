import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { Hono, type MiddlewareHandler } from 'hono';
import type { App } from '../../app/app.js';
import { untrusted } from '../../app/config/source-settings.js';
import { HttpServices } from '../../app/http-services.js';
import { codeOf, messageOf, PinaxError } from '../../model/errors.js';
import type { McpOptions } from '../mcp/tool-list.js';
import { type Access, checkSite, isLoopback } from './access.js';
import { breadcrumbRoutes } from './breadcrumb-routes.js';
import { refuse } from './failures.js';
import { McpRoute } from './mcp-route.js';
import { Metrics, readiness } from './monitoring.js';
import { openApi } from './openapi.js';
import { operationRoutes } from './operation-routes.js';
import { pageRoutes } from './page.js';
import type { Env } from './requests.js';
import { Tokens } from './tokens.js';

const POLLED = ['/health', '/ready', '/metrics'];
const GRACE_MS = 5000;
const LAST_WORDS_MS = 500;
/** Longer than clients and load balancers keep an idle connection, so that none is closed under a request. */
const KEEP_ALIVE_MS = 130_000;

export interface HttpOptions extends McpOptions {
  host: string;
  port: number;
  token?: string;
  log(line: string): void;
  /** How long a client may leave a response unread. */
  stallMs?: number;
}

export interface HttpServer {
  url: string;
  /** Takes no more requests, and gives those that run a few seconds. */
  close(): Promise<void>;
}

export async function startHttpServer(app: App, options: HttpOptions): Promise<HttpServer> {
  const { host, token } = options;
  if (!token && app.config.tokens.length === 0 && !isLoopback(host))
    throw new PinaxError(
      'invalid_config',
      `Other machines could reach ${host}, so it needs a token.`,
      'Set PINAX_TOKEN to a long secret, or name `tokens` in the configuration.',
    );
  // With some tokens trusted it serves those, so that one new token does not keep a team's server down.
  const { tokens, waiting } = app.config;
  const hasOnlyUntrusted = tokens.length > 0 && tokens.every(({ caller }) => waiting.includes(`tokens.${caller.name}`));
  if (hasOnlyUntrusted || waiting.includes('allowed_hosts')) throw untrusted();

  const exchange = await HttpServices.open(app);
  const mcp = new McpRoute(app, options);
  const open = new Set<AbortController>();
  const { fetch } = routes(app, exchange, mcp, options, open);
  // The clients of other servers in this process need the real `Request` and `Response`.
  const server = createServer(
    { keepAliveTimeout: KEEP_ALIVE_MS },
    getRequestListener(fetch, { overrideGlobalObjects: false }),
  );
  const close = async (): Promise<void> => {
    mcp.stopListening();
    await Promise.all([drain(server, open), exchange.close(GRACE_MS)]);
    await mcp.close();
  };
  try {
    await once(server.listen(options.port, host), 'listening');
  } catch (error) {
    await close();
    const cause = codeOf(error) === 'EADDRINUSE' ? 'it is in use' : messageOf(error);
    throw new PinaxError(
      'conflict',
      `Can't listen on port ${options.port} of ${host}: ${cause}.`,
      'Choose another with --port or --host.',
    );
  }
  return { url: `http://${isIPv6(host) ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`, close };
}

function routes(
  app: App,
  exchange: HttpServices,
  mcp: McpRoute,
  options: HttpOptions,
  open: Set<AbortController>,
): Hono<Env> {
  const access: Access = { ...options, allowedHosts: app.config.allowed_hosts };
  const metrics = new Metrics(app);
  const tokens = new Tokens(() => app.config, options.token, options.log);
  tokens.review();
  app.reloadListeners.add(tokens.review);
  // The probes come first: they hold no data, and a load balancer asks them under each server's own name.
  return new Hono<Env>({ strict: false })
    .use(attend(options, open, metrics))
    .get('/health', (c) => c.text('ok'))
    .get('/ready', readiness(app))
    .use(checkSite(access))
    .get('/openapi.json', (c) => c.json(openApi()))
    .route('/', pageRoutes())
    .use(tokens.check)
    .get('/metrics', metrics.serve)
    .all('/mcp', (c) => mcp.handle(c))
    .route('/', operationRoutes(app))
    .route('/', breadcrumbRoutes(exchange))
    .notFound((c) =>
      refuse(c, new PinaxError('not_found', 'There is no such route.', 'They are listed in /openapi.json.')),
    )
    .onError((error, c) => {
      if (error instanceof PinaxError) return refuse(c, error);
      if (!c.var.ending.signal.aborted) options.log(error.stack ?? error.message);
      return c.json(
        { error: { code: 'internal', message: "This is a bug in Pinax. The server's log has more." } },
        500,
      );
    });
}

/** Stays with a response to its end: drops a client that has stopped reading, and logs the request. */
function attend(
  { log, stallMs = 30_000 }: HttpOptions,
  open: Set<AbortController>,
  metrics: Metrics,
): MiddlewareHandler<Env> {
  return (c, next) => {
    const { incoming, outgoing } = c.env;
    const [started, ending] = [performance.now(), new AbortController()];
    c.set('ending', ending);
    open.add(ending);
    outgoing.setHeader('Cache-Control', 'no-store').setHeader('X-Content-Type-Options', 'nosniff');
    outgoing.setTimeout(stallMs, () => outgoing.writableLength > 0 && outgoing.socket?.resetAndDestroy());
    outgoing.once('close', () => {
      ending.abort();
      open.delete(ending);
      // A query may hold a token.
      const path = incoming.url?.split('?', 1)[0];
      const status = outgoing.headersSent ? outgoing.statusCode : 'left';
      if (POLLED.includes(path ?? '')) return;
      metrics.countResponse(status);
      const took = `${Math.round(performance.now() - started)} ms`;
      log(
        `${new Date().toISOString()} ${incoming.method} ${path} ${status} ${took} ${c.var.caller?.name ?? ''}`.trim(),
      );
    });
    return next();
  };
}

/** What still runs after the grace is cancelled, and has a moment to say so. */
async function drain(server: Server, open: Set<AbortController>): Promise<void> {
  const closed = new Promise((resolve) => server.close(resolve));
  const started = Date.now();
  const sweep = setInterval(() => {
    server.closeIdleConnections();
    if (Date.now() - started > GRACE_MS) for (const ending of open) ending.abort();
    if (Date.now() - started > GRACE_MS + LAST_WORDS_MS) server.closeAllConnections();
  }, 20);
  await closed;
  clearInterval(sweep);
}
