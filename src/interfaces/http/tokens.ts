import { hash, timingSafeEqual } from 'node:crypto';
import type { Context, MiddlewareHandler } from 'hono';
import type { Config } from '../../app/config/config.js';
import type { ConfiguredToken } from '../../app/config/token-settings.js';
import { HTTP_USER } from '../../model/caller.js';
import { PinaxError } from '../../model/errors.js';
import { onAbort } from '../../support/abort.js';
import { cameThroughProxy } from './access.js';
import { isBreadcrumbRoute } from './failures.js';
import type { Env } from './requests.js';

const MINUTE_MS = 60_000;

/** Authenticates each request by its token, and enforces the token's rate limit. */
export class TokenAuth {
  /** Stays true once set, so that removing the last token does not open the server to everyone. */
  private areRequired: boolean;
  /** The open requests that a configuration change may have to end: those with a named token, and anonymous ones. */
  private readonly running = new Map<AbortController, ConfiguredToken | undefined>();
  private readonly buckets = new Map<string, { left: number; at: number }>();

  constructor(
    private readonly config: () => Config,
    /** The value of `PINAX_TOKEN`. */
    private readonly envToken: string | undefined,
    private readonly log: (line: string) => void,
  ) {
    this.areRequired = Boolean(envToken);
  }

  readonly authenticate: MiddlewareHandler<Env> = (c, next) => {
    const token = this.tokenOf(c);
    const { cancellation } = c.var;
    c.set('caller', token?.caller ?? HTTP_USER);
    if (token) this.enforceRateLimit(token, c);
    if (token || !this.areRequired) {
      this.running.set(cancellation, token);
      onAbort(cancellation.signal, () => this.running.delete(cancellation));
    }
    return next();
  };

  /** Runs for each new configuration. Logs problems with its tokens, and ends requests whose token has changed. */
  readonly applyConfig = (): void => {
    const { tokens, needsTokens, sources, notes, allowed_hosts, waiting } = this.config();
    this.areRequired ||= needsTokens;
    if (waiting.includes('tokens'))
      this.log('The tokens were removed. Nobody gets in until you run `pinax trust` and restart.');
    else if (needsTokens && tokens.length === 0) this.log("The tokens can't be read, so none of them lets anyone in.");
    if (!this.areRequired && allowed_hosts.length > 0)
      this.log(`Requests to ${allowed_hosts.join(' or ')} are refused until there are tokens.`);
    for (const { caller, problem } of tokens) {
      const known = [notes.source, ...sources.map(({ name }) => name)];
      const unknown = caller.sources?.filter((name) => !known.includes(name)) ?? [];
      if (problem) this.log(`The token ${caller.name} opens nothing. ${problem}`);
      else if (unknown.length > 0) this.log(`The token ${caller.name} lists what is no source: ${unknown.join(', ')}.`);
    }
    const current = new Set(tokens.map((token) => JSON.stringify(token)));
    for (const [cancellation, token] of this.running) {
      const isRevoked = token ? !current.has(JSON.stringify(token)) : this.areRequired;
      if (isRevoked) cancellation.abort();
    }
  };

  /**
   * Returns the request's named token, or undefined for `PINAX_TOKEN` and on a server without tokens. Throws if access
   * is denied.
   */
  private tokenOf(c: Context<Env>): ConfiguredToken | undefined {
    const { tokens } = this.config();
    if (!this.areRequired) {
      if (!cameThroughProxy(c)) return undefined;
      throw new PinaxError(
        'forbidden',
        'This request came through a proxy, and the server has no tokens.',
        'Set PINAX_TOKEN to a long secret, or name `tokens` in the configuration.',
      );
    }
    const inHeader = /^Bearer +(.+)$/i.exec(c.req.header('authorization') ?? '')?.[1];
    // A browser's EventSource can send no header.
    const inQuery = isBreadcrumbRoute(c.req.path) ? (c.req.query('access_token') ?? c.req.query('token')) : undefined;
    const given = inHeader ?? inQuery;
    const token = tokens.find(({ secret }) => matchesSecret(given, secret));
    if (token || matchesSecret(given, this.envToken)) return token;
    throw new PinaxError(
      'unauthorized',
      given ? 'The token is wrong.' : 'This server needs a token.',
      'Send one as `Authorization: Bearer TOKEN`.',
    );
  }

  /** A token bucket that holds one minute's requests and refills evenly. */
  private enforceRateLimit({ caller: { name }, requestsPerMinute }: ConfiguredToken, c: Context<Env>): void {
    const now = performance.now();
    const perMs = requestsPerMinute / MINUTE_MS;
    const before = this.buckets.get(name) ?? { left: requestsPerMinute, at: now };
    const left = Math.min(requestsPerMinute, before.left + (now - before.at) * perMs);
    if (left < 1) {
      const seconds = Math.ceil((1 - left) / perMs / 1000);
      c.header('Retry-After', String(seconds));
      throw new PinaxError(
        'busy',
        `${name} is past its ${requestsPerMinute} requests a minute.`,
        `Try again in ${seconds} s.`,
      );
    }
    this.buckets.set(name, { left: left - 1, at: now });
  }
}

/** Compares in constant time. Hashing first gives both sides the same length. */
function matchesSecret(given: string | undefined, secret: string | undefined): boolean {
  const digest = (text: string): Buffer => hash('sha256', text, 'buffer');
  return Boolean(given && secret && timingSafeEqual(digest(given), digest(secret)));
}
