import { messageOf, PinaxError, TransientError } from '../../model/errors.js';
import { secretMasker } from '../../support/masking.js';

/** The endpoint refused this particular text. It may still accept others. */
export class TextRefused extends PinaxError {
  static readonly STATUSES: readonly number[] = [400, 413, 422];
}

interface RequestOptions {
  signal: AbortSignal;
  timeoutMs: number;
  /** Is masked in error messages. */
  key?: string;
}

/**
 * Runs `send`, which makes a request to `url` and reads the answer, within a time limit. A timeout or a fault of the network
 * becomes a `TransientError`. Its message names only the host, because the rest of a URL may hold a secret.
 */
export async function request<Result>(
  url: string,
  { signal, timeoutMs, key = '' }: RequestOptions,
  send: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const host = hostOf(url);
  const timeout = AbortSignal.timeout(timeoutMs);
  try {
    return await send(AbortSignal.any([signal, timeout]));
  } catch (error) {
    signal.throwIfAborted();
    if (error instanceof PinaxError) throw error;
    if (timeout.aborted) throw new TransientError(`${host} did not answer within ${timeoutMs / 1000} s.`);
    throw new TransientError(`Can't reach ${host}: ${secretMasker([key.trim()])(rootCauseOf(error))}.`);
  }
}

/** The HTTP status of an error that either SDK threw, if the server answered at all. */
export function statusOf(error: unknown): number | undefined {
  return Object(error).status;
}

/** The message of the innermost cause. The errors around it say only "Connection error" or "fetch failed". */
export function rootCauseOf(error: unknown): string {
  // When all addresses of a host such as localhost refuse, Node throws an AggregateError without a message.
  const inner = error instanceof AggregateError ? error.errors.at(-1) : Object(error).cause;
  return inner instanceof Error ? rootCauseOf(inner) : messageOf(error);
}

export function hostOf(url: string): string {
  const { protocol, host, username, password } = URL.parse(url) ?? {};
  if (host && protocol?.startsWith('http') && !username && !password) return host;
  throw new PinaxError('invalid_config', "A model's URL must start with http:// or https://, and hold no login.");
}
