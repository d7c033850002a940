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

/** Names the caller of each request, and holds it to its rate. */
export class Tokens {
  /** Once a server has asked for tokens, taking the last away doesn't open it to all. */
  private areNeeded: boolean;
  /** The open requests that an edit can end: those of a named token, and those without any. */
  private readonly running = new Map<AbortController, ConfiguredToken | undefined>();
  private readonly allowances = new Map<string, { left: number; at: number }>();

  constructor(
    private readonly config: () => Config,
    /** That of `PINAX_TOKEN`. */
    private readonly unnamed: string | undefined,
    private readonly log: (line: string) => void,
  ) {
    this.areNeeded = Boolean(unnamed);
  }

  readonly check: MiddlewareHandler<Env> = (c, next) => {
    const token = this.tokenOf(c);
    const { ending } = c.var;
    c.set('caller', token?.caller ?? HTTP_USER);
    if (token) this.spend(token, c);
    if (token || !this.areNeeded) {
      this.running.set(ending, token);
      onAbort(ending.signal, () => this.running.delete(ending));
    }
    return next();
  };

  /** For each new configuration: says what is wrong with its tokens, and ends the streams and requests of those that have changed. */
  readonly review = (): void => {
    const { tokens, needsTokens, sources, allowed_hosts } = this.config();
    this.areNeeded ||= needsTokens;
    if (needsTokens && tokens.length === 0) this.log("The tokens can't be read, so none of them lets anyone in.");
    if (!this.areNeeded && allowed_hosts.length > 0)
      this.log(`Requests to ${allowed_hosts.join(' or ')} are refused until there are tokens.`);
    for (const { caller, problem } of tokens) {
      const unknown = caller.sources?.filter((name) => !sources.some((source) => source.name === name)) ?? [];
      if (problem) this.log(`The token ${caller.name} opens nothing. ${problem}`);
      else if (unknown.length > 0) this.log(`The token ${caller.name} lists what is no source: ${unknown.join(', ')}.`);
    }
    const current = new Set(tokens.map((token) => JSON.stringify(token)));
    for (const [ending, token] of this.running)
      if (token ? !current.has(JSON.stringify(token)) : this.areNeeded) ending.abort();
  };

  private tokenOf(c: Context<Env>): ConfiguredToken | undefined {
    const { tokens } = this.config();
    if (!this.areNeeded) {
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
    const token = tokens.find(({ secret }) => isSame(given, secret));
    if (token || isSame(given, this.unnamed)) return token;
    throw new PinaxError(
      'unauthorized',
      given ? 'The token is wrong.' : 'This server needs a token.',
      'Send one as `Authorization: Bearer TOKEN`.',
    );
  }

  /** An allowance of one minute's requests, which refills evenly. */
  private spend({ caller: { name }, requestsPerMinute }: ConfiguredToken, c: Context<Env>): void {
    const [now, perMs] = [performance.now(), requestsPerMinute / MINUTE_MS];
    const before = this.allowances.get(name) ?? { left: requestsPerMinute, at: now };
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
    this.allowances.set(name, { left: left - 1, at: now });
  }
}

function isSame(given: string | undefined, secret: string | undefined): boolean {
  const digest = (text: string): Buffer => hash('sha256', text, 'buffer');
  return Boolean(given && secret && timingSafeEqual(digest(given), digest(secret)));
}
