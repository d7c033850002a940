import { describe, expect, onTestFinished, test } from 'vitest';
import { createDatabase, lacksServer, queryable } from '../../../test/support/databases.js';

const READINGS = `CREATE TABLE readings (id int, secret text); CREATE SCHEMA chunks;
  CREATE TABLE chunks.a (CHECK (id < 10)) INHERITS (readings); CREATE TABLE chunks.deep () INHERITS (chunks.a);
  CREATE TABLE chunks.b (secret text, id int); ALTER TABLE chunks.b INHERIT readings;
  INSERT INTO chunks.a VALUES (1), (2); INSERT INTO chunks.deep VALUES (3); INSERT INTO chunks.b (id) VALUES (10); ANALYZE`;

const paths = async (catalog) => (await catalog.export()).entries.map(({ path }) => path.replace('db/', ''));

describe.skipIf(lacksServer('postgres'))('PostgreSQL', () => {
  test('children are folded into their parent, which counts them and their rows', async () => {
    const { catalog, sql, query } = await queryable('postgres', READINGS);
    const heading = async () => (await catalog.getContext({ question: 'readings' })).text;
    expect(await paths(catalog)).toEqual(['public/readings']);
    expect(await heading()).toContain('[~4 rows, 3 child tables]');
    expect(await query({ source: undefined, sql: 'SELECT id FROM chunks.b' })).toEqual([[10]]);

    await sql('CREATE TABLE chunks.c () INHERITS (readings); INSERT INTO chunks.c VALUES (20); ANALYZE');
    expect(await catalog.scan()).toMatchObject({ added: 0, modified: 0 });
    expect(await heading()).toContain('[~5 rows, 4 child tables]');
    await sql('ALTER TABLE chunks.c NO INHERIT readings; ALTER TABLE chunks.b ADD own int');
    await catalog.scan();
    expect(await paths(catalog)).toEqual(['chunks/b', 'chunks/c', 'public/readings']);
    expect(await heading()).toContain('[~4 rows, 2 child tables]');
  });

  test('a child keeps its entry if it has a column, a comment, a second parent or a key of its own', async () => {
    const { catalog } = await queryable(
      'postgres',
      `CREATE TABLE cities (name text); CREATE TABLE capitals (state text) INHERITS (cities); CREATE TABLE old () INHERITS (capitals);
      CREATE TABLE ports (depth int); CREATE TABLE harbours () INHERITS (cities, ports);
      CREATE TABLE towns (PRIMARY KEY (name)) INHERITS (cities); CREATE TABLE mayors (town text REFERENCES towns);
      CREATE TABLE suburbs (FOREIGN KEY (name) REFERENCES towns) INHERITS (cities);
      CREATE TABLE spas () INHERITS (cities); COMMENT ON TABLE spas IS 'With a spring';
      CREATE TABLE former_mayors (FOREIGN KEY (town) REFERENCES towns) INHERITS (mayors)`,
    );
    expect((await paths(catalog)).join(' ').replaceAll('public/', '')).toBe(
      'capitals cities harbours mayors ports spas suburbs towns',
    );
    expect((await catalog.getDocument({ path: 'capitals' })).children).toBe(1);
    expect((await catalog.getDocument({ path: 'cities' })).children).toBeUndefined();
  });

  test('a child keeps its entry if the login may read it and not its parent', async () => {
    const { sql, name, target, open } = await createDatabase('postgres');
    await sql(`CREATE TABLE everyone (id int); CREATE TABLE mine () INHERITS (everyone); CREATE TABLE theirs () INHERITS (everyone);
      CREATE USER ${name} PASSWORD 'x'; GRANT SELECT ON mine TO ${name}`);
    onTestFinished(() => sql(`DROP OWNED BY ${name}; DROP USER ${name}`));
    const catalog = await open({ url: target.replace(/\/\/.*@/, `//${name}:x@`) });
    await catalog.scan();
    expect(await paths(catalog)).toEqual(['public/everyone', 'public/mine']);
  });

  test.each([{ exclude: ['readings'] }, { deny: ['readings'] }, { deny: ['readings.secret'] }])(
    '%j holds for the children too',
    async (settings) => {
      const { failure } = await queryable('postgres', `${READINGS}; CREATE TABLE other (id int)`, settings);
      for (const child of ['a', 'b', 'deep'])
        expect((await failure(`SELECT secret FROM chunks.${child}`)).code).toBe('forbidden');
    },
  );
});
