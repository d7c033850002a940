import { MongoClient, type MongoClientOptions, MongoNetworkError } from 'mongodb';
import { APPLICATION_NAME, type ServerSettings, serverFault, tlsOptions } from '../../adapters/servers/server.js';
import { messageOf, type PinaxError } from '../../model/errors.js';

export const OWN_DATABASES = ['admin', 'config', 'local'];

export function createClient(
  { url, password, tls, connect_timeout_secs }: ServerSettings,
  options: MongoClientOptions,
): MongoClient {
  const withPassword = password
    ? url.replace(/^([^/]*\/\/[^/]*)@/, (_, user) => `${user}:${encodeURIComponent(password)}@`)
    : url;
  const defaults: MongoClientOptions = {
    appName: APPLICATION_NAME,
    connectTimeoutMS: connect_timeout_secs * 1000,
    serverSelectionTimeoutMS: connect_timeout_secs * 1000,
    ...options,
  };
  // The driver refuses a parameter that it doesn't know, but lets these options overrule one in silence.
  const inUrl = [...new URLSearchParams(url.split('?')[1]).keys()].map((name) => name.toLowerCase());
  return new MongoClient(withPassword, {
    ...(tls && { tls: true, ...tlsOptions(tls, 'full') }),
    ...Object.fromEntries(Object.entries(defaults).filter(([name]) => !inUrl.includes(name.toLowerCase()))),
  });
}

/** `admin` is in many URLs only as the place of the login. */
export function databaseInUrl({ url }: ServerSettings, client: MongoClient): string | undefined {
  const named = /^[^/]*\/\/[^/]*\/[^?]/.test(url) ? client.db().databaseName : undefined;
  return named && !OWN_DATABASES.includes(named) ? named : undefined;
}

export function mongoFault({ url, connect_timeout_secs }: ServerSettings, error: unknown): PinaxError {
  const hosts = /\/\/(?:[^/]*@)?([^/?]*)/.exec(url)?.[1];
  const message = messageOf(error);
  const cause = /ECONNREFUSED/.test(message)
    ? 'the connection was refused'
    : /selection timed out|during server selection|connection.* timed out/i.test(message)
      ? `it did not answer within ${connect_timeout_secs} s`
      : // The driver may quote a URL that it can't parse.
        message.replace(/\/\/\S*@/g, '//');
  const hint =
    /Authentication failed/.test(message) && !/authSource=/i.test(url)
      ? ' A login kept in `admin` needs ?authSource=admin in the URL'
      : '';
  return serverFault(`MongoDB at ${hosts}`, cause + hint, error instanceof MongoNetworkError && cause === message);
}
