import { unescape as percentDecode } from 'node:querystring';

const SCHEME = /^(?:jdbc:)?([a-z][a-z\d.-]+)(\+[a-z\d]+)?:\/\//i;

/** `postgresql` for `postgresql://`, `jdbc:postgresql://` and `postgresql+psycopg://`. */
export function schemeOf(target: string): string | undefined {
  return SCHEME.exec(target)?.[1]?.toLowerCase();
}

/** Takes the password out of a connection string, even one with an `@`, `/` or `#` that nobody encoded. */
export function splitPassword(written: string): { url: string; password?: string } {
  // In `http://host:3000/@scope/server`, the `@` belongs to the path, so that part is set aside.
  const isWebUrl = /^https?:/i.test(written) && URL.canParse(written);
  const scoped = isWebUrl ? (/\/@.*/s.exec(written)?.[0] ?? '') : '';
  const head = written.slice(0, written.length - scoped.length);
  const [, start, afterColon, rest] = /^([^/]*\/\/[^:/]*):(.*)(@[^@]*)$/s.exec(head) ?? [];
  // In `//host:5432/db?user=me@corp`, what follows the colon is a port and not a password.
  const hasUser = afterColon !== undefined && !/^\d+(?:\/[^?]*)?\?\w+=/.test(afterColon);
  const url = hasUser ? `${start}${rest}${scoped}` : written;
  const [parameter, inQuery] = /(?<=[?&])password=([^&]*)&?/.exec(url) ?? [];
  const password = inQuery ?? (hasUser ? afterColon : undefined);
  return {
    url: parameter ? url.replace(parameter, '').replace(/[?&]$/, '') : url,
    password: password ? percentDecode(password) : undefined,
  };
}

export interface ServerAddress {
  host?: string;
  port?: number;
  user?: string;
  database?: string;
  parameters: URLSearchParams;
}

/**
 * Parses a connection string that has no password. `URL` would refuse one with a user and no host, as a socket's has.
 */
export function parseAddress(url: string): ServerAddress | undefined {
  const parts = /^(?:([^/?]*)@)?(\[[^\]]*\]|[^:/?,]*)(?::(\d{1,5}))?(?:\/([^?]*))?(?:\?(.*))?$/.exec(
    url.replace(SCHEME, ''),
  );
  if (!parts) return undefined;
  const [, user, host, port, database, query] = parts;
  const parameters = new URLSearchParams(query);
  // A query parameter overrides the same part of the address.
  const partOf = (name: string, written = ''): string | undefined =>
    parameters.get(name) ?? (percentDecode(written) || undefined);
  const portText = partOf('port', port);
  return {
    host: partOf('host', host)?.replace(/^\[|\]$/g, ''),
    port: portText ? Number(portText) : undefined,
    user: partOf('user', user),
    database: partOf('dbname', database),
    parameters,
  };
}
