// Requests and answers are text here, since parsing them would round the numbers under test.
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { expect, test } from 'vitest';
import { chatEndpoint, modelAt } from './support/chat.js';
import { serving } from './support/http.js';
import { pinax, start } from './support/program.js';
import type { Project } from './support/project.js';
import { RAW_PROGRAM, rawUrl } from './support/raw-tools.js';
import { projectWith } from './support/tools.js';

const ARGUMENTS =
  '{"id":9007199254740993,"ids":[-9007199254740992,-9007199254740993,1e18,1e400],"ratio":0.12345678901234567890123}';
const LINK = '"size":9007199254740999';
const STRUCTURED = '"structuredContent":{"next":[9007199254740995,1.5],"price":1.00000000000000000001}';
const META = '"trace":18446744073709551615';
const RESULT = `{"content":[{"type":"resource_link","name":"é","uri":"file:///a",${LINK}}],${STRUCTURED},"_meta":{${META}}}`;

const replying = (result: string) => JSON.stringify({ reply: result });
const inputOf = (given: string, path = 'it/echo') => `{"path":"${path}","arguments":${given}}`;
/** The arguments as they appear in the server's echo of the request, escaped inside a JSON string. */
const echoed = (given: string) => JSON.stringify(`"arguments":${given}`).slice(1, -1);

async function expectExact(call: (given: string) => Promise<string>) {
  expect(await call(ARGUMENTS)).toContain(echoed(ARGUMENTS));
  const answer = await call(replying(RESULT));
  for (const part of [LINK, STRUCTURED, META]) expect(answer).toContain(part);
  expect(answer).not.toContain('pinax/digits');
}

const CURRENT = '2026-07-28';
const ENVELOPE = `"_meta":{"io.modelcontextprotocol/protocolVersion":"${CURRENT}","io.modelcontextprotocol/clientCapabilities":{},"io.modelcontextprotocol/clientInfo":{"name":"test","version":"1"}},`;
const toolCall = (revision: string, name: string, input: string) =>
  `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{${revision === CURRENT ? ENVELOPE : ''}"name":"${name}","arguments":${input}}}`;

const MCP = {
  async stdio(project: Project, revision: string) {
    const child = start(project, 'serve', '--config', 'pinax.yaml', '--structured');
    const lines = createInterface({ input: child.stdout });
    const send = async (message: string): Promise<string> => {
      child.stdin.write(`${message}\n`);
      return (await once(lines, 'line'))[0];
    };
    const params = { protocolVersion: revision, capabilities: {}, clientInfo: { name: 'test', version: '1' } };
    if (revision !== CURRENT) await send(JSON.stringify({ jsonrpc: '2.0', id: 0, method: 'initialize', params }));
    return (name: string, input: string) => send(toolCall(revision, name, input));
  },
  async http(project: Project, revision: string) {
    const { send } = await serving(project, '--structured');
    return async (name: string, input: string) => {
      const headers = {
        accept: 'application/json, text/event-stream',
        'mcp-protocol-version': revision,
        'mcp-method': 'tools/call',
        'mcp-name': name,
      };
      return (await send('POST /mcp', toolCall(revision, name, input), headers)).text;
    };
  },
};
const CLIENTS = ['stdio', 'http'].flatMap((transport) => ['2025-11-25', CURRENT].map((rev) => [transport, rev]));

test('the command line, and the audit log', async () => {
  const project = projectWith({ it: RAW_PROGRAM });
  const run = async (...args: string[]) => (await pinax(project, '--config', 'pinax.yaml', ...args)).stdout;
  const call = (given: string, ...flags: string[]) => run('call', 'it/echo', '--arguments', given, ...flags);
  await expectExact(async (given) => (await call(given, '--json')).replace(/\s/g, ''));
  expect(await call(ARGUMENTS)).toContain(`"arguments":${ARGUMENTS}`);
  expect(await call(replying('{"structuredContent":{"id":9007199254740993}}'))).toBe('{"id":9007199254740993}\n');
  expect(JSON.parse(await run('audit', '--json')).records.at(-1).params).toBe(ARGUMENTS);
});

test.each(CLIENTS)('MCP over %s, in revision %s', async (transport, revision) => {
  const send = await MCP[transport](projectWith({ it: RAW_PROGRAM }), revision);
  const call = (given: string) => send('call_tool', inputOf(given));
  await expectExact(call);
  for (const bare of ['[9007199254740993]', '9007199254740993']) {
    const answer = await call(replying(`{"content":[],"structuredContent":${bare}}`));
    expect(answer).toContain(`"text":"${bare}"`);
    expect(answer).toContain(`"structuredContent":${revision === CURRENT ? bare : `{"result":${bare}}`}`);
  }
});

test.each(['application/json', 'text/event-stream'])('the API, in %s', async (accept) => {
  const { send } = await serving(projectWith({ it: RAW_PROGRAM }));
  await expectExact(async (given) => {
    const { text, headers } = await send('POST /api/call_tool', inputOf(given), { accept });
    expect(headers['content-type']).toContain(accept);
    return text;
  });
});

test.each(['json', 'events', 'stream'])('a server at a URL that answers in %s', async (answersIn) => {
  const { send } = await serving(projectWith({ it: await rawUrl(answersIn) }));
  for (const path of ['it/echo', 'it/routed'])
    await expectExact(async (given) => (await send('POST /api/call_tool', inputOf(given, path))).text);
});

test('a server at a URL that speaks the current revision, as another Pinax does', async () => {
  const inner = await serving(projectWith({ it: RAW_PROGRAM }));
  const { send } = await serving(
    projectWith({ inner: { type: 'mcp', url: `${inner.url}/mcp`, allow_tools: ['call_tool'] } }),
  );
  await expectExact(
    async (given) => (await send('POST /api/call_tool', inputOf(inputOf(given), 'inner/call_tool'))).text,
  );
});

test('tool requests and responses, also of a tool that fails', async () => {
  const { send } = await serving(projectWith({ it: RAW_PROGRAM }));
  const call = async (given: string) => {
    const request = `{"schema_name":"tool.request.v1","context":{"tool":"it/echo","input":${given}}}`;
    const { id } = (await send('POST /breadcrumbs', request)).json();
    const responses = async () => (await send(`GET /breadcrumbs?tag=request:${id}`)).text;
    await expect.poll(responses).not.toBe('[]');
    return responses();
  };
  await expectExact(call);
  expect(await call(replying(`{"isError":true,${STRUCTURED}}`))).toContain(STRUCTURED);
});

const ENTRY_POINTS = {
  library: (project: Project) => project.open(),
  client: async (project: Project) => (await serving(project)).client,
};

test.each(Object.keys(ENTRY_POINTS))(
  'the %s takes and returns bigints, and refuses a rounded number',
  async (entryPoint) => {
    const catalog = await ENTRY_POINTS[entryPoint](projectWith({ it: RAW_PROGRAM }));
    const call = (given: object) => catalog.callTool({ path: 'it/echo', arguments: given });
    expect((await call({ id: 9007199254740993n, ids: [5n, new Date(0)], ratio: 1e300 })).content[0].text).toContain(
      '"arguments":{"id":9007199254740993,"ids":[5,"1970-01-01T00:00:00.000Z"],"ratio":1e+300}',
    );
    expect(await call({ reply: RESULT })).toEqual({
      content: [{ type: 'resource_link', name: 'é', uri: 'file:///a', size: 9007199254740999n }],
      structuredContent: { next: [9007199254740995n, 1.5], price: 1 },
      _meta: { trace: 18446744073709551615n },
    });
    await expect(call({ ids: [2 ** 53] })).rejects.toMatchObject({
      code: 'invalid_input',
      hint: 'Give it as a bigint.',
    });
  },
);

test("the client has bigints in a tool's requests and responses, and in no other breadcrumb", async () => {
  const { client, responses, listen, catalogs } = await serving(projectWith({ it: RAW_PROGRAM }));
  await client.scan();
  const events = await listen();
  const request = (input: object) =>
    client.createBreadcrumb({ schema_name: 'tool.request.v1', context: { tool: 'it/echo', input } });
  const { id } = await request({ id: 9007199254740993n, reply: RESULT });
  const asked = { context: { input: { id: 9007199254740993n } } };
  expect(await client.getBreadcrumb(id)).toMatchObject(asked);
  expect(await client.getBreadcrumbHistory(id)).toMatchObject([asked]);
  const answered = { context: { output: { _meta: { trace: 18446744073709551615n } } } };
  await expect.poll(() => responses(id)).toMatchObject([answered]);
  await expect.poll(() => events.find(({ schema_name }) => schema_name === 'tool.response.v1')).toMatchObject(answered);
  await expect(request({ id: 2 ** 53 })).rejects.toMatchObject({ code: 'invalid_input' });

  await client.createBreadcrumb({ context: { nanoseconds: 1.9e18 } });
  expect((await client.searchBreadcrumbs())[0].context).toEqual({ nanoseconds: 1.9e18 });
  expect(JSON.stringify(await catalogs())).toContain('"maximum":18446744073709552000');
});

test("a model's arguments, and the results that it is shown", async () => {
  const reply = JSON.stringify('{"structuredContent":{"next":9007199254740995}}');
  // The first two differ only past the digits of a double, and neither repeats the other.
  const calls = `[{"tool":"it/echo","arguments":{"id":9007199254740993}},
    {"name":"it/echo","arguments":"{\\"id\\":9007199254740992}"},{"tool":"it/echo","arguments":{"reply":${reply}}}]`;
  const endpoint = await chatEndpoint();
  const asked = async <Answer>(ask: () => Promise<Answer>) => {
    endpoint.replies = [calls, 'NO_QUERY', 'Found.'];
    return ask();
  };
  const question = 'Look up a contact';
  const project = projectWith({ it: RAW_PROGRAM }, { models: { chat: modelAt(endpoint) } });
  const { client, send } = await serving(project);
  await client.scan();

  const { tool_results } = await asked(() => client.ask({ question }));
  expect(tool_results).toMatchObject([
    { arguments: { id: 9007199254740993n }, text: expect.stringContaining('{"id":9007199254740993}') },
    { arguments: { id: 9007199254740992n }, text: expect.stringContaining('{"id":9007199254740992}') },
    { text: '{"next":9007199254740995}' },
  ]);
  for (const shown of ['it/echo {"id":9007199254740993} returned', 'returned:\n{"next":9007199254740995}'])
    expect(endpoint.prompts().at(-1)).toContain(shown);

  const mcp = await MCP.http(project, CURRENT);
  for (const ask of [
    async () => (await send('POST /api/ask', { question })).text,
    () => mcp('ask', JSON.stringify({ question })),
  ])
    expect(await asked(ask)).toContain('"arguments":{"id":9007199254740993}');
});

test('arguments are still checked', async () => {
  const { send } = await serving(projectWith({ it: RAW_PROGRAM }));
  const refusal = async (given: string) => (await send('POST /api/call_tool', inputOf(given))).json().error?.message;
  expect(await refusal('{"id":28446744073709551615}')).toMatch(/^`arguments.id` must be <=/);
  expect(await refusal('{"reply":9007199254740993}')).toBe('`arguments.reply` must be string.');
  expect(await refusal('{"id":9007199254740993,"ids":[1,1]}')).toMatch(/^`arguments.ids` must NOT have duplicate/);
  expect(await refusal('9007199254740993')).toBe('`arguments` must be a set of keys and values.');
});

test('a query still refuses a long parameter, and its floats stay numbers', async () => {
  const project = projectWith({ db: { type: 'sqlite', path: 'db.sqlite' } });
  project.sql('db.sqlite', 'CREATE TABLE t (id INTEGER)');
  const { client, send } = await serving(project);
  const query = '{"source":"db","sql":"SELECT ?","params":[9007199254740993]}';
  expect((await send('POST /api/run_query', query)).text).toContain('may have been rounded');
  expect(await (await MCP.stdio(project, CURRENT))('run_query', query)).toContain('may have been rounded');
  expect((await client.runQuery({ source: 'db', sql: 'SELECT 1.5e18' })).rows).toEqual([[1.5e18]]);
});
