import { describe, expect, test } from 'vitest';
import { createDatabase, lacksServer } from '../../test/support/databases.js';
import { pinax } from '../../test/support/program.js';
import { found } from '../../test/support/project.js';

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

test('a profile is taken again once the rows have moved by a tenth', async () => {
  const { sql, open, project } = await createDatabase('duckdb');
  await sql("CREATE TABLE t AS SELECT 'old' AS state FROM range(100)");
  const catalog = await open();
  const foundAfter = async (rows) => {
    await sql(`INSERT INTO t SELECT 'fresh' FROM range(${rows})`);
    await pinax(project, 'scan');
    return (await found(catalog, 'fresh')).length;
  };
  expect([await foundAfter(0), await foundAfter(9), await foundAfter(1)]).toEqual([0, 0, 1]);
});
