import { messageOf, PassingFault, PinaxError } from '../core/errors.js';

/** Fetches and reads an answer within a time limit. A fault of the network is a `PassingFault` that names the host alone. */
export async function request<Result>(
  url: string,
  { timeoutMs, signal, ...init }: RequestInit & { signal: AbortSignal; timeoutMs: number },
  read: (response: Response) => Promise<Result>,
): Promise<Result> {
  const { protocol, host, username } = URL.parse(url) ?? {};
  if (!protocol?.startsWith('http') || username)
    throw new PinaxError('invalid_config', "A model's URL must start with http:// or https://, and hold no login.");
  const timeout = AbortSignal.timeout(timeoutMs);
  try {
    return await read(await fetch(url, { ...init, signal: AbortSignal.any([signal, timeout]) }));
  } catch (error) {
    signal.throwIfAborted();
    if (error instanceof PinaxError) throw error;
    if (timeout.aborted) throw new PassingFault(`${host} did not answer within ${timeoutMs / 1000} s.`);
    throw new PassingFault(`Can't reach ${host}: ${messageOf(Object(error).cause ?? error)}.`);
  }
}
