import pg from 'pg';
import { describe, expect, onTestFinished, test } from 'vitest';
import { createDatabase, lacksServer, POOLER, queryable, querying, SERVERS } from '../../../test/support/databases.js';
import { Project } from '../../../test/support/project.js';

describe.skipIf(lacksServer('postgres'))('PostgreSQL', () => {
  test('a result and the context say where row-level security filters a table', async () => {
    const { sql, name, target, open } = await createDatabase('postgres');
    await sql(`CREATE TABLE invoices (id int); INSERT INTO invoices VALUES (1), (2); CREATE TABLE plain (id int);
      ALTER TABLE invoices ENABLE ROW LEVEL SECURITY;
      CREATE VIEW all_invoices AS TABLE invoices; CREATE VIEW my_invoices WITH (security_invoker) AS TABLE invoices;
      CREATE FUNCTION how_many() RETURNS bigint STABLE LANGUAGE plpgsql AS 'BEGIN RETURN (SELECT count(*) FROM invoices); END';
      CREATE ROLE ${name} LOGIN PASSWORD 'x'; GRANT SELECT ON ALL TABLES IN SCHEMA public TO ${name}`);
    const catalog = await open({ url: target.replace(/\/\/.*@/, `//${name}:x@`) });
    await catalog.scan();
    const { run } = querying(catalog, { source: 'db' });
    const filtered = {
      rows: [[0]],
      warnings: [{ code: 'row_security', message: expect.stringContaining('filters invoices') }],
    };
    for (const query of ['SELECT count(*) FROM invoices', 'SELECT count(*) FROM my_invoices', 'SELECT how_many()'])
      expect(await run(query), query).toMatchObject(filtered);
    expect(await run('SELECT count(*) FROM all_invoices')).toMatchObject({ rows: [[2]], warnings: [] });
    expect((await run('TABLE plain')).warnings).toEqual([]);
    expect(
      await run({ source: undefined, sql: 'SELECT count(*) FROM part', inputs: { part: { sql: 'TABLE invoices' } } }),
    ).toMatchObject(filtered);

    const marked = async () => {
      const { text } = await catalog.getContext({
        question: 'How many invoices, all invoices and my invoices are there?',
      });
      return text.match(/^\S+(?= .*row-level security)/gm)?.sort();
    };
    expect(await marked()).toEqual(['db/public/invoices', 'db/public/my_invoices']);
    await sql(`ALTER ROLE ${name} BYPASSRLS`);
    await catalog.scan();
    expect(await marked()).toBeUndefined();
  });

  test("a function's warning is passed on", async () => {
    const { run } = await queryable(
      'postgres',
      "CREATE FUNCTION f() RETURNS int STABLE LANGUAGE plpgsql AS 'BEGIN RAISE WARNING ''rates are old''; RETURN 1; END'",
    );
    expect((await run('SELECT f() FROM generate_series(1, 50)')).warnings).toEqual([
      { code: 'engine', message: 'rates are old' },
    ]);
    expect((await run('SELECT 1')).warnings).toEqual([]);
  });

  test.each(['schema=Sales', 'currentSchema="Sales",public', 'search_path=%22Sales%22'])(
    '?%s finds a bare name there',
    async (parameter) => {
      const { sql, target, open } = await createDatabase('postgres');
      await sql(
        'CREATE SCHEMA "Sales"; CREATE TABLE "Sales".orders AS SELECT 3 AS n; CREATE TABLE orders AS SELECT 1 AS n; CREATE TABLE items (orders_n int)',
      );
      await sql(
        'ALTER TABLE orders ADD PRIMARY KEY (n); ALTER TABLE items ADD FOREIGN KEY (orders_n) REFERENCES orders',
      );
      const catalog = await open({ url: `${target}?${parameter}` });
      await catalog.scan();
      expect(await querying(catalog).query('SELECT n FROM orders')).toEqual([[3]]);
      expect((await catalog.getContext({ question: 'items of orders' })).text).toContain(
        'public.items.orders_n = public.orders.n',
      );
    },
  );

  test('a parameter that asks for protection gets it', async () => {
    const { target, open } = await createDatabase('postgres');
    const encrypted = async (url) =>
      querying(await open({ url }))
        .query('SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()')
        .then(String, (error) => error.message);
    for (const parameter of ['ssl=require', 'channel_binding=require', 'sslmode=allow&channel_binding=require'])
      expect(await encrypted(`${target}?${parameter}`), parameter).toBe('true');
    expect(await encrypted(`${target}?ssl=false`)).toBe('false');
    expect(await encrypted(`${target}?ssl=true&sslmode=disable`)).toContain('disagree');
    // The pooler has no TLS.
    for (const parameter of POOLER ? ['ssl=require', 'channel_binding=require'] : [])
      expect(await encrypted(`${POOLER}/postgres?${parameter}`)).toContain('does not support SSL');
  });

  test.skipIf(!POOLER)("a pooler's connection is left as it was found, by a source and by the store", async () => {
    const { name, sql } = await createDatabase('postgres');
    await sql('CREATE SCHEMA app; CREATE TABLE t (id int)');
    const url = `${POOLER}/${name}`;
    const other = new pg.Client(`${url}?application_name=other`);
    await other.on('error', () => {}).connect();
    onTestFinished(() => other.end());
    const state = async () =>
      (
        await other.query(
          "SELECT string_agg(name || setting, ' ' ORDER BY name) AS settings, (SELECT count(*) FROM pg_listening_channels()) FROM pg_settings",
        )
      ).rows;
    await other.query('SET search_path = app');
    const before = await state();

    const config = { store: url, sources: { db: { type: 'postgres', url: `${url}?schema=public` } } };
    const catalog = await new Project({ 'pinax.yaml': JSON.stringify(config) }).open();
    expect(await catalog.scan()).toMatchObject({ total: 1 });
    const { query, failure } = querying(catalog);
    expect(await query('SELECT count(*) FROM t')).toEqual([[0]]);
    expect((await failure('SELECT 1 / count(*) FROM t')).code).toBe('query_failed');
    await catalog.close();
    expect(await state()).toEqual(before);
  });

  test("Pinax's own store is neither cataloged nor queried", async () => {
    const { sql, name, project } = await createDatabase('postgres');
    const url = `${SERVERS.postgres}/${name}`;
    const sources = {
      db: { type: 'postgres', url: `${url}?search_path=pinax,public` },
      docs: { type: 'markdown', path: '.' },
    };
    project.write({ 'a.md': 'Secret.', 'pinax.yaml': JSON.stringify({ store: url, sources }) });
    const catalog = await project.open();
    await sql('CREATE TABLE public.entries (id int); CREATE VIEW public.peek AS SELECT body FROM pinax.texts');
    await catalog.scan();
    expect((await catalog.export()).entries.map(({ path }) => path)).toEqual([
      'db/public/entries',
      'db/public/peek',
      'docs/a.md',
    ]);
    const { failure } = querying(catalog, { source: 'db' });
    for (const query of [
      'TABLE pinax.texts',
      'TABLE texts',
      'TABLE entries',
      'TABLE peek',
      'SELECT most_common_vals FROM pg_stats',
    ])
      expect((await failure(query))?.code, query).toBe('forbidden');
    expect(await failure('TABLE public.entries')).toBeUndefined();
  });
});
