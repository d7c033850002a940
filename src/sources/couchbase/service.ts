import { once } from 'node:events';
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { json } from 'node:stream/consumers';
import * as z from 'zod';
import { httpAgentFor } from '../../adapters/servers/http-agent.js';
import {
  APPLICATION_NAME,
  addressesOf,
  isUnknownAuthority,
  NoHostError,
  type ServerSettings,
  serverFault,
  tlsOptions,
} from '../../adapters/servers/server.js';
import { codeOf, PinaxError } from '../../model/errors.js';
import { queryEndpoints } from './nodes.js';
import { checkParameters } from './parameters.js';

export type CouchbaseSettings = ServerSettings & { username?: string; bucket?: string; scope?: string };

/** The node is shutting down or its queue is full. */
const TRANSIENT_CODES = [1180, 1181, 1182, 1201];
const NEEDS_CERTIFICATE =
  "its certificate is from an authority that this machine doesn't know. Save the cluster's root certificate, which Capella has under Settings > Security Certificate, and add ?trust_certificate=FILE to the URL";

const messagesSchema = z.array(z.object({ code: z.number(), msg: z.string() })).default([]);
const replySchema = z.object({
  status: z.string(),
  results: z.array(z.unknown()).default([]),
  errors: messagesSchema,
  warnings: messagesSchema,
});
export type Reply = z.infer<typeof replySchema>;

/**
 * Parses a reply, and throws its first error. An error can come with any HTTP status, even after rows, so only the body
 * counts.
 */
export function readReply(body: unknown, tolerated: number[] = []): Reply {
  const { data: reply } = replySchema.safeParse(body);
  if (!reply) throw new Error('its answer is not that of a Query service');
  const error = reply.errors.find(({ code }) => !tolerated.includes(code));
  if (error)
    throw Object.assign(new Error(`${error.msg.replace(/\.$/, '')} (error ${error.code})`), { code: error.code });
  if (reply.status !== 'success' && reply.errors.length === 0) throw new Error(`the query ended as "${reply.status}"`);
  return reply;
}

/** Couchbase's Query service, over HTTP. */
export class QueryService {
  private readonly closing = new AbortController();
  /** Where the service last answered. */
  private endpoint?: URL;

  constructor(private readonly settings: CouchbaseSettings) {}

  /** Errors with a `tolerated` code are left in the reply. */
  async query(statement: string, tolerated?: number[]): Promise<Reply> {
    const limitSecs = this.settings.read_timeout_secs;
    const deadline = AbortSignal.timeout(Math.ceil(limitSecs * 1000));
    let response: IncomingMessage | undefined;
    try {
      response = await this.send({ statement }, limitSecs * 1000, deadline);
      return readReply(await json(response), tolerated);
    } catch (error) {
      throw this.fault(deadline.aborted ? `it did not answer within ${limitSecs} s` : error, response);
    }
  }

  /**
   * Sends a request to the first node that answers. The service stops a statement whose connection closes, and each
   * only reads, so it may be sent again.
   */
  async send(parameters: object, timeoutMs: number, signal: AbortSignal): Promise<IncomingMessage> {
    checkParameters(addressesOf(this.settings)[0].parameters);
    const stopped = AbortSignal.any([signal, this.closing.signal]);
    const timeout = `${Math.ceil(timeoutMs)}ms`;
    const body = JSON.stringify({ ...parameters, readonly: true, timeout, client_context_id: APPLICATION_NAME });
    const failures = new Map<string, unknown>();
    const attempt = async (url: URL, content?: string): Promise<IncomingMessage | undefined> => {
      if (failures.has(url.host)) return undefined;
      return this.request(url, content, stopped).catch((error) => {
        if (stopped.aborted) throw error;
        if (isUnknownAuthority(error)) throw new Error(NEEDS_CERTIFICATE);
        return void failures.set(url.host, error);
      });
    };
    const getJson = async (url: URL): Promise<unknown> => {
      const response = await attempt(url);
      if (!response) return undefined;
      const cause =
        response.statusCode === 401 ? 'it refused the login' : 'it names no other node with the Query service';
      failures.set(url.host, new Error(cause));
      return json(response).catch(() => undefined);
    };

    const known = this.endpoint && (await attempt(this.endpoint, body));
    if (known) return known;
    for await (const endpoint of queryEndpoints(this.settings, getJson)) {
      const response = await attempt(endpoint, body);
      if (!response) continue;
      this.endpoint = endpoint;
      return response;
    }
    throw failures.size === 1 ? [...failures.values()][0] : new NoHostError(failures);
  }

  fault(error: unknown, response?: IncomingMessage): PinaxError {
    if (error instanceof PinaxError) return error;
    const status = response?.statusCode ?? 0;
    return serverFault(
      `Couchbase at ${addressesOf(this.settings).map(({ host }) => host)}`,
      error instanceof SyntaxError ? `it answered HTTP ${status}, and not with JSON` : error,
      TRANSIENT_CODES.includes(Number(codeOf(error))) || [429, 502, 503].includes(status),
    );
  }

  close(): void {
    this.closing.abort();
  }

  private async request(url: URL, body: string | undefined, signal: AbortSignal): Promise<IncomingMessage> {
    const [{ user, parameters }] = addressesOf(this.settings);
    const { username = user, password = '', ssh, connect_timeout_secs } = this.settings;
    const tls = { ...this.settings.tls, ca: this.settings.tls?.ca ?? parameters.get('trust_certificate') ?? undefined };
    const isSecure = url.protocol === 'https:';
    const request = (isSecure ? https : http).request(url, {
      method: body === undefined ? 'GET' : 'POST',
      agent: ssh ? httpAgentFor({ ...this.settings, tls }, { isSecure }) : false,
      auth: username && `${username}:${password}`,
      headers: { 'content-type': 'application/json', 'user-agent': APPLICATION_NAME, connection: 'close' },
      signal,
      ...tlsOptions(tls, 'full'),
    });
    // A node behind a firewall must leave time for the others. The request is sent once the connection is made.
    const hung = setTimeout(
      () => request.destroy(new Error(`it did not answer within ${connect_timeout_secs} s`)),
      connect_timeout_secs * 1000,
    );
    request.end(body, () => clearTimeout(hung));
    const [response] = await once(request, 'response').finally(() => clearTimeout(hung));
    request.on('error', () => {});
    return response;
  }
}

/** A collection's bucket, scope and name. Without a bucket, the name is a bucket's, and means its default collection. */
export function collectionNames(name: string, bucket?: string, scope = '_default'): string[] {
  return bucket ? [bucket, scope, name] : [name, '_default', '_default'];
}

/** Inside backticks, a backslash is an escape too. */
export function quoted(names: string[]): string {
  return names.map((name) => `\`${name.replace(/[`\\]/g, '$&$&')}\``).join('.');
}
