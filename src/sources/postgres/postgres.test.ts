import { readdirSync, readFileSync, statSync } from 'node:fs';
import pg from 'pg';
import { describe, expect, onTestFinished, test } from 'vitest';
import { createDatabase, lacksServer, SERVER_FILES } from '../../../test/support/databases.js';
import { pinax } from '../../../test/support/program.js';

describe.skipIf(lacksServer('postgres'))('PostgreSQL', () => {
  test('every schema and kind of relation is an entry, but a partition is not', async () => {
    const { sql, open } = await createDatabase('postgres');
    await sql(`
      CREATE SCHEMA "販売"; CREATE TABLE "販売".events (day date PRIMARY KEY) PARTITION BY RANGE (day);
      CREATE TABLE e1 PARTITION OF "販売".events FOR VALUES FROM ('2030-01-01') TO ('2030-01-02');
      CREATE TABLE e2 PARTITION OF "販売".events DEFAULT;
      INSERT INTO "販売".events VALUES ('2030-01-01'), ('2031-01-01'); ANALYZE;
      CREATE TABLE notes (day date REFERENCES "販売".events, body text, first date REFERENCES e1); CREATE INDEX ON notes (lower(body)) WHERE day IS NULL;
      CREATE MATERIALIZED VIEW snapshot AS SELECT 1 AS one;
      CREATE FOREIGN DATA WRAPPER w; CREATE SERVER s FOREIGN DATA WRAPPER w; CREATE FOREIGN TABLE remote (a int) SERVER s`);
    const catalog = await open();
    expect(await catalog.scan()).toMatchObject({ total_links: 2, broken_links: 0 });
    const { entries } = await catalog.export();
    expect(entries.map(({ path, type }) => `${path} ${type}`)).toEqual([
      'db/public/notes table',
      'db/public/remote foreign table',
      'db/public/snapshot materialized view',
      'db/販売/events partitioned table',
    ]);
    expect(entries[0].indexes).toMatchObject([{ columns: ['lower(body)'], where: 'day IS NULL' }]);
    expect(await catalog.getCollectionSchemaFromCatalog({ path: 'events' })).toMatchObject({ document_count: 2 });
  });

  test('every kind of DDL changes the versions that it should', async () => {
    const { sql, open } = await createDatabase('postgres');
    await sql(`CREATE TYPE e AS ENUM ('a'); CREATE TABLE t (id int PRIMARY KEY, k e[]); CREATE INDEX i ON t (k);
      CREATE TABLE child (t int REFERENCES t, n serial); CREATE VIEW v AS SELECT id FROM t`);
    const catalog = await open();
    await catalog.scan();
    const changed = [];
    catalog.onChange(({ path }) => changed.push(path.split('/')[2]));
    const steps = {
      "ALTER TYPE e ADD VALUE 'b'": ['t'],
      'ALTER TYPE e RENAME TO f': ['t'],
      'ALTER INDEX i RENAME TO j': ['t'],
      "COMMENT ON COLUMN t.k IS 'x'": ['t'],
      'ALTER TABLE child ALTER t SET DEFAULT 1': ['child'],
      'ALTER TABLE t RENAME id TO key': ['child', 't', 'v'],
      'ALTER TABLE t RENAME TO u': ['child', 't', 'u', 'v'],
      'ALTER SEQUENCE child_n_seq RENAME TO numbers': ['child'],
      'TRUNCATE child': [],
    };
    for (const [statement, expected] of Object.entries(steps)) {
      await sql(statement);
      await catalog.scan();
      expect([statement, changed.splice(0).sort()]).toEqual([statement, expected]);
    }
  });

  test("a table that its owner has locked costs nothing but that table's read", async () => {
    const { sql, open, target } = await createDatabase('postgres');
    await sql('CREATE TABLE busy (a int); CREATE VIEW over_busy AS SELECT a FROM busy; CREATE TABLE free (a int)');
    const owner = new pg.Client(target);
    await owner.connect();
    onTestFinished(() => owner.end());
    await owner.query('BEGIN; LOCK busy');
    const catalog = await open();
    const scan = await catalog.scan();
    expect(scan.problems.map(({ path, message }) => [path, /lock/.test(message)])).toContainEqual([
      'db/public/over_busy',
      true,
    ]);
    expect((await catalog.getDocument({ path: 'free' })).columns).toHaveLength(1);
    await owner.query('ROLLBACK');
    expect(await catalog.scan()).toMatchObject({ total: 3, problems: [] });
  });

  test('`add` keeps an awkward password out of everything but its own file, and notes what the login may not read', async () => {
    const { sql, name, target, project } = await createDatabase('postgres');
    const password = "p@ss/w#rd'$&-kept-apart";
    await sql(`CREATE TABLE open (a int); CREATE TABLE closed (a int); CREATE SCHEMA hidden; CREATE TABLE hidden.t (a int);
      CREATE ROLE ${name} LOGIN PASSWORD ${pg.escapeLiteral(password)}; GRANT SELECT ON open TO ${name}`);
    const url = target.replace(/\/\/.*@/, () => `//${name}:${password}@`);
    expect(await pinax(project, 'add', url)).toMatchObject({ status: 0, stdout: expect.stringContaining('2 added') });
    expect((await pinax(project, 'scan')).status).toBe(0);
    expect((await pinax(project, 'get', 'closed')).stdout).toContain('readable: false');
    expect(statSync(project.path('.pinax/.env')).mode & 0o777).toBe(0o600);
    const files = readdirSync(project.root, { recursive: true }).filter((file) =>
      statSync(project.path(file)).isFile(),
    );
    expect(files.filter((file) => readFileSync(project.path(file)).includes('kept-apart'))).toEqual(['.pinax/.env']);
    await pinax(project, 'remove', name);
    expect(readFileSync(project.path('.pinax/.env'), 'utf8')).toBe('');
  });

  test.skipIf(!SERVER_FILES)(
    'sslmode means what it does in psql, and a socket or a client certificate works',
    async () => {
      const { sql, open, target, project } = await createDatabase('postgres');
      project.write({ 'our ca.crt': readFileSync(`${SERVER_FILES}/ca.crt`) });
      await sql('DROP ROLE IF EXISTS certified; CREATE ROLE certified LOGIN');
      const named = target.replace('127.0.0.1', 'localhost');
      const [ca, other] = ['ca', 'other'].map((file) => `sslrootcert=${SERVER_FILES}/${file}.crt`);
      const tls = {
        ca: `${SERVER_FILES}/ca.crt`,
        cert: `${SERVER_FILES}/client.crt`,
        key: `${SERVER_FILES}/client.key`,
      };
      const ways = [
        [{ url: `${target}?sslmode=require` }],
        [{ url: `${target}?sslmode=require&${other}` }, 'unknown authority'],
        [{ url: `${target}?sslmode=prefer&${other}` }],
        [{ url: `${target}?sslmode=verify-ca&sslrootcert=our%20ca.crt` }],
        [{ url: `${target}?sslmode=verify-ca` }, 'needs an `sslrootcert`'],
        [{ url: `${target}?sslmode=verify-full&${ca}` }, 'does not match'],
        [{ url: `${named}?sslmode=verify-full&${ca}` }],
        [{ url: named.replace(/\/\/.*@/, '//certified@'), tls }],
        [{ url: `${target}?host=${SERVER_FILES}` }],
      ];
      for (const [settings, failure] of ways) {
        const { failed_sources } = await (await open(settings)).scan();
        expect([settings.url, failed_sources[0]?.message]).toEqual([
          settings.url,
          failure && expect.stringContaining(failure),
        ]);
      }
    },
  );
});
