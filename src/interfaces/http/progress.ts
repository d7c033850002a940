import type { Context } from 'hono';
import { PinaxError } from '../../model/errors.js';
import { exactJson } from '../../model/formats/exact-json.js';
import type { CallOptions } from '../../model/tool.js';
import type { Env } from './requests.js';

/** Proxies and clients give up on a response that is silent for long, as while a model loads. */
const PING_MS = 15_000;

/** Sends `progress` events, and then one `result` or `error`. */
export function withProgress(
  c: Context<Env>,
  work: (onProgress: CallOptions['onProgress']) => Promise<object>,
): Response {
  const { signal } = c.var.ending;
  const body = new ReadableStream<Uint8Array>({
    start(controller) {
      const write = (text: string): unknown => signal.aborted || controller.enqueue(Buffer.from(`${text}\n\n`));
      const send = (event: string, data: object): void => void write(`event: ${event}\ndata: ${exactJson(data)}`);
      const pings = setInterval(write, PING_MS, ': ping');
      void work((progress) => send('progress', progress))
        .then(
          (result) => send('result', result),
          (error) => (error instanceof PinaxError ? send('error', { error }) : Promise.reject(error)),
        )
        .then(
          () => signal.aborted || controller.close(),
          (bug) => controller.error(bug),
        )
        .finally(() => clearInterval(pings));
    },
    cancel: () => c.var.ending.abort(),
  });
  return c.body(body, 200, { 'Content-Type': 'text/event-stream', 'X-Accel-Buffering': 'no' });
}
