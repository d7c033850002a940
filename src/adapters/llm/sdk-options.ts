import { MAX_TIMEOUT_SECS } from './chat.js';

/** The options that both SDKs get. */
export const SDK_OPTIONS = {
  // The callers retry, because the SDKs don't retry a stream that breaks off.
  maxRetries: 0,
  // The callers set their own time limits, which must expire first.
  timeout: 2 * MAX_TIMEOUT_SECS * 1000,
  // The SDKs log to standard output, which carries results and the MCP protocol.
  logLevel: 'off',
} as const;

/**
 * Without a key, one SDK throws and the other looks for a login in the user's files. So they get a placeholder, and the
 * null header keeps it from being sent.
 */
export function keyOptions(key: string | undefined): { apiKey: string; defaultHeaders?: { authorization: null } } {
  const apiKey = key?.trim();
  return apiKey ? { apiKey } : { apiKey: 'none', defaultHeaders: { authorization: null } };
}

/**
 * Builds an SDK's client while the environment variables with this prefix are hidden. The constructors read URLs, keys and
 * headers from them, and would send those to any endpoint. No option turns off `*_CUSTOM_HEADERS`.
 * `build` must be synchronous, so that no other code sees the changed environment.
 */
export function withoutVariables<Client>(prefix: string, build: () => Client): Client {
  // Windows ignores the case of a variable's name.
  const hidden = Object.entries(process.env).filter(([name]) => name.toUpperCase().startsWith(prefix));
  for (const [name] of hidden) delete process.env[name];
  try {
    return build();
  } finally {
    Object.assign(process.env, Object.fromEntries(hidden));
  }
}
