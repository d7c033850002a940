import { messageOf, PinaxError, TransientError } from '../../model/errors.js';

/** An endpoint will not take this text, and others may fare better. */
export class TextRefused extends PinaxError {
  static readonly STATUSES: readonly number[] = [400, 413, 422];
}

/** Fetches and reads an answer within a time limit. A fault of the network is a `PassingFault` that names the host alone. */
export async function request<Result>(
  url: string,
  { timeoutMs, signal, ...init }: RequestInit & { signal: AbortSignal; timeoutMs: number },
  read: (response: Response) => Promise<Result>,
): Promise<Result> {
  const host = hostOf(url);
  const timeout = AbortSignal.timeout(timeoutMs);
  try {
    return await read(await fetch(url, { ...init, signal: AbortSignal.any([signal, timeout]) }));
  } catch (error) {
    signal.throwIfAborted();
    if (error instanceof PinaxError) throw error;
    if (timeout.aborted) throw new TransientError(`${host} did not answer within ${timeoutMs / 1000} s.`);
    throw new TransientError(`Can't reach ${host}: ${messageOf(Object(error).cause ?? error)}.`);
  }
}

export function hostOf(url: string): string {
  const { protocol, host, username, password } = URL.parse(url) ?? {};
  if (host && protocol?.startsWith('http') && !username && !password) return host;
  throw new PinaxError('invalid_config', "A model's URL must start with http:// or https://, and hold no login.");
}
