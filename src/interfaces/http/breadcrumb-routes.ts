import { type Context, Hono } from 'hono';
import * as z from 'zod';
import type { HttpServices } from '../../app/http-services.js';
import type { Given, JsonPage, Range } from '../../catalog/breadcrumbs/breadcrumbs.js';
import { creationSchema, MAX_LISTED, MAX_TAG_CHARS, patchSchema } from '../../catalog/breadcrumbs/wire.js';
import type { Frame } from '../../catalog/events/feed.js';
import { PinaxError } from '../../model/errors.js';
import { parseInput } from '../../operations/parse-input.js';
import { rawMember } from '../../support/json.js';
import { BadRequest, bodyOf, type Env, JSON_TYPE, readJson, wholeNumber } from './requests.js';

const uuid = z.guid();

export function breadcrumbRoutes(exchange: HttpServices): Hono<Env> {
  const of = (c: Context<Env>): ReturnType<HttpServices['breadcrumbs']> => exchange.breadcrumbs(c.var.caller);
  return new Hono<Env>()
    .post('/breadcrumbs', async (c) => {
      const key = c.req.header('idempotency-key') || undefined;
      if (key && key.length > MAX_TAG_CHARS)
        throw new BadRequest(`An idempotency key has at most ${MAX_TAG_CHARS} characters.`);
      return c.json({ id: await of(c).create(await readFields(c, creationSchema), key) });
    })
    .get('/breadcrumbs', async (c) => {
      const filter = { tag: oneParameter(c, 'tag'), schemaName: oneParameter(c, 'schema_name') };
      return sendPage(c, await of(c).list(filter, rangeOf(c), !/^false$/i.test(c.req.query('include_context') ?? '')));
    })
    .get('/breadcrumbs/search', (c) =>
      c.text('Pinax has no vector search of breadcrumbs. List them by `tag` or `schema_name`.', 501),
    )
    .get('/breadcrumbs/:id', async (c) => c.body(await of(c).get(idOf(c)), 200, JSON_TYPE))
    .get('/breadcrumbs/:id/full', async (c) => c.body(await of(c).full(idOf(c)), 200, JSON_TYPE))
    .get('/breadcrumbs/:id/history', async (c) => sendPage(c, await of(c).history(idOf(c), rangeOf(c))))
    .patch('/breadcrumbs/:id', async (c) => {
      await of(c).patch(idOf(c), await readFields(c, patchSchema), ifVersion(c));
      return c.json({ ok: true });
    })
    .delete('/breadcrumbs/:id', async (c) => {
      await of(c).delete(idOf(c), ifVersion(c));
      return c.json({ ok: true });
    })
    .get('/events/stream', (c) => {
      const after = wholeNumber('Last-Event-ID', c.req.header('last-event-id') || c.req.query('last_event_id'));
      const frames = exchange.events(c.var.caller, after, c.var.ending.signal);
      return c.body(bodyOf(asServerSentEvents(frames)), 200, {
        'Content-Type': 'text/event-stream',
        'X-Accel-Buffering': 'no',
      });
    });
}

/** Clients of this protocol drop a frame that has an event name. */
async function* asServerSentEvents(frames: AsyncIterable<Frame>): AsyncGenerator<string> {
  try {
    for await (const { id, json } of frames) yield `id: ${id}\ndata: ${json}\n\n`;
  } catch (error) {
    // The store is away. The client comes back with its last id.
    if (!(error instanceof PinaxError)) throw error;
  }
}

async function readFields(c: Context<Env>, input: typeof patchSchema | typeof creationSchema): Promise<Given> {
  const { value, text } = await readJson(c);
  if (value === undefined) throw new BadRequest('The body is empty.');
  const { context, ...fields } = parseInput({ input }, value);
  return { ...fields, context: context === undefined ? undefined : rawMember(text, 'context') };
}

function idOf(c: Context<Env>): string {
  const id = c.req.param('id') ?? '';
  if (!uuid.safeParse(id).success) throw new BadRequest("A breadcrumb's id is a UUID.");
  return id.toLowerCase();
}

/** One that can't be read is refused, since ignoring it would overwrite what it was meant to protect. */
function ifVersion(c: Context<Env>): number | undefined {
  const written = c.req.header('if-match');
  return written === '*' ? undefined : wholeNumber('If-Match', written?.replace(/^"(.*)"$/, '$1'));
}

function oneParameter(c: Context<Env>, name: string): string | undefined {
  const [value, ...more] = c.req.queries(name) ?? [];
  if (more.length > 0) throw new BadRequest(`Give \`${name}\` only once.`);
  return value;
}

function rangeOf(c: Context<Env>): Range {
  const number = (name: string): number | undefined => wholeNumber(name, oneParameter(c, name));
  return { offset: number('offset') ?? 0, limit: Math.min(number('limit') ?? MAX_LISTED, MAX_LISTED) };
}

/** The body is a bare list, so the way to the next page is in a header. */
function sendPage(c: Context<Env>, { json, nextOffset }: JsonPage): Response {
  if (nextOffset !== undefined) {
    const { access_token: _, token: __, ...query } = c.req.query();
    c.header('Link', `<?${new URLSearchParams({ ...query, offset: String(nextOffset) })}>; rel="next"`);
  }
  return c.body(json, 200, JSON_TYPE);
}
