import { resolveSrv } from 'node:dns/promises';
import { once } from 'node:events';
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { json } from 'node:stream/consumers';
import * as z from 'zod';
import { codeOf } from '../../core/errors.js';
import { schemeOf } from '../../core/urls.js';
import { APPLICATION_NAME, addressOf, type ServerSettings, serverFault, tlsOptions } from '../server.js';

export type CouchbaseSettings = ServerSettings & { username?: string };

/** The node is shutting down or its queue is full. */
const PASSING = [1180, 1181, 1182, 1201];

const noteSchema = z.array(z.object({ code: z.number(), msg: z.string() })).default([]);
const replySchema = z.object({
  status: z.string(),
  results: z.array(z.unknown()).default([]),
  errors: noteSchema,
  warnings: noteSchema,
});
export type Reply = z.infer<typeof replySchema>;

/** Errors come with any HTTP status, even after rows, so only the body tells. */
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

  constructor(private readonly settings: CouchbaseSettings) {}

  /** Errors with a `tolerated` code are left in the reply. */
  async query(statement: string, tolerated?: number[]): Promise<Reply> {
    const { host, user } = addressOf(this.settings);
    const { username = user, password = '', tls, read_timeout_secs: limitSecs } = this.settings;
    const deadline = AbortSignal.timeout(Math.ceil(limitSecs * 1000));
    let status: number | undefined;
    try {
      const endpoint = await this.endpoint();
      const request = (endpoint.protocol === 'https:' ? https : http).request(endpoint, {
        method: 'POST',
        agent: false,
        auth: username && `${username}:${password}`,
        headers: { 'content-type': 'application/json', 'user-agent': APPLICATION_NAME },
        signal: AbortSignal.any([deadline, this.closing.signal]),
        ...tlsOptions(tls, 'full'),
      });
      request.end(
        JSON.stringify({
          statement,
          readonly: true,
          timeout: `${Math.ceil(limitSecs * 1000)}ms`,
          client_context_id: APPLICATION_NAME,
        }),
      );
      const [response] = (await once(request, 'response')) as [IncomingMessage];
      request.on('error', () => {});
      status = response.statusCode;
      return readReply(await json(response), tolerated);
    } catch (error) {
      const cause = deadline.aborted
        ? `it did not answer within ${limitSecs} s`
        : error instanceof SyntaxError
          ? `it answered HTTP ${status}, and not with JSON`
          : error;
      throw serverFault(
        `Couchbase at ${host}`,
        cause,
        PASSING.includes(Number(codeOf(error))) || [429, 502, 503].includes(status ?? 0),
      );
    }
  }

  close(): void {
    this.closing.abort();
  }

  private async endpoint(): Promise<URL> {
    const { url } = this.settings;
    const scheme = schemeOf(url) ?? '';
    if (scheme.startsWith('http')) {
      const { origin, pathname } = new URL(url);
      return new URL(pathname === '/' ? '/query/service' : pathname, origin);
    }
    // A cluster's name may stand for its nodes.
    const { host = '' } = addressOf(this.settings);
    const [node] = await resolveSrv(`_${scheme}._tcp.${host}`).catch(() => []);
    const name = node?.name ?? (host.includes(':') ? `[${host}]` : host);
    return new URL('/query/service', scheme === 'couchbases' ? `https://${name}:18093` : `http://${name}:8093`);
  }
}
