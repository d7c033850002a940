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

/** Keeps out the pages of other sites, also those whose name has been pointed at this address. */
export function checkSite({ host, allowedHosts }: Access): MiddlewareHandler<Env> {
  const added = allowedHosts.map((name) => name.toLowerCase());
  const isAdded = (url: URL): boolean => added.includes(url.hostname) || added.includes(url.host);
  // No site can be pointed at us under a bare address.
  const isOurs = ({ hostname }: URL): boolean =>
    isLoopback(hostname) ||
    hostname === host.toLowerCase() ||
    (!isLoopback(host) && isIP(hostname.replace(/^\[|\]$/g, '')) > 0);

  return (c, next) => {
    const asked = urlOf(`http://${c.req.header('host') ?? ''}`);
    if (!asked || !(isOurs(asked) || isAdded(asked)))
      throw new PinaxError(
        'forbidden',
        'Pinax does not answer under this host name.',
        'Add it to `allowed_hosts`, and restart.',
      );
    const origin = c.req.header('origin');
    const page = origin === undefined ? asked : urlOf(origin);
    if (!page || !(page.host === asked.host || isAdded(page)))
      throw new PinaxError('forbidden', 'Pinax does not answer the pages of other origins.');
    return next();
  };
}

/**
 * For a server on loopback. Most proxies add a header, and others pass on the public name. nginx by default does neither, but
 * then speaks HTTP/1.0.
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
