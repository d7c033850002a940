import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { on, once } from 'node:events';
import { createServer } from 'node:net';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { Client as OldClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport as OldTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { expect, onTestFinished, test } from 'vitest';
import { createClient } from '../src/index.js';
import { serving } from './support/http.js';
import { pinax, shop, start } from './support/program.js';
import { Project } from './support/project.js';
import { isRunning, projectWith, realServer, scriptedServer, tool } from './support/tools.js';

const INFO = { name: 'test', version: '1' };
const CLIENTS = {
  v1: (url) => [new OldClient(INFO), new OldTransport(url)],
  'v2, old protocol': (url) => [new Client(INFO), new StreamableHTTPClientTransport(url)],
  'v2, current protocol': (url) => [
    new Client(INFO, { versionNegotiation: { mode: { pin: '2026-07-28' } } }),
    new StreamableHTTPClientTransport(url),
  ],
};
const request = (context) => ({ schema_name: 'tool.request.v1', context });

test.each(Object.keys(CLIENTS))(
  'the client %s calls a tool over HTTP, hears its progress and cancels it',
  async (kind) => {
    const scripted = scriptedServer({ tools: [tool('work')] });
    const { url } = await serving(projectWith({ demo: realServer('everything'), it: scripted.source }));
    const [client, transport] = CLIENTS[kind](new URL('/mcp', url));
    await client.connect(transport);
    onTestFinished(() => client.close());
    const call = (path, input, options?) =>
      client.callTool(
        { name: 'call_tool', arguments: { path, arguments: input } },
        ...(kind === 'v1' ? [undefined, options] : [options]),
      );

    const result = {
      isError: true,
      content: [{ type: 'image', mimeType: 'image/png', data: 'AAAA' }],
      structuredContent: { n: 1 },
    };
    expect(await call('it/work', { result })).toMatchObject(result);
    const steps = [];
    await call(
      'demo/trigger-long-running-operation',
      { duration: 0.3, steps: 3 },
      { onprogress: ({ progress }) => steps.push(progress) },
    );
    expect(steps.slice(0, 2)).toEqual([1, 2]);

    const stop = new AbortController();
    const hanging = call('it/work', { hang: true }, { signal: stop.signal });
    await expect.poll(() => scripted.logged('call')).toHaveLength(2);
    stop.abort();
    await expect(hanging).rejects.toThrow();
    await expect.poll(() => scripted.logged('cancelled')).toHaveLength(1);
  },
);

test('a real server that is killed goes inactive and comes back, with a version and an event for each step', async () => {
  const files = new Project();
  const { client, child, catalogs, listen, responses } = await serving(
    projectWith({
      demo: realServer('everything'),
      files: realServer('filesystem', files.root),
      memory: realServer('memory'),
    }),
  );
  await client.scan();
  const [catalog] = await catalogs();
  const { totalTools, tools } = catalog.context;
  const { id } = await client.createBreadcrumb(request({ tool: tools[0].name, input: { message: 'Oolong' } }));
  await expect
    .poll(() => responses(id))
    .toMatchObject([{ context: { tool: 'demo/echo', output: { content: [{ text: 'Echo: Oolong' }] } } }]);

  const events = await listen();
  process.kill(Number(execFileSync('pgrep', ['-P', String(child.pid), '-f', 'server-memory'])), 'SIGKILL');
  const steps = [
    {
      version: catalog.version + 1,
      context: { activeTools: totalTools - tools.filter(({ server }) => server.name === 'memory').length },
    },
    { version: catalog.version + 2, context: { activeTools: totalTools } },
  ];
  await expect.poll(() => events.filter((event) => event.breadcrumb_id === catalog.id)).toMatchObject(steps);
  expect((await client.getBreadcrumbHistory(catalog.id)).slice(0, 2).reverse()).toMatchObject(steps);
});

test('ten processes that start at once leave one catalog, let one of 20 patches win, and run a request once', async () => {
  const scripted = scriptedServer({ tools: [tool('work')] });
  const project = projectWith({ it: scripted.source });
  const servers = await Promise.all(Array.from({ length: 10 }, () => serving(project)));
  const [{ client, responses }] = servers;
  await client.scan();
  expect(await client.searchBreadcrumbs()).toMatchObject([{ version: 2, context: { totalTools: 1 } }]);

  const twice = [...servers, ...servers];
  const { id } = await client.createBreadcrumb({ context: 0 });
  const patches = await Promise.all(
    twice.map(({ send }, n) => send(`PATCH /breadcrumbs/${id}`, { context: n }, { 'if-match': '1' })),
  );
  expect(patches.map(({ status }) => status).sort()).toEqual([200, ...Array(19).fill(412)]);

  await Promise.all(
    twice.map((server) => server.client.createBreadcrumb(request({ tool: 'it/work', requestId: 'all' }))),
  );
  await expect.poll(() => responses('all')).toHaveLength(20);
  expect(scripted.logged('call')).toHaveLength(20);
}, 120_000);

test.each(['SIGKILL', 'SIGTERM'])(
  'after %s, a running request gets an error, and no child is left behind its wrapper',
  async (signal) => {
    const scripted = scriptedServer({ tools: [tool('work')], stubborn: true });
    const { command, args } = scripted.source;
    const project = projectWith({
      it: { type: 'mcp', command: 'sh', args: ['-c', '"$@"; true', 'sh', command, ...args] },
    });
    const first = await serving(project);
    await first.listen();
    const { id } = await first.client.createBreadcrumb(request({ tool: 'it/work', input: { hang: true } }));
    await expect.poll(() => scripted.logged('call')).toHaveLength(1);
    expect(scripted.pids().filter(isRunning)).not.toEqual([]);
    first.child.kill(signal);
    expect(await once(first.child, 'exit')).toEqual(signal === 'SIGTERM' ? [0, null] : [null, signal]);
    await expect.poll(() => scripted.pids().filter(isRunning)).toEqual([]);

    const second = await serving(project);
    await expect
      .poll(() => second.responses(id))
      .toMatchObject([{ context: { status: 'error', error_code: 'cancelled' } }]);
    expect(scripted.logged('call')).toHaveLength(1);
  },
);

test('a server over HTTP is a source, whether it speaks the old protocol or the current one', async () => {
  const current = await serving(shop());
  await current.client.scan();
  const { url: old } = await realServerOverHttp();
  const project = new Project();
  await pinax(project, 'add', `${current.url}/mcp`, '--name', 'current');
  await pinax(project, 'add', old, '--name', 'old');
  expect((await pinax(project, 'get', 'old/echo', '--json')).json().metadata).toMatchObject({
    transport: 'http',
    host: '127.0.0.1',
    port: Number(new URL(old).port),
  });
  expect((await pinax(project, 'call', 'old/echo', '--arguments', '{"message":"Hi"}')).stdout).toBe('Echo: Hi\n');
  expect((await pinax(project, 'call', 'current/search', '--arguments', '{"query":"revenue"}')).stdout).toContain(
    'revenue.md',
  );
  expect((await pinax(project, 'call', 'current/get_document', '--arguments', '{"path":"nothing"}')).status).toBe(1);
  expect((await pinax(project, 'audit', '--json')).json().records.map(({ outcome }) => outcome)).toEqual([
    'tool_failed',
    'ok',
    'ok',
  ]);
});

test('a call reaches a server over HTTP that was restarted', async () => {
  const { url, restart } = await realServerOverHttp();
  const catalog = await projectWith({ it: { type: 'mcp', url } }).open();
  const echo = () => catalog.callTool({ path: 'it/echo', arguments: { message: 'Hi' } });
  const before = await echo();
  expect(before.content).toEqual([{ type: 'text', text: 'Echo: Hi' }]);
  await restart();
  expect(await echo()).toEqual(before);
});

test('a running server follows trust and secrets', async () => {
  const { source } = scriptedServer(
    { tools: [tool('write', { annotations: {} })] },
    { allow_tools: ['write'], env: { KEY: `\${KEY}` } },
  );
  const project = projectWith({ it: source });
  const child = start(project, 'serve', '--port', '0');
  const client = createClient(/http:[^,]+/.exec(await once(child.stderr, 'data'))[0]);
  const outcome = () => client.callTool({ path: 'it/write' }).catch((error) => error.code);
  expect(await outcome()).toBe('forbidden');
  await pinax(project, 'trust');
  await expect.poll(outcome).toBe('invalid_config');
  project.write({ '.pinax/.env': 'KEY=1' });
  await expect.poll(outcome).toEqual({ content: [] });
});

async function realServerOverHttp() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  const { command, args } = realServer('everything', 'streamableHttp');
  let child: ChildProcess | undefined;
  const restart = async () => {
    if (child?.kill('SIGKILL')) await once(child, 'exit');
    child = spawn(command, args, { env: { PORT: port }, stdio: ['ignore', 'ignore', 'pipe'] });
    for await (const [line] of on(child.stderr, 'data')) if (String(line).includes('listening')) break;
  };
  onTestFinished(() => void child?.kill('SIGKILL'));
  await restart();
  return { url: `http://127.0.0.1:${port}/mcp`, restart };
}
