// What the source types for database servers share: their settings, their URLs, TLS, and the wording of their errors.
// `serverSettings` is the place to start. `url-parameters.ts` checks what follows the `?` of a URL.

import { readFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { unescape as percentDecode } from 'node:querystring';
import type { ConnectionOptions } from 'node:tls';
import * as z from 'zod';
import { accessSettings } from '../../model/access.js';
import { codeOf, messageOf, PinaxError, TransientError } from '../../model/errors.js';
import type { SourceAddress } from '../../model/mentions.js';
import { profileSetting } from '../../model/profile.js';
import { type ResolvePath, withTraits } from '../../model/setting-traits.js';
import { parseAddresses, type ServerAddress, schemeOf, splitPassword } from '../../support/urls.js';
import { sshSetting } from './ssh/settings.js';

export const APPLICATION_NAME = 'pinax';
/** A schema read that waits for a lock makes other sessions queue behind it, so it gives up soon. */
export const LOCK_TIMEOUT_SECS = 2;

/** The value of a URL's parameter that names a certificate or key file. libpq's `sslrootcert=system` names none. */
const FILE_IN_URL =
  /(?<=[?&](?:ssl-?(?:rootcert|ca|cert|key)|tls\w+File|trust_certificate|server-public-key-path|serverRSAPublicKeyFile)=)(?!system(?:&|$))[^&]+/g;

export function withAbsoluteFiles(url: string, resolve: ResolvePath): string {
  return url.replace(FILE_IN_URL, (file) => encodeURIComponent(resolve(percentDecode(file))));
}

const tlsFiles = z.strictObject({
  ca: z.string().optional().describe("A file with the authority that signed the server's certificate"),
  cert: z.string().optional().describe("A file with the client's certificate"),
  key: z.string().optional().describe("A file with the client's key"),
});

/** The keys that every database server takes. */
export const serverSettings = {
  url: withTraits(z.string().min(1).describe('The connection string'), {
    resolvePaths: (url, resolve) => withAbsoluteFiles(String(url), resolve),
  }),
  password: z.string().optional().describe('Best given as a variable'),
  tls: withTraits(tlsFiles.optional(), {
    resolvePaths: (files: Record<string, string | undefined>, resolve) =>
      Object.fromEntries(Object.entries(files).map(([key, file]) => [key, file && resolve(file)])),
  }),
  ssh: sshSetting,
  profile: profileSetting.default(false),
  ...accessSettings,
  connect_timeout_secs: z
    .number()
    .positive()
    .max(600)
    .default(10)
    .describe('How long the server may take to let Pinax in'),
  read_timeout_secs: z.number().positive().max(3600).default(60).describe('How long one read of the schema may take'),
};
export type ServerSettings = z.output<z.ZodObject<typeof serverSettings>>;

/**
 * Returns the settings for a URL with one of these schemes. `check` refuses parameters that the type can't honour,
 * before the URL is written anywhere.
 */
export function recognizeUrl(
  target: string,
  schemes: string[],
  check?: (parameters: URLSearchParams) => unknown,
): { url: string } | undefined {
  if (!schemes.includes(schemeOf(target) ?? '')) return undefined;
  const settings = splitPassword(target);
  // A URL with a variable can be checked only once that has its value.
  const address = settings.url.includes('${') ? undefined : parseAddresses(settings.url)?.[0];
  if (address) check?.(address.parameters);
  return settings;
}

export function addressOf(settings: Pick<ServerSettings, 'url'>): ServerAddress {
  const [address, other] = addressesOf(settings);
  if (other) throw new PinaxError('invalid_config', 'The `url` has several hosts, and this type of source takes one.');
  return address;
}

/** For a type whose URL may list several hosts of one cluster. */
export function addressesOf({ url }: Pick<ServerSettings, 'url'>): [ServerAddress, ...ServerAddress[]] {
  const addresses = schemeOf(url) ? parseAddresses(url) : undefined;
  if (addresses) return addresses;
  throw new PinaxError('invalid_config', 'The `url` is not of the form scheme://user@host:port/database.');
}

/** A connection to the server through its SSH tunnel. Nothing if it has none. */
export async function tunnelTo(
  { ssh, connect_timeout_secs }: Pick<ServerSettings, 'ssh' | 'connect_timeout_secs'>,
  host: string,
  port: number,
): Promise<Socket | undefined> {
  if (!ssh) return undefined;
  const { tunnelSocket } = await import('./ssh/tunnel.js');
  return tunnelSocket({ ssh, host, port, timeoutSecs: connect_timeout_secs });
}

export interface UriFormat {
  schemes: string[];
  defaultPort: number;
  /** Whether an entry's path starts with its database. Otherwise the source is the one database in its URL. */
  pathsHaveDatabase?: boolean;
}

/** The `address` of a server's source type. */
export function sourceAddress(url: string, { schemes, defaultPort, pathsHaveDatabase }: UriFormat): SourceAddress {
  const [first, ...others] = parseAddresses(splitPassword(url).url) ?? [];
  const { database, user } = first ?? {};
  const placeOf = (address?: ServerAddress): { host: string; port: number } => ({
    host: address?.host?.toLowerCase() ?? 'localhost',
    port: address?.port ?? defaultPort,
  });
  return {
    schemes,
    ...placeOf(first),
    ...(others.length > 0 && { otherHosts: others.map(placeOf) }),
    defaultPort,
    database: pathsHaveDatabase ? undefined : (database ?? user ?? ''),
  };
}

/** What is checked of a server's certificate: nothing, who signed it, or that and its name. */
export type Verification = 'none' | 'authority' | 'full';

export function tlsOptions(files: ServerSettings['tls'], verification: Verification): ConnectionOptions {
  const [ca, cert, key] = [files?.ca, files?.cert, files?.key].map((file) =>
    file ? readFileSync(file, 'utf8') : undefined,
  );
  return {
    ca,
    cert,
    key,
    rejectUnauthorized: verification !== 'none',
    ...(verification === 'authority' && { checkServerIdentity: () => undefined }),
  };
}

const NETWORK_CAUSES: Record<string, string> = {
  ECONNREFUSED: 'the connection was refused',
  ECONNRESET: 'the connection was dropped',
  EAI_AGAIN: 'its name could not be looked up',
};

/**
 * A driver's error as the user reads it. Drivers get the password separately from the URL, so their messages never
 * contain it. A network error is transient. A timeout is not, because another try would take as long.
 */
export function serverFault(server: string, error: unknown, isTransient: boolean): PinaxError {
  // An HTTP client may wrap the tunnel's error.
  if (error instanceof Error && error.cause instanceof PinaxError) return error.cause;
  const message = `Can't read ${server}: ${causeOf(error)}.`;
  return isNetworkError(error) || isTransient
    ? new TransientError(message)
    : new PinaxError('source_unavailable', message);
}

function isNetworkError(error: unknown): boolean {
  return codeOf(error) in NETWORK_CAUSES || (error instanceof NoHostError && error.isTransient);
}

export function isUnknownAuthority(error: unknown): boolean {
  return /^(?:UNABLE_TO_(?:GET_ISSUER_CERT|VERIFY_LEAF)|(?:DEPTH_ZERO_)?SELF_SIGNED_CERT)/.test(codeOf(error));
}

function causeOf(error: unknown): string {
  // Node's own message advises a flag of Node's.
  if (isUnknownAuthority(error))
    return "its certificate is from an unknown authority. Name that authority's file in `tls.ca`, or in the URL";
  return (NETWORK_CAUSES[codeOf(error)] ?? (messageOf(error) || codeOf(error))).replace(/\.$/, '');
}

/** Says why each of a cluster's hosts could not be used. */
export class NoHostError extends Error {
  readonly isTransient: boolean;

  constructor(failures: Map<string, unknown>) {
    super(Array.from(failures, ([host, error]) => `${causeOf(error)} (${host})`).join('; '));
    this.isTransient = [...failures.values()].some((error) => error instanceof TransientError || isNetworkError(error));
  }
}
