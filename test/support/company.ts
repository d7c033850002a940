import { importJWK, SignJWT } from 'jose';
import { openIdProvider } from './openid.js';
import { Project } from './project.js';
import { freePort } from './sshd.js';

export const STATIC_TOKEN = 'static-0123456789abcdef';
export const RULES = {
  analysts: { claims: { groups: 'analysts' }, role: 'query', sources: ['shop'] },
  platform: { claims: { groups: 'platform' }, role: 'admin' },
};

/** A provider, and a project that takes its tokens at `port`. The settings are added to the project's `openid`. */
export async function company(settings = {}, providerOptions = {}) {
  const provider = await openIdProvider(providerOptions);
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const project = new Project({ 'docs/a.md': '# Handbook' });
  project.sql('shop.db', 'CREATE TABLE orders (id INTEGER PRIMARY KEY)');
  const configure = (changes = {}, rest = {}) =>
    project.write({
      'pinax.yaml': JSON.stringify({
        sources: { shop: { type: 'sqlite', path: 'shop.db' }, docs: { type: 'markdown', path: 'docs' } },
        openid: { issuer: provider.issuer, url, rules: RULES, ...settings, ...changes },
        ...rest,
      }),
    });
  configure();

  /** Signs an access token with the provider's key, for claims that its own flow would not give. */
  async function signed(claims = {}, header = {}) {
    const [key] = provider.keys;
    const exp = Math.floor(Date.now() / 1000) + 3600;
    const usual = { iss: provider.issuer, aud: `${url}/mcp`, sub: 'analyst', exp, scope: 'mcp' };
    return new SignJWT({ ...usual, ...provider.accounts.analyst, ...claims })
      .setProtectedHeader({ alg: 'RS256', kid: key.kid, typ: 'JWT', ...header })
      .sign(await importJWK(key));
  }
  return { provider, project, port, url, configure, signed };
}

/** The configuration names the server's URL, so the port must be known before the server starts. */
