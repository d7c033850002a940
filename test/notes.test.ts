import { readdirSync, readFileSync } from 'node:fs';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { describe, expect, onTestFinished, test } from 'vitest';
import { serving } from './support/http.js';
import { environment, MAIN, pinax, shop } from './support/program.js';
import { Project } from './support/project.js';
import { emptyStore, STORE_SERVER } from './support/stores.js';

/** An MCP client with a server process of its own. */
async function agent(project: Project) {
  const client = new Client({ name: 'test', version: '1' });
  const server = { command: process.execPath, args: [MAIN, 'serve'], cwd: project.root, env: environment(project) };
  await client.connect(new StdioClientTransport(server));
  onTestFinished(() => client.close());
  const call = async (name, input = {}) => (await client.callTool({ name, arguments: input })).content[0].text;
  return { client, call };
}

test('with `notes: false`, agents hear nothing of notes', async () => {
  const { client } = await agent(new Project({ 'pinax.yaml': 'notes: false' }));
  const { tools } = await client.listTools();
  expect(JSON.stringify([tools, client.getInstructions()])).not.toMatch(/remember|forget/);
});

test('a server follows a folder that the command line makes, down to its last note', async () => {
  const project = shop();
  const { client } = await serving(project);
  await client.scan();
  const remembering = ['remember', 'Oolong is a tea.', '--about', 'products', '--about', 'orders#status', '--json'];
  const { path } = (await pinax(project, ...remembering)).json();
  expect((await client.search({ query: 'oolong' })).results).toContainEqual(expect.objectContaining({ path }));

  project.remove(`pinax-${path}`);
  await expect.poll(async () => (await client.search({ query: 'oolong' })).results).toEqual([]);
  await expect.poll(async () => (await client.getCatalogStatus()).sources.at(-1)).toMatchObject({ state: 'current' });
});

describe.skipIf(!STORE_SERVER)('servers with a catalog in PostgreSQL', () => {
  async function team() {
    const project = shop();
    project.write({ 'pinax.yaml': `${readFileSync(project.path('pinax.yaml'))}store: ${await emptyStore()}\n` });
    const { client } = await serving(project);
    await client.scan();
    return { project, client };
  }
  const notesOf = async (client) => (await client.browse({ path: 'notes' })).entries.map(({ path }) => path);

  test('write to one folder at once, and lose nothing', async () => {
    const { project, client } = await team();
    const clients = [client, (await serving(project)).client];
    const calls = Array.from({ length: 20 }, (_, at) =>
      clients[at % 2].remember({ text: `Fact ${at >> 1}`, about: ['orders'] }),
    );
    const paths = [...new Set((await Promise.all(calls)).map(({ path }) => path))].sort();
    expect(paths).toHaveLength(10);
    expect(await notesOf(clients[1])).toEqual(paths);
    await Promise.all(paths.map((path, at) => clients[at % 2].forget({ path })));
    expect(await notesOf(client)).toEqual([]);
    expect(readdirSync(project.path('pinax-notes'))).toEqual(['.pinax']);
  });

  test('keep the notes of another folder, even one that had the same path', async () => {
    const { project, client } = await team();
    const first = await client.remember({ text: 'One' });
    project.remove('pinax-notes');
    const second = await client.remember({ text: 'Two' });
    expect(await notesOf(client)).toEqual([first.path, second.path]);
    expect((await client.scan()).failed_sources[0].message).toContain(`${first.path} came from another notes folder`);

    await pinax(project, 'remove', 'notes', '--config', 'pinax.yaml');
    expect((await client.scan()).failed_sources).toEqual([]);
    expect(await notesOf(client)).toEqual([second.path]);
  });
});
