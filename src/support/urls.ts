import { unescape as percentDecode } from 'node:querystring';

const SCHEME = /^(?:jdbc:)?([a-z][a-z\d.-]+)(\+[a-z\d]+)?:\/\//i;

/** `postgresql` for `postgresql://`, `jdbc:postgresql://` and `postgresql+psycopg://`. */
export function schemeOf(target: string): string | undefined {
  return SCHEME.exec(target)?.[1]?.toLowerCase();
}

/** Takes the password out of a connection string, even one with an `@`, `/` or `#` that nobody encoded. */
export function splitPassword(written: string): { url: string; password?: string } {
  // In `http://host:3000/@scope/server`, the `@` ends no login.
  const scoped = (/^https?:/i.test(written) && URL.canParse(written) && /\/@.*/s.exec(written)?.[0]) || '';
  const head = written.slice(0, written.length - scoped.length);
  const [, start, inUser, rest] = /^([^/]*\/\/[^:/]*):(.*)(@[^@]*)$/s.exec(head) ?? [];
  // In `//host:5432/db?user=me@corp`, what follows the colon is a port.
  const hasUser = inUser !== undefined && !/^\d+(?:\/[^?]*)?\?\w+=/.test(inUser);
  const url = hasUser ? `${start}${rest}${scoped}` : written;
  const [parameter, inQuery] = /(?<=[?&])password=([^&]*)&?/.exec(url) ?? [];
  const password = inQuery ?? (hasUser ? inUser : undefined);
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

/** The parts of a connection string without a password. `URL` refuses one with a user and no host, as for a socket. */
export function parseAddress(url: string): ServerAddress | undefined {
  const parts = /^(?:([^/?]*)@)?(\[[^\]]*\]|[^:/?,]*)(?::(\d{1,5}))?(?:\/([^?]*))?(?:\?(.*))?$/.exec(
    url.replace(SCHEME, ''),
  );
  if (!parts) return undefined;
  const parameters = new URLSearchParams(parts[5]);
  const [user, host, port, database] = (['user', 'host', 'port', 'dbname'] as const).map(
    (name, at) => parameters.get(name) ?? (percentDecode(parts[at + 1] ?? '') || undefined),
  );
  return { host: host?.replace(/^\[|\]$/g, ''), port: port ? Number(port) : undefined, user, database, parameters };
}
