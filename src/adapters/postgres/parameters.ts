import { quoteNames } from '../../sql/quoting.js';
import {
  ADDRESS_PARAMETERS,
  ANY_VALUE,
  type KnownParameters,
  parameterNamed,
  refuseUnknown,
} from '../servers/url-parameters.js';

/** libpq's names, and those of JDBC, Prisma and Go's drivers for the same things. */
const KNOWN: KnownParameters = {
  ...ADDRESS_PARAMETERS,
  sslmode: ANY_VALUE,
  ssl: /^(?:true|false|1|0|disable|allow|prefer|require|verify-ca|verify-full)$/,
  sslrootcert: ANY_VALUE,
  sslcert: ANY_VALUE,
  sslkey: ANY_VALUE,
  sslnegotiation: /^(?:postgres|direct)$/,
  channel_binding: /^(?:disable|prefer|require)$/,
  channelBinding: /^(?:disable|prefer|require)$/,
  options: ANY_VALUE,
  search_path: /./,
  currentSchema: /./,
  schema: /./,
  TimeZone: /./,
  timezone: /./,
  application_name: ANY_VALUE,
  ApplicationName: ANY_VALUE,
  connect_timeout: /^[1-9]\d{0,2}$/,
  connectTimeout: /^[1-9]\d{0,2}$/,
  // These values ask for what Pinax does anyway.
  client_encoding: /^utf-?8$/i,
  gssencmode: /^(?:disable|prefer)$/,
  target_session_attrs: /^any$/,
  pgbouncer: /^(?:true|false)$/,
  prepareThreshold: /^0$/,
};

export interface UrlParameters {
  applicationName?: string;
  connectTimeoutSecs?: number;
  channelBinding: string;
  /** Set in each transaction, because a pooler refuses them at the start of a connection. */
  settings: Record<string, string>;
}

export function readParameters(parameters: URLSearchParams): UrlParameters {
  refuseUnknown(parameters, KNOWN);
  const named = (...names: string[]): string | undefined => parameterNamed(parameters, names);
  const path = named('search_path', 'currentSchema', 'schema');
  const zone = named('TimeZone', 'timezone');
  return {
    applicationName: named('application_name', 'ApplicationName'),
    connectTimeoutSecs: Number(named('connect_timeout', 'connectTimeout')) || undefined,
    channelBinding: named('channel_binding', 'channelBinding') ?? process.env.PGCHANNELBINDING ?? 'disable',
    settings: {
      // Prisma's `schema` is one name as it is spelled. The others are a list, as SET takes it.
      ...(path && { search_path: parameters.has('schema') ? quoteNames([path], '"') : path }),
      ...(zone && { TimeZone: zone }),
    },
  };
}
