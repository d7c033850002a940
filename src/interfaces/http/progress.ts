import type { Context } from 'hono';
import { PinaxError } from '../../model/errors.js';
import { exactJson } from '../../model/formats/exact-json.js';
import type { CallOptions } from '../../model/tool.js';
import type { Env } from './requests.js';

/** Proxies and clients drop a response that stays silent for long, as it does while a model loads. */
const PING_MS = 15_000;

/** Sends `progress` events, and then one `result` or `error`. */
export function withProgress(
  c: Context<Env>,
  work: (onProgress: CallOptions['onProgress']) => Promise<object>,
): Response {
  const { signal } = c.var.cancellation;
  const body = new ReadableStream<Uint8Array>({
    start(controller) {
      const write = (text: string): void => {
        if (!signal.aborted) controller.enqueue(Buffer.from(`${text}\n\n`));
      };
      const send = (event: string, data: object): void => write(`event: ${event}\ndata: ${exactJson(data)}`);
      const pings = setInterval(write, PING_MS, ': ping');
      const respond = async (): Promise<void> => {
        try {
          send('result', await work((progress) => send('progress', progress)));
        } catch (error) {
          if (!(error instanceof PinaxError)) throw error;
          send('error', { error });
        }
        if (!signal.aborted) controller.close();
      };
      void respond()
        .catch((bug) => controller.error(bug))
        .finally(() => clearInterval(pings));
    },
    cancel: () => c.var.cancellation.abort(),
  });
  return c.body(body, 200, { 'Content-Type': 'text/event-stream', 'X-Accel-Buffering': 'no' });
}
