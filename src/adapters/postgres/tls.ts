import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { ConnectionOptions } from 'node:tls';
import { type ServerSettings, tlsOptions } from '../servers/server.js';

/** Drivers other than libpq have `ssl`, which takes these beside the values of `sslmode`. */
const MODES_OF_SSL: Record<string, string> = { true: 'verify-full', 1: 'verify-full', false: 'disable', 0: 'disable' };
const PLAIN_MODES = ['disable', 'allow', 'prefer'];

/** The ways to connect, in the order that psql would try them. `false` is without TLS. */
export function tlsAttempts(
  parameters: URLSearchParams,
  configured: ServerSettings['tls'],
  isRequired: boolean,
): (ConnectionOptions | false)[] {
  const setting = (name: string): string | undefined => parameters.get(name) ?? process.env[`PG${name.toUpperCase()}`];
  const root =
    configured?.ca ?? setting('sslrootcert') ?? [join(homedir(), '.postgresql', 'root.crt')].find(existsSync);
  const isSystem = root === 'system';
  const files = {
    ca: isSystem ? undefined : root,
    cert: configured?.cert ?? setting('sslcert'),
    key: configured?.key ?? setting('sslkey'),
  };
  const ssl = parameters.get('ssl');
  const isAsked = configured !== undefined || isSystem;
  const mode =
    parameters.get('sslmode') ??
    (ssl === null ? undefined : (MODES_OF_SSL[ssl] ?? ssl)) ??
    process.env.PGSSLMODE ??
    (isAsked ? 'verify-full' : 'prefer');
  const mayBePlain = PLAIN_MODES.includes(mode);
  if (ssl !== null && mayBePlain !== PLAIN_MODES.includes(MODES_OF_SSL[ssl] ?? ssl))
    throw new Error("the URL's ssl and sslmode disagree");
  if (isRequired && mode === 'disable') throw new Error('channel_binding=require needs TLS, which sslmode turns off');
  // Given an authority, psql checks the certificate in every mode.
  const lenient = (): ConnectionOptions => tlsOptions(files, isSystem ? 'full' : files.ca ? 'authority' : 'none');

  switch (isRequired && mayBePlain ? 'require' : mode) {
    case 'disable':
      return [false];
    case 'allow':
      return [false, lenient()];
    case 'prefer':
      return [lenient(), false];
    case 'require':
      return [lenient()];
    case 'verify-ca':
      // Anyone can get a certificate from a public authority, so that alone would prove nothing.
      if (root === undefined) throw new Error('sslmode=verify-ca needs an `sslrootcert`');
      return [lenient()];
    case 'verify-full':
      return [tlsOptions(files, 'full')];
    default:
      throw new Error(`there is no sslmode "${mode}"`);
  }
}
