import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { chatEndpoint, modelAt } from './support/chat.js';
import { createDatabase, POOLER } from './support/databases.js';
import { served, serving } from './support/http.js';
import { pinax, shop } from './support/program.js';
import { emptyStore, STORE_SERVER, sqlAt } from './support/stores.js';
import { projectWith, scriptedServer, tool } from './support/tools.js';

describe.skipIf(!STORE_SERVER)('a catalog in PostgreSQL', () => {
  test('is copied whole from its file, and goes on from there', async () => {
    const project = shop();
    const endpoint = await chatEndpoint('Holds notes.');
    const yaml = `${readFileSync(project.path('pinax.yaml'), 'utf8')}models: { chat: ${JSON.stringify(modelAt(endpoint))} }\nenrich: { enabled: true }\n`;
    const url = await emptyStore();
    project.write({ 'pinax.yaml': yaml, 'team.yaml': `${yaml}store: ${url}\n` });
    project.sql('shop.sqlite', 'CREATE TABLE jottings (body TEXT)');
    const run = (config, ...args) => pinax(project, ...args, '--config', config, '--json');
    await run('pinax.yaml', 'scan');
    await run('pinax.yaml', 'query', 'SELECT count(*) FROM orders');
    const { client, child } = await serving(project);
    const { id } = await client.createBreadcrumb({ context: { step: 1 }, tags: ['kept'] });
    const breadcrumb = await client.updateBreadcrumb(id, 1, { context: { step: 2 } });
    expect((await run('pinax.yaml', 'migrate', '--to', url)).json().error.message).toContain('is in use');
    child.kill();
    await once(child, 'exit');

    expect((await run('pinax.yaml', 'migrate', '--to', url)).json()).toMatchObject({
      entries: 18,
      descriptions: 1,
      audit_records: 1,
    });
    for (const command of ['export', 'changes', 'audit']) {
      const original = await run('pinax.yaml', command);
      expect(original.status).toBe(0);
      expect((await run('team.yaml', command)).json()).toEqual(original.json());
    }
    const hits = async (config) => (await run(config, 'search', 'refund notes')).json().results.map(({ path }) => path);
    expect(await hits('pinax.yaml')).not.toEqual([]);
    expect(await hits('team.yaml')).toEqual(await hits('pinax.yaml'));
    expect((await run('team.yaml', 'scan')).json()).toMatchObject({ unchanged: 18 });
    await run('team.yaml', 'query', 'SELECT 1', '--source', 'shop');
    expect((await run('team.yaml', 'audit')).json().records).toHaveLength(2);
    const copy = await serving(project, '--config', 'team.yaml');
    expect(await copy.client.getBreadcrumb(id)).toEqual(breadcrumb);
    expect(await copy.client.getBreadcrumbHistory(id)).toHaveLength(2);
    expect((await run('pinax.yaml', 'migrate', '--to', url)).json().error.code).toBe('conflict');
  });

  test.skipIf(!POOLER)('is copied through a pooler', async () => {
    const project = shop();
    const url = `${POOLER}/${(await createDatabase('postgres')).name}`;
    await pinax(project, 'scan', '--config', 'pinax.yaml');
    const copied = await pinax(project, 'migrate', '--to', url, '--config', 'pinax.yaml', '--json');
    expect(copied.json()).toMatchObject({ entries: 17 });
  });

  test('holds after a scan what a file would, profiles included', async () => {
    const project = shop();
    project.write({ 'team.yaml': `${readFileSync(project.path('pinax.yaml'), 'utf8')}store: ${await emptyStore()}\n` });
    const exported = async (config) => {
      await pinax(project, 'scan', '--config', config);
      return (await pinax(project, 'export', '--profiles', '--config', config)).stdout.replace(
        /"taken_at":\s*"[^"]+"/g,
        '',
      );
    };
    expect(await exported('team.yaml')).toSatisfy((text) => text.includes('null_share'));
    expect(await exported('team.yaml')).toBe(await exported('pinax.yaml'));
  });

  test('is served alike by several servers, which run each request once and outlast their connections', async () => {
    const [store, tools] = [await emptyStore(), scriptedServer({ tools: [tool('sum')] })];
    const project = projectWith({ docs: { type: 'markdown', path: 'docs' }, maths: tools.source }, { store });
    project.write({ 'docs/a.md': 'First' });
    const servers = await Promise.all([1, 2, 3].map(() => serving(project)));
    const [first, second] = servers;
    await first.client.scan();
    const streams = await Promise.all(servers.map((server) => server.listen('0')));

    await sqlAt(
      store,
      'SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()',
    );
    project.write({ 'docs/b.md': 'Second' });
    for (const { client, send } of servers) {
      await expect.poll(async () => (await send('GET /ready')).status).toBe(200);
      await expect.poll(async () => (await client.search({ query: 'second' })).results).toHaveLength(1);
    }
    await first.client.createBreadcrumb({
      schema_name: 'tool.request.v1',
      context: { tool: 'maths/sum', requestId: 'once' },
    });
    await expect.poll(() => second.responses('once')).toHaveLength(1);
    expect(tools.logged('call')).toHaveLength(1);
    const told = (events) =>
      events.flatMap(({ id, type, path, schema_name }) =>
        /^(?:entry|breadcrumb)/.test(type) ? `${id} ${path ?? schema_name}` : [],
      );
    for (const events of streams) await expect.poll(() => told(events).at(-1)).toContain('tool.response.v1');
    expect(new Set(streams.map((events) => told(events).join())).size).toBe(1);
  });

  test("keeps a tool's result while the store won't take it", async () => {
    const [store, tools] = [await emptyStore(), scriptedServer({ tools: [tool('sum')] })];
    const { client, responses } = await served(projectWith({ maths: tools.source }, { store }));
    await sqlAt(
      store,
      `CREATE SEQUENCE tries;
       CREATE FUNCTION cut() RETURNS trigger LANGUAGE plpgsql AS
         'BEGIN IF nextval(''public.tries'') < 6 THEN PERFORM pg_terminate_backend(pg_backend_pid()); END IF; RETURN OLD; END';
       CREATE TRIGGER cut BEFORE DELETE ON pinax.tool_requests FOR EACH ROW EXECUTE FUNCTION cut()`,
    );
    const { id } = await client.createBreadcrumb({ schema_name: 'tool.request.v1', context: { tool: 'maths/sum' } });
    await expect.poll(() => responses(id)).toMatchObject([{ context: { status: 'success' } }]);
    expect(await sqlAt(store, 'SELECT last_value FROM tries')).toEqual([{ last_value: '6' }]);
    expect(tools.logged('call')).toHaveLength(1);
  });

  test.each([
    ['a newer format', 'CREATE SCHEMA pinax; CREATE TABLE pinax.store_format AS SELECT 99 AS format', /has format 99/],
    ["another program's schema", 'CREATE SCHEMA pinax; CREATE TABLE pinax.t ()', /is not a Pinax catalog/],
  ])('is refused with %s', async (_, sql, message) => {
    const store = await emptyStore();
    await sqlAt(store, sql);
    await expect(projectWith({}, { store }).open()).rejects.toThrow(message);
  });

  test('needs trust, and its password shows in no error', async () => {
    const project = projectWith({}, { store: `${STORE_SERVER.replace('test-only', 'mistaken')}/postgres` });
    expect((await pinax(project, 'status')).stderr).toContain('pinax trust');
    const { stdout } = await pinax(project, 'status', '--json', '--config', 'pinax.yaml');
    expect(JSON.parse(stdout).error).toMatchObject({
      code: 'store_unavailable',
      message: expect.stringContaining('password authentication failed'),
    });
    expect(stdout).not.toContain('mistaken');
  });
});

test.each(['postgres:/me:pw@db/catalog', 'postgres//me:pw@db/catalog', 'host=db password=pw', `\${UNSET:-}`])(
  'the store %s is not taken for a file',
  async (store) => {
    await expect(projectWith({}, { store }).open()).rejects.toMatchObject({ code: 'invalid_config' });
  },
);
