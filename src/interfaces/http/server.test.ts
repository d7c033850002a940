import { once } from 'node:events';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { served } from '../../../test/support/http.js';
import { shop } from '../../../test/support/program.js';
import { projectWith } from '../../../test/support/tools.js';
import { OPERATION_LIST } from '../../operations/registry.js';

const WITH_DATA = ['POST /api/browse', 'POST /mcp', 'GET /breadcrumbs', 'POST /breadcrumbs', 'GET /events/stream'];

test('every operation has a route, which answers as the library does', async () => {
  const project = shop();
  const { client, send } = await served(project);
  const catalog = await project.open();
  const found = await catalog.search({ query: 'revenue' });
  expect(found.results).not.toEqual([]);
  expect(await client.search({ query: 'revenue' })).toEqual(found);
  expect(await client.export()).toEqual(await catalog.export());
  await expect(client.runQuery({ sql: 'DELETE FROM orders' })).rejects.toMatchObject({
    name: 'PinaxError',
    code: 'not_read_only',
  });
  const { paths } = (await send('GET /openapi.json')).json();
  expect(Object.keys(paths)).toEqual(expect.arrayContaining(OPERATION_LIST.map(([name]) => `/api/${name}`)));
  expect(paths['/api/search'].post.requestBody.content['application/json'].schema.required).toEqual(['query']);
});

test('bad requests are refused with their cause', async () => {
  const { send } = await served(projectWith({}));
  const large = { query: 'x'.repeat(4 * 2 ** 20) };
  for (const [status, words, ...request] of [
    [400, 'not JSON', 'POST /api/search', '{"query"'],
    [400, 'not JSON', 'POST /api/search', Buffer.from('{"query":"\xff"}', 'latin1')],
    [400, 'not JSON', 'POST /mcp', '{'],
    [400, 'not a known key', 'POST /api/export', { out: 'file' }],
    [404, 'no source', 'POST /api/export', { sources: ['x'] }],
    [404, 'Did you mean', 'POST /api/serach'],
    [404, 'no operation', 'POST /api/add'],
    [405, 'POST', 'GET /api/search'],
    [413, '4 MiB', 'POST /api/search', large],
    [413, '4 MiB', 'POST /mcp', large, { 'transfer-encoding': 'chunked' }],
    [413, '100 deep', 'POST /breadcrumbs', `{"context":${'['.repeat(100_000)}${']'.repeat(100_000)}}`],
  ])
    expect(await send(...request), request[0]).toMatchObject({ status, text: expect.stringContaining(words) });
});

test('other hosts and origins are refused on every route but the probes', async () => {
  const { send, url, log } = await served(projectWith({}, { allowed_hosts: ['pinax.example.com'] }));
  // The check for proxies also answers 403, so the message must tell which check refused.
  for (const route of [...WITH_DATA, 'GET /openapi.json', 'GET /unknown'])
    for (const headers of [
      { host: 'other.example.com' },
      { host: '127.0.0.1.example.com' },
      { origin: 'http://localhost:1' },
      { origin: 'null' },
    ])
      expect(await send(route, undefined, headers), route).toMatchObject({
        status: 403,
        text: expect.stringContaining('Pinax does not answer'),
      });
  for (const headers of [
    { origin: url },
    { host: 'localhost:1' },
    { host: 'Pinax.example.com' },
    { origin: 'https://pinax.example.com' },
  ])
    expect((await send('GET /openapi.json', undefined, headers)).status).toBe(200);
  for (const route of ['GET /health', 'GET /ready'])
    expect((await send(route, undefined, { host: 'pinax-2:7462' })).text).toBe('ok');
  expect(log[0]).toContain('Requests to pinax.example.com are refused until there are tokens');
});

test('without tokens, a request that came through a proxy is refused', async () => {
  const project = projectWith({}, { allowed_hosts: ['pinax.example.com'] });
  const [open, guarded] = [await served(project), await served(project, { token: 'secret' })];
  for (const headers of [
    { 'x-forwarded-for': '203.0.113.9' },
    { forwarded: 'for=203.0.113.9' },
    { via: '1.1 Caddy' },
    { host: 'pinax.example.com' },
    { origin: 'https://pinax.example.com' },
  ]) {
    expect((await open.send('POST /api/get_catalog_status', {}, headers)).json().error.message).toContain(
      'through a proxy',
    );
    const bearer = { ...headers, authorization: 'Bearer secret' };
    expect((await guarded.send('POST /api/get_catalog_status', {}, bearer)).status).toBe(200);
  }
  const socket = connect(new URL(open.url).port, '127.0.0.1');
  socket.write('GET /metrics HTTP/1.0\r\nHost: 127.0.0.1\r\n\r\n');
  expect(await text(socket)).toMatch(/^HTTP\S+ 403/);
});

test('a token guards all data, and stays out of the log', async () => {
  await expect(served(projectWith({}), { host: '0.0.0.0' })).rejects.toMatchObject({
    hint: expect.stringContaining('PINAX_TOKEN'),
  });
  const { send, log } = await served(projectWith({}), { token: 'hunter2' });
  for (const route of [...WITH_DATA, 'POST /api/browse?token=hunter2'])
    for (const headers of [{}, { authorization: 'Bearer hunter' }])
      expect((await send(route, undefined, headers)).status, route).toBe(401);
  for (const route of ['GET /health', 'GET /breadcrumbs?access_token=hunter2'])
    expect((await send(route)).status).toBe(200);
  await expect.poll(() => log.join()).toContain('GET /breadcrumbs 200');
  expect(log.join()).not.toContain('hunter2');
});

test("events tell of another process's work, and can be resumed", async () => {
  const project = shop();
  const { client, listen } = await served(project);
  const live = await listen();
  project.write({ 'handbook/new.md': 'Oolong' });
  await (await project.open()).scan();
  const { id } = await client.createBreadcrumb({ context: { n: 1 } });
  await expect
    .poll(() => live.find((event) => event.breadcrumb_id === id))
    .toMatchObject({ type: 'breadcrumb.updated', version: 1, context: { n: 1 } });
  expect(live).toContainEqual(expect.objectContaining({ type: 'entry.added', path: 'handbook/new.md' }));
  expect(live).toContainEqual(expect.objectContaining({ type: 'job.updated', source: 'handbook', state: 'completed' }));

  const news = (events) => events.filter(({ type }) => type !== 'ping');
  const resumed = await listen(news(live)[1].id);
  await client.deleteBreadcrumb(id);
  await expect
    .poll(() => [news(resumed).at(-1)?.type, news(live).at(-1).type])
    .toEqual(['breadcrumb.deleted', 'breadcrumb.deleted']);
  expect(news(resumed).map((event) => event.id)).toEqual(
    news(live)
      .slice(2)
      .map((event) => event.id),
  );
  const lost = await listen('999999');
  await expect.poll(() => lost[1]?.type).toBe('events.lost');
});

test('a reader that stops reading is dropped, and the others go on', async () => {
  const { client, url, log, listen } = await served(projectWith({}), { stallMs: 1000 });
  const stalled = connect(Number(new URL(url).port), '127.0.0.1').on('error', () => {});
  stalled.write('GET /events/stream HTTP/1.1\r\nHost: localhost\r\n\r\n');
  await once(stalled, 'readable');
  const events = await listen();
  for (let n = 0; n < 12; n++) await client.createBreadcrumb({ context: 'x'.repeat(2 ** 21) });
  await expect.poll(() => log.filter((line) => line.includes('/events/stream'))).toHaveLength(1);
  await expect.poll(() => events.filter(({ context }) => context).length).toBe(12);
});
