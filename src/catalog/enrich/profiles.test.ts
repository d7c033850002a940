import { describe, expect, test } from 'vitest';
import { createDatabase, lacksServer } from '../../../test/support/databases.js';
import { served } from '../../../test/support/http.js';
import { pinax } from '../../../test/support/program.js';
import { found } from '../../../test/support/project.js';
import { createClient } from '../../index.js';

const ORDERS = `CREATE TABLE orders ("the status" VARCHAR(20), email VARCHAR(20), n INT); CREATE VIEW v AS SELECT * FROM orders;
  INSERT INTO orders VALUES ('refunded', 'private', 1), ('refunded', 'private', 1), ('refunded', 'private', 1), (NULL, 'private', 1)`;

describe.each(['sqlite', 'duckdb', 'postgres', 'mysql'].filter((type) => !lacksServer(type)))('%s', (type) => {
  test('a profile is searchable, stays out of exports and the change log, and is erased when turned off', async () => {
    const { sql, open, project, schema } = await createDatabase(type);
    await sql(ORDERS);
    const catalog = await open({ profile: true });
    expect(await pinax(project, 'scan', '--config', 'pinax.yaml')).toMatchObject({ status: 0, stderr: '' });
    expect((await catalog.search({ query: 'refunded' })).results).toMatchObject([
      { path: `db/${schema}/orders`, excerpt: expect.stringContaining('the status: refunded') },
    ]);
    expect((await catalog.getDocument({ path: 'orders' })).profile.columns).toEqual([
      { column: 'the status', null_share: 0.25, values: ['refunded'] },
      { column: 'email', null_share: 0 },
      { column: 'n', null_share: 0, values: ['1'] },
    ]);
    expect(JSON.stringify(await catalog.export())).not.toContain('refunded');
    expect(JSON.stringify(await catalog.export({ profiles: true }))).toContain('refunded');

    const without = await open({ profile: false });
    await without.scan();
    expect(await found(without, 'refunded')).toEqual([]);
    expect(JSON.stringify(await without.export({ profiles: true }))).not.toContain('refunded');
    expect((await without.getChanges()).changes).toHaveLength(2);
  });

  test('profiles are on for a file and off for a server, until chosen', async () => {
    const { sql, open, project } = await createDatabase(type);
    await sql(ORDERS);
    const catalog = await open();
    await pinax(project, 'scan', '--config', 'pinax.yaml');
    expect(await found(catalog, 'refunded')).toHaveLength(['sqlite', 'duckdb'].includes(type) ? 1 : 0);
  });
});

describe('a profile with values', () => {
  const VISITS = `CREATE TABLE visits (ward TEXT, outcome TEXT, grade TEXT);
    INSERT INTO visits VALUES ('North Wing', 'discharged', 'A'), ('North Wing', 'discharged', 'A'), ('East', 'relapsed', 'B'), ('East', 'relapsed', 'B')`;
  const everything = async (client, question) =>
    JSON.stringify([
      await client.getContext({ question }),
      (await client.search({ query: question })).results,
      await client.getDocument({ path: 'visits' }),
      await client.getCollectionSchemaFromCatalog({ path: 'visits' }),
      await client.export({ profiles: true }),
    ]);
  const shownIn = (text) =>
    ['North Wing', 'East', 'discharged', 'relapsed', "'A'"].filter((value) => text.includes(value));

  async function visits(settings) {
    const { sql, project, source } = await createDatabase('sqlite');
    await sql(VISITS);
    const tokens = Object.fromEntries(['read', 'query'].map((role) => [role, { role, secret: role.repeat(4) }]));
    project.write({ 'pinax.yaml': JSON.stringify({ sources: { db: { ...source, ...settings } }, tokens }) });
    await pinax(project, 'scan', '--config', 'pinax.yaml');
    const { url } = await served(project, { token: 'admin' });
    return (role) => createClient(url, { token: role.repeat(4) });
  }

  test('shows by default only those that the question names in full', async () => {
    const client = (await visits({}))('query');
    expect(shownIn(await everything(client, 'Is a visit in any wing or ward a good outcome?'))).toEqual([]);
    expect(shownIn(await everything(client, 'Which relapses were there in the north wing?'))).toEqual([
      'North Wing',
      'relapsed',
    ]);
    expect((await client.getContext({ question: 'visits with grade A' })).text).toContain("grade TEXT {'A', …}");
  });

  test.each([{}, { profile: true }])('with %j gives nothing away to a caller who may not query', async (settings) => {
    const as = await visits(settings);
    expect(await found(as('query'), 'relapsed')).toEqual(['db/main/visits']);
    expect(await found(as('read'), 'relapsed')).toEqual([]);
    expect(shownIn(await everything(as('read'), 'visits that relapse'))).toEqual([]);
  });

  test('is marked as a sample, and is not taken under `query: false`', async () => {
    const { sql, open, project } = await createDatabase('duckdb');
    await sql(
      "CREATE TABLE tracks AS SELECT if(range BETWEEN 15000 AND 16000, 'dear', 'okapi') AS price, nullif(range % 2, 0) AS odd FROM range(20000)",
    );
    const catalog = await open({ profile: true });
    await pinax(project, 'scan');
    expect((await catalog.getContext({ question: 'price of tracks' })).text).toContain("{'okapi', …} sampled");
    expect((await pinax(project, 'get', 'tracks')).stdout).toMatch(
      /sample has \["okapi"\].*50% null in the sample.*the sample is 10,000 rows/s,
    );
    await open({ profile: true, query: false });
    await pinax(project, 'scan');
    expect(await found(catalog, 'okapi')).toEqual([]);
  });
});

test.each(['sqlite', 'duckdb', 'postgres', 'mysql'].filter((type) => !lacksServer(type)))(
  'a profile of %s is taken again when a row changes',
  async (type) => {
    const { sql, open, project } = await createDatabase(type);
    await sql("CREATE TABLE t (state VARCHAR(9)); INSERT INTO t VALUES ('okapi'), ('okapi')");
    const catalog = await open({ profile: 'match' });
    const states = async () => {
      await pinax(project, 'scan', '--config', 'pinax.yaml');
      return [(await found(catalog, 'okapi')).length, (await found(catalog, 'fresh')).length];
    };
    expect(await states()).toEqual([1, 0]);
    await sql("UPDATE t SET state = 'fresh'");
    expect(await states()).toEqual([0, 1]);
  },
);
