import { describe, expect, onTestFinished, test } from 'vitest';
import { createDatabase, lacksServer, querying } from '../../test/support/databases.js';
import { pinax } from '../../test/support/program.js';

const TABLES = `CREATE TABLE staff (id INT PRIMARY KEY, team VARCHAR(9), grade VARCHAR(9)); CREATE TABLE payroll (band VARCHAR(9));
  CREATE TABLE reviews (stars INT CHECK (stars > 0));
  INSERT INTO staff VALUES (1, 'red', 'senior'), (2, 'red', 'senior'), (3, 'blue', 'senior'), (4, 'blue', 'senior');
  INSERT INTO payroll VALUES ('upper'), ('upper'); CREATE VIEW teams AS SELECT team FROM staff`;

/** A catalog that reads the tables as a login of its own. `grant` runs statements in which `$login` is that login. */
async function asLogin(engine, grants) {
  const { sql, name, target, open, project } = await createDatabase(engine);
  const isPostgres = engine === 'postgres';
  await sql(`${TABLES}; CREATE USER ${name} ${isPostgres ? 'PASSWORD' : 'IDENTIFIED BY'} 'x'`);
  onTestFinished(() => sql(`${isPostgres ? `DROP OWNED BY ${name};` : ''} DROP USER ${name}`));
  const run = (statements) => sql(statements.replaceAll('$login', name));
  await run(grants);
  const catalog = await open({ url: target.replace(/\/\/.*@/, `//${name}:x@`), profile: true });
  // Unlike the library's scan, the command waits for the profiles.
  const scan = async () =>
    expect(await pinax(project, 'scan', '--config', 'pinax.yaml')).toMatchObject({ status: 0, stderr: '' });
  await scan();
  return {
    ...querying(catalog),
    project,
    grant: (statements) => run(statements).then(scan),
    context: async () => (await catalog.getContext({ question: 'staff by team and grade, and the payroll band' })).text,
    found: async (query) => (await catalog.search({ query })).results.map(({ title }) => title),
  };
}

// MySQL lists only what the login has some right on.
const PARTLY = `GRANT SELECT (id, team), INSERT (grade) ON staff TO $login; GRANT INSERT ON payroll TO $login;
  GRANT SELECT ON teams TO $login`;

describe.each(['postgres', 'mysql', 'oracle-mysql'].filter((engine) => !lacksServer(engine)))('on %s', (engine) => {
  const everything = engine === 'postgres' ? 'SELECT ON ALL TABLES IN SCHEMA public' : 'SELECT ON $login.*';

  test("what the login can't read is marked, and the rest is profiled", async () => {
    const { catalog, context, failure, project } = await asLogin(engine, PARTLY);
    const text = await context();
    expect(text).toMatch(/team[^,]* \{'blue', 'red'\}, grade[^,]* \[denied\]/);
    expect(text).toMatch(/payroll \[denied/);
    expect((await catalog.getDocument({ path: 'teams' })).metadata.readable).toBeUndefined();
    expect((await pinax(project, 'get', 'staff')).stdout).toMatch(/grade .* \[denied\]/);
    for (const command of ['get', 'schema'])
      expect((await pinax(project, command, 'payroll')).stdout).toContain('[denied]');
    for (const sql of ['SELECT * FROM staff', 'SELECT grade FROM staff'])
      expect((await failure(sql)).hint).toContain('staff: id, team.');
    expect((await failure('SELECT band FROM payroll')).hint).toContain('no column');
  });

  test('a scan notices a grant, and forgets the values of what was revoked', async () => {
    const { grant, context, found } = await asLogin(engine, PARTLY);
    await grant('GRANT SELECT (grade) ON staff TO $login; GRANT SELECT ON payroll TO $login');
    expect(await context()).not.toContain('denied');
    expect([await found('senior'), await found('upper')]).toEqual([['staff'], ['payroll']]);
    await grant('REVOKE SELECT (grade) ON staff FROM $login; REVOKE SELECT ON payroll FROM $login');
    expect(await context()).not.toMatch(/senior|upper/);
    expect([await found('senior'), await found('upper'), await found('blue')]).toEqual([[], [], ['staff']]);
  });

  test('a login that can only read sees the constraints', async () => {
    const { catalog } = await asLogin(engine, `GRANT ${everything} TO $login`);
    expect((await catalog.getDocument({ path: 'reviews' })).columns).toMatchObject([{ check: '> 0' }]);
  });

  test.each(['SELECT (grade) ON staff', everything])("a role's right to %s counts", async (right) => {
    const byDefault = {
      mysql: 'SET DEFAULT ROLE $login_r FOR $login',
      'oracle-mysql': 'SET DEFAULT ROLE $login_r TO $login',
    };
    const { grant, context } = await asLogin(engine, `${PARTLY}; CREATE ROLE $login_r; GRANT ${right} TO $login_r`);
    await grant(`GRANT $login_r TO $login; ${byDefault[engine] ?? ''}`);
    expect(await context()).toContain("{'senior'}");
    await grant(`REVOKE ${right} FROM $login_r; DROP ROLE $login_r`);
    expect(await context()).not.toContain('senior');
  });
});
