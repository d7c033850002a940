import { randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { served } from '../../../test/support/http.js';
import { projectWith, scriptedServer, tool } from '../../../test/support/tools.js';
import { fullViewSchema } from '../../catalog/breadcrumbs/wire.js';

const NOTE = { title: 'Note', tags: ['a', 'b'], schema_name: 'note.v1', context: { n: 1, kept: false } };

test('a breadcrumb is created, patched, listed and deleted', async () => {
  const { client, send } = await served(projectWith({}));
  const { id } = await client.createBreadcrumb({ ...NOTE, description: 'Stays', sensitivity: 'pii' });
  const other = await client.createBreadcrumb({ ...NOTE, tags: ['b'] });
  const patched = await client.updateBreadcrumb(id, 1, { context: { n: 2 }, title: null });
  expect(fullViewSchema.strict().parse(patched)).toMatchObject({
    version: 2,
    title: 'Note',
    description: 'Stays',
    sensitivity: 'Pii',
    visibility: 'Team',
  });
  expect((await client.getBreadcrumbHistory(id)).map(({ version, context }) => [version, context])).toEqual([
    [2, { n: 2 }],
    [1, NOTE.context],
  ]);

  const ids = async (search) => (await client.searchBreadcrumbs(search)).map((found) => found.id);
  expect(await ids({ tag: 'b' })).toEqual([id, other.id]);
  expect(await ids({ tag: 'a', schema_name: 'note.v1' })).toEqual([id]);
  expect(await ids({ tag: 'b', offset: 1, limit: 1 })).toEqual([other.id]);
  const page = await send('GET /breadcrumbs?tag=b&limit=1&include_context=false');
  expect(Object.keys(page.json()[0])).toEqual(['id', 'title', 'tags', 'schema_name', 'version', 'updated_at']);
  expect(page.headers.link).toContain('offset=1>; rel="next"');

  await expect(client.deleteBreadcrumb(id, 1)).rejects.toMatchObject({ code: 'version_mismatch' });
  await client.deleteBreadcrumb(id, 2);
  await expect(client.getBreadcrumb(id)).rejects.toMatchObject({ code: 'not_found' });
  expect(await client.getBreadcrumbHistory(id)).toEqual([]);
});

test('a context comes back as it was written', async () => {
  const { send } = await served(projectWith({}));
  const context = '{"id": 12345678901234567890,"context": [1.0, "}, \\n \\ud83d", {"__proto__": null}]}';
  const body = `\ufeff{"llm_hints": {"context": 1},\r\n "c\\u006fntext" :\n ${context.replace(',"', ',\r\n  "')}\n, "title": "context"}`;
  const { id } = (await send('POST /breadcrumbs', body)).json();
  expect((await send(`GET /breadcrumbs/${id}`)).text).toContain(`"context":${context}}`);
});

test('each mistake has its status, as plain text', async () => {
  const { client, send } = await served(projectWith({}));
  const { id } = await client.createBreadcrumb(NOTE, 'key');
  for (const [status, words, ...request] of [
    [409, 'duplicate idempotency key', 'POST /breadcrumbs', NOTE, { 'idempotency-key': 'key' }],
    [422, '`context` is missing', 'POST /breadcrumbs', { title: 'x' }, { 'idempotency-key': 'unspent' }],
    [422, '`ttl`', 'POST /breadcrumbs', { ...NOTE, ttl: 'tomorrow' }],
    [400, 'not JSON', 'POST /breadcrumbs', '{"title":'],
    [415, 'Content-Type', 'POST /breadcrumbs', NOTE, { 'content-type': 'text/plain' }],
    [400, 'only once', 'GET /breadcrumbs?tag=a&tag=b'],
    [400, '`limit`', 'GET /breadcrumbs?limit=-1'],
    [400, 'UUID', 'GET /breadcrumbs/7'],
    [404, 'no such', `PATCH /breadcrumbs/${randomUUID()}`, {}],
    [412, 'version_mismatch', `PATCH /breadcrumbs/${id}`, {}, { 'if-match': '"2"' }],
    [400, 'If-Match', `PATCH /breadcrumbs/${id}`, {}, { 'if-match': 'W/"1"' }],
  ])
    expect(await send(...request), request[0]).toMatchObject({
      status,
      text: expect.stringContaining(words),
      headers: { 'content-type': expect.stringContaining('text/plain') },
    });
  await client.createBreadcrumb(NOTE, 'unspent');
  expect((await client.getBreadcrumb(id)).version).toBe(1);
});

test('patches without a version lose none of each other', async () => {
  const { client, send } = await served(projectWith({}));
  const { id } = await client.createBreadcrumb(NOTE);
  const patches = [{ title: 'New' }, { description: 'New' }, { tags: ['new'] }, { context: 'New' }];
  await Promise.all(patches.map((patch) => send(`PATCH /breadcrumbs/${id}`, patch)));
  expect(await client.getBreadcrumb(id)).toMatchObject(Object.assign({ version: 5 }, ...patches));
});

test('a workspace has one catalog, which is mended and made again, and moves only with its tools', async () => {
  const server = scriptedServer({ tools: [tool('a')] });
  const { client, catalogs } = await served(
    projectWith({
      it: server.source,
      other: scriptedServer({ tools: [tool('b')] }, { workspace: 'workspace:other' }).source,
    }),
  );
  const [first] = await catalogs();
  expect(first.context).toMatchObject({
    workspace: 'workspace:tools',
    totalTools: 1,
    activeTools: 1,
    tools: [{ name: 'it/a', status: 'active' }],
  });
  expect((await catalogs('workspace:other'))[0].context.tools).toMatchObject([{ name: 'other/b' }]);
  await client.scan({ full: true });
  expect(await catalogs()).toEqual([first]);

  const twin = { schema_name: 'tool.catalog.v1', tags: ['workspace:tools'], context: {} };
  await expect(client.createBreadcrumb(twin)).rejects.toMatchObject({ code: 'conflict' });
  await expect(client.updateBreadcrumb((await client.createBreadcrumb(NOTE)).id, 1, twin)).rejects.toMatchObject({
    code: 'conflict',
  });
  expect((await client.updateBreadcrumb(first.id, first.version, { context: 'junk' })).context.totalTools).toBe(1);

  await client.deleteBreadcrumb(first.id);
  server.rewrite({ tools: [tool('a'), tool('c')] });
  await client.scan();
  const [second] = await catalogs();
  expect((await client.getBreadcrumbHistory(second.id)).map(({ context }) => context.totalTools)).toEqual([2, 1]);
});

test('each request gets one response', async () => {
  const work = tool('work', { inputSchema: { type: 'object', properties: { hang: { type: 'boolean' } } } });
  const server = scriptedServer({ tools: [work, tool('write', { annotations: {} })] }, { timeout_secs: 0.5 });
  const { client, responses } = await served(projectWith({ it: server.source }));
  const failed = { isError: true, content: [{ type: 'text', text: 'No.' }] };
  for (const [context, outcome, tags] of [
    [
      { tool: 'it/work', requestId: 'mine' },
      { status: 'success', output: { content: [] }, request_id: 'mine' },
    ],
    [
      { tool: 'it/work', input: { result: failed } },
      { status: 'error', error: 'No.', output: failed },
    ],
    [
      { tool: 'it/work', input: { hang: true } },
      { status: 'error', error_code: 'timeout' },
    ],
    [{ tool: 'it/work', input: { hang: 1 } }, { error_code: 'invalid_input' }],
    [{ tool: 'it/work', input: 'text' }, { error_code: 'invalid_input' }],
    [{ tool: 'it/write' }, { error: expect.stringContaining('allow_tools: ["write"]') }],
    [{ tool: 'it/work' }, { error_code: 'not_found' }, ['workspace:elsewhere']],
    [{ tool: 'nothing' }, { error_code: 'not_found' }],
    [[], { error_code: 'invalid_input', tool: null }],
  ]) {
    const { id } = await client.createBreadcrumb({ schema_name: 'tool.request.v1', context, tags });
    await client.updateBreadcrumb(id, 1, { title: 'Patched' });
    const requestId = context.requestId ?? id;
    await expect
      .poll(() => responses(requestId))
      .toMatchObject([
        { tags: ['tool:response', tags?.[0] ?? 'workspace:tools', `request:${requestId}`], context: outcome },
      ]);
  }
  expect(server.logged('call')).toHaveLength(3);
});

test('requests, responses and what has expired are deleted, and the rest is kept', async () => {
  const project = projectWith({}, { breadcrumbs: { retention_days: 1e-9 } });
  const { client, responses } = await served(project);
  const { id } = await client.createBreadcrumb({ schema_name: 'tool.request.v1', context: {} });
  await expect.poll(() => responses(id)).toHaveLength(1);
  await client.createBreadcrumb({ ...NOTE, schema_name: 'expired', ttl: '2020-01-01T00:00:00+02:00' });
  await client.createBreadcrumb(NOTE);
  await served(project);
  await expect
    .poll(async () => (await client.searchBreadcrumbs()).map((kept) => kept.schema_name))
    .toEqual(['note.v1', 'tool.catalog.v1']);
});
