// The settings of a Trino source, and its URL in the forms of JDBC and SQLAlchemy.

import { unescape as percentDecode } from 'node:querystring';
import * as z from 'zod';
import { addressOf, serverSettings } from '../../adapters/servers/server.js';
import { ANY_VALUE, type KnownParameters, refuseUnknown } from '../../adapters/servers/url-parameters.js';
import { PinaxError } from '../../model/errors.js';
import { historySettings } from '../../model/history.js';
import { surveySecs } from '../shared/survey-setting.js';

export const HTTP_PORT = 8080;
const HTTPS_PORT = 443;

export const trinoSettings = {
  ...serverSettings,
  ...historySettings,
  token: z.string().optional().describe('A JWT or an OAuth 2 access token. Best given as a variable'),
  survey_secs: surveySecs(600),
};
export type TrinoSettings = z.output<z.ZodObject<typeof trinoSettings>>;

const KNOWN: KnownParameters = {
  user: ANY_VALUE,
  sessionUser: ANY_VALUE,
  SSL: /^(?:true|false)$/i,
  SSLVerification: /^FULL$/i,
  http_scheme: /^https?$/,
  timezone: /^[\w/:+-]+$/,
  clientTags: /^[\w,.:=-]+$/,
  roles: /^[\w-]+:[\w-]+(?:;[\w-]+:[\w-]+)*$/,
};

export function checkParameters(parameters: URLSearchParams): void {
  refuseUnknown(parameters, KNOWN);
}

/** Takes the access token out of a URL. */
export function splitToken(url: string): { url: string; token?: string } {
  const [parameter, token] = /(?<=[?&])access(?:Token|_token)=([^&]+)&?/.exec(url) ?? [];
  if (!parameter || !token) return { url };
  return { url: url.replace(parameter, '').replace(/[?&]$/, ''), token: percentDecode(token) };
}

/** Where a name without a catalog or schema is looked for. */
export interface Namespace {
  catalog?: string;
  schema?: string;
}

export interface Endpoint extends Namespace {
  /** Such as `https://trino.example.com:443`. */
  origin: string;
  isSecure: boolean;
  /** The headers that log in and set up a session. An empty one is not sent. */
  headers: Record<string, string>;
}

export function endpointOf(settings: TrinoSettings): Endpoint {
  const { host = 'localhost', port, user, database, parameters } = addressOf(settings);
  checkParameters(parameters);
  const [catalog, schema, more] = database?.toLowerCase().split('/').filter(Boolean) ?? [];
  if (more) throw invalid('The `url` is not of the form trino://user@host:port/catalog/schema.');

  const authorization = authorizationOf(settings, user);
  const asked = parameters.get('SSL') ?? parameters.get('http_scheme');
  const isSecure = asked
    ? /^(?:true|https)$/i.test(asked)
    : Boolean(authorization || settings.tls || port === HTTPS_PORT);
  if (authorization && !isSecure)
    throw invalid('Trino takes a password or a token only over HTTPS, which the URL turns off.');

  // With a login, Trino itself says who the user is. Naming one as well would ask to act as that user.
  const sessionUser = parameters.get('sessionUser') ?? (authorization || settings.tls?.cert ? '' : user);
  if (sessionUser === undefined) throw invalid('Trino needs a user. Write the URL as trino://user@host:port.');

  const hostName = host.includes(':') ? `[${host}]` : host;
  return {
    origin: `${isSecure ? 'https' : 'http'}://${hostName}:${port ?? (isSecure ? HTTPS_PORT : HTTP_PORT)}`,
    isSecure,
    catalog,
    schema,
    headers: {
      Authorization: authorization,
      'X-Trino-User': sessionUser,
      'X-Trino-Time-Zone': parameters.get('timezone') ?? '',
      'X-Trino-Client-Tags': parameters.get('clientTags') ?? '',
      'X-Trino-Role': parameters.get('roles')?.split(';').map(roleHeader).join(',') ?? '',
    },
  };
}

function authorizationOf({ password, token }: TrinoSettings, user: string | undefined): string {
  if (token && password) throw invalid('Give either a `password` or a `token`.');
  if (token) return `Bearer ${token.trim()}`;
  if (!password) return '';
  if (!user) throw invalid('A password needs a user. Write the URL as trino://user@host:port.');
  // Trino reads the pair as Latin-1, and the driver would send UTF-8.
  return `Basic ${Buffer.from(`${user}:${password}`, 'latin1').toString('base64')}`;
}

/** From `catalog:role`. */
function roleHeader(pair: string): string {
  const [catalog, role = ''] = pair.split(':');
  return `${catalog}=${encodeURIComponent(/^(?:all|none)$/i.test(role) ? role.toUpperCase() : `ROLE{${role}}`)}`;
}

function invalid(message: string): PinaxError {
  return new PinaxError('invalid_config', message);
}
