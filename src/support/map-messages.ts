import { createParser } from 'eventsource-parser';

/**
 * Applies `change` to a response's JSON body, or to the data of each of its server-sent events. Other responses pass
 * unchanged.
 */
export async function mapMessages(response: Response, change: (json: string) => string): Promise<Response> {
  const { ok, body, status, statusText } = response;
  const type = response.headers.get('content-type')?.split(';')[0]?.trim().toLowerCase();
  if (!ok || !body || (type !== 'application/json' && type !== 'text/event-stream')) return response;
  const headers = new Headers(response.headers);
  headers.delete('content-length');
  const changed = type === 'application/json' ? change(await response.text()) : body.pipeThrough(mapEvents(change));
  return new Response(changed, { status, statusText, headers });
}

function mapEvents(change: (data: string) => string): TransformStream<Uint8Array, Uint8Array> {
  const decoder = new TextDecoder();
  let output = '';
  const write = (field: string, value: string | undefined): void => {
    if (value !== undefined) output += `${field}: ${value}\n`;
  };
  const parser = createParser({
    onEvent({ id, event, data }) {
      write('id', id);
      write('event', event);
      for (const line of change(data).split('\n')) write('data', line);
      output += '\n';
    },
    onRetry: (ms) => write('retry', `${ms}\n`),
    // Comments keep a silent connection open.
    onComment: (comment) => write('', `${comment}\n`),
  });
  return new TransformStream({
    transform(chunk, controller) {
      parser.feed(decoder.decode(chunk, { stream: true }));
      if (output) controller.enqueue(Buffer.from(output));
      output = '';
    },
  });
}
