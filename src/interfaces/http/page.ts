import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { serveStatic } from '@hono/node-server/serve-static';
import { Hono, type MiddlewareHandler } from 'hono';
import { compress } from 'hono/compress';
import type { Env } from './requests.js';

const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  ...['script', 'style', 'img', 'connect'].map((kind) => `${kind}-src 'self'`),
  ...['base-uri', 'form-action', 'frame-ancestors'].map((directive) => `${directive} 'none'`),
].join('; ');

/** Serves the built web page. Its files hold no catalog data, so they need no token. */
export function pageRoutes(): Hono<Env> {
  const files = serveStatic({ root: dirname(createRequire(import.meta.url).resolve('#page')) });
  const headers =
    (caching: string): MiddlewareHandler<Env> =>
    async (c, next) => {
      await next();
      if (!c.res.ok) return;
      c.header('Content-Security-Policy', CONTENT_SECURITY_POLICY);
      c.header('Referrer-Policy', 'no-referrer');
      c.header('Cache-Control', caching);
      c.header('Vary', 'Accept-Encoding');
    };
  return new Hono<Env>()
    .get('/', headers('no-store'), files)
    .get('/assets/:hashedName', headers('max-age=31536000, immutable'), compress(), files);
}
