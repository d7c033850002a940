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

test('one agent remembers, another gets it unasked, and `validate` names the note after a migration', async () => {
  const project = new Project({ 'pinax.yaml': 'sources: { shop: { type: sqlite, path: shop.sqlite } }' });
  project.sql('shop.sqlite', 'CREATE TABLE orders (id INTEGER PRIMARY KEY, order_total INTEGER, placed_on DATE)');
  const [first, second] = [await agent(project), await agent(project)];
  await first.call('scan');
  expect(first.client.getInstructions()).toContain('`remember`');
  // It shares no word with the note, which can come only with its table.
  const question = { question: 'What was placed yesterday?' };
  expect(await second.call('get_context', question)).toMatch(/^shop\/main\/orders/m);

  const saved = await first.call('remember', { text: 'In cents, not dollars.', about: ['orders#order_total'] });
  const [path] = /notes\/\S+\.md/.exec(saved);
  expect(await second.call('get_context', question)).toMatch(/unverified.*In cents, not dollars\./s);
  expect(await second.call('get_document', { path: 'orders' })).toContain('In cents, not dollars.');
  expect(await second.call('validate')).not.toContain(path);

  project.sql('shop.sqlite', 'ALTER TABLE orders RENAME COLUMN order_total TO total_cents');
  await first.call('scan');
  expect(await second.call('validate')).toMatch(new RegExp(`${path}.*order_total`));
  expect(await pinax(project, 'validate')).toMatchObject({ status: 1, stdout: expect.stringContaining(path) });
});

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
