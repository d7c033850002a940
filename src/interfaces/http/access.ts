import { isIP } from 'node:net';
import type { Context, MiddlewareHandler } from 'hono';
import { PinaxError } from '../../model/errors.js';
import type { Env } from './requests.js';

const PROXY_HEADER =
  /^(?:forwarded|via|x-forwarded-.+|x-real-ip|x-original-.+|(?:cf-connecting|(?:true|fastly|fly|x)-client)-ip|x-envoy-.+)$/;

export interface Access {
  /** The address that the server listens on. */
  host: string;
  allowedHosts: string[];
}

export function isLoopback(host: string): boolean {
  return /^(?:localhost|127(?:\.\d+){3}|::1|\[::1\])$/i.test(host);
}

/** Checks the Host and Origin headers, to block cross-site requests and DNS rebinding. */
export function checkHostAndOrigin({ host, allowedHosts }: Access): MiddlewareHandler<Env> {
  const allowed = allowedHosts.map((name) => name.toLowerCase());
  const isAllowed = (url: URL): boolean => allowed.includes(url.hostname) || allowed.includes(url.host);
  // A bare IP address is safe to accept, because DNS rebinding needs a host name.
  const isOwnHost = ({ hostname }: URL): boolean =>
    isLoopback(hostname) ||
    hostname === host.toLowerCase() ||
    (!isLoopback(host) && isIP(hostname.replace(/^\[|\]$/g, '')) > 0);

  return (c, next) => {
    const hostUrl = urlOf(`http://${c.req.header('host') ?? ''}`);
    if (!hostUrl || !(isOwnHost(hostUrl) || isAllowed(hostUrl)))
      throw new PinaxError(
        'forbidden',
        'Pinax does not answer under this host name.',
        'Add it to `allowed_hosts`, and restart.',
      );
    const origin = c.req.header('origin');
    const originUrl = origin === undefined ? hostUrl : urlOf(origin);
    if (!originUrl || !(originUrl.host === hostUrl.host || isAllowed(originUrl)))
      throw new PinaxError('forbidden', 'Pinax does not answer the pages of other origins.');
    return next();
  };
}

/**
 * Detects a proxy in front of a loopback server. Most proxies add a header, and others pass on the public host name.
 * nginx does neither by default, but then it speaks HTTP/1.0.
 */
export function cameThroughProxy(c: Context<Env>): boolean {
  const { headers, httpVersion } = c.env.incoming;
  const names = [`http://${headers.host}`, headers.origin].map((text) => text && urlOf(text)?.hostname);
  return (
    Object.keys(headers).some((name) => PROXY_HEADER.test(name)) ||
    names.some((name) => name && !isLoopback(name)) ||
    httpVersion === '1.0'
  );
}

function urlOf(text: string): URL | undefined {
  return URL.canParse(text) ? new URL(text) : undefined;
}
