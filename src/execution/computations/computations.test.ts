import { describe, expect, test } from 'vitest';
import { createDatabase, lacksServer, SQL_ENGINES } from '../../../test/support/databases.js';
import { under } from '../../../test/support/project.js';
import { projectWith } from '../../../test/support/tools.js';

const PARAMETERS = '[{ name: city, type: string, required: true }, { name: least, type: integer, default: 0 }]';
const SQL = "SELECT name FROM singers WHERE city = @city AND age >= @least AND city <> '@city' ORDER BY name";

function computation({ runtime = 'sqlite', parameters = PARAMETERS, sql = SQL, front = '' } = {}) {
  const body = sql && `# Computation\n\n\`\`\`sql\n${sql}\n\`\`\`\n`;
  return `---\ntype: Attested Computation\ntitle: Local talent\nruntime: ${runtime}\nparameters: ${parameters}\n${front}\n---\n${body}`;
}

async function computing(page, { type = 'sqlite', files = {} } = {}) {
  const database = await createDatabase(type);
  await database.sql(`CREATE TABLE singers (name varchar(9), city varchar(9), age integer);
    INSERT INTO singers VALUES ('Ann', 'Paris', 30), ('Bo', 'Paris', 20), ('Cy', 'Rome', 40)`);
  const project = projectWith({ db: database.source, docs: { type: 'markdown', path: 'docs', format: 'okf' } });
  project.write({ ...under('docs', { 'talent.md': page, ...files }), 'outside.sql': SQL });
  const catalog = await project.open();
  await catalog.scan();
  return { catalog, run: (values) => catalog.runComputation({ path: 'talent.md', values }) };
}

describe.each(SQL_ENGINES)('%s', (type) => {
  test.skipIf(lacksServer(type))('values are bound, never spliced in', async () => {
    const { run } = await computing(computation({ runtime: type }), { type });
    expect((await run({ city: 'Paris' })).rows).toEqual([['Ann'], ['Bo']]);
    expect((await run({ city: 'Paris', least: '25' })).rows).toEqual([['Ann']]);
    const { rows, receipt } = await run({ city: "' OR 1=1 -- " });
    expect([rows, receipt.params]).toEqual([[], ["' OR 1=1 -- ", 0]]);
    expect(receipt.executed_sql).toMatch(/city = (\?|\$1) AND age >= (\?|\$2) AND city <> '@city'/);
  });

  test.skipIf(lacksServer(type))('a value that is left out is null', async () => {
    const sql = 'SELECT count(*) FROM singers WHERE :least IS NULL OR age >= :least';
    const page = computation({ runtime: type, sql, parameters: '[{ name: least, type: integer }]' });
    const { run } = await computing(page, { type });
    expect([(await run({})).rows, (await run({ least: 35 })).rows]).toEqual([[[3]], [[1]]]);
  });

  test.skipIf(lacksServer(type))('a fraction can be compared with whole numbers', async () => {
    const sql = 'SELECT name FROM singers WHERE age > ? ORDER BY name';
    const page = computation({ runtime: type, sql, parameters: '[{ name: least, type: number }]' });
    const { run } = await computing(page, { type });
    expect((await run({ least: 29.5 })).rows).toEqual([['Ann'], ['Cy']]);
  });

  test.skipIf(lacksServer(type))("a time's offset counts beside a time without a zone", async () => {
    const noon = "'2030-01-01 12:00:00'";
    const isLater = type === 'sqlite' ? `${noon} > datetime(@at)` : `TIMESTAMP ${noon} > @at`;
    const sql = `SELECT count(*) FROM singers WHERE ${isLater}`;
    const page = computation({ runtime: type, sql, parameters: '[{ name: at, type: timestamp }]' });
    const { run } = await computing(page, { type });
    const { rows, receipt } = await run({ at: '2030-01-01T13:00:00.123456+02:00' });
    expect([rows, receipt.values]).toEqual([[[3]], { at: '2030-01-01T11:00:00.123456Z' }]);
  });
});

test('a parameter may stand in a list', async () => {
  const sql = 'SELECT [age + @least][1] FROM singers WHERE city = @city';
  const { run } = await computing(computation({ runtime: 'duckdb', sql }), { type: 'duckdb' });
  expect((await run({ city: 'Rome', least: 2 })).rows).toEqual([[42]]);
});

test('the receipt tells how far the page can be trusted', async () => {
  const front = 'verified: { by: "human:reviewer", at: 2020-01-01T00:00:00Z }\nstale_after: 2021-01-01';
  const { run } = await computing(computation({ front }));
  expect((await run({ city: 'Rome' })).receipt).toMatchObject({
    path: 'docs/talent.md',
    content_hash: expect.stringMatching(/^\w{16,}$/),
    values: { city: 'Rome', least: 0 },
    trust: 'human-reviewed',
    stale: true,
    attester_ran: false,
  });
});

test.each([
  [{}, '`city` is required'],
  [{ city: 7 }, '`city` must be text'],
  [{ city: 'Rome', least: '1 OR 1' }, '`least` must be a whole number'],
  [{ city: 'Rome', sql: 'SELECT 1' }, 'no parameter "sql"'],
])('the values %j are refused', async (values, message) => {
  const { run } = await computing(computation());
  await expect(run(values)).rejects.toMatchObject({ code: 'invalid_input', message: expect.stringContaining(message) });
});

test.each([
  [{ runtime: 'python' }, 'no source speaks that SQL'],
  [{ sql: 'DELETE FROM singers WHERE city = @city AND age > @least' }, /DELETE|read/i],
  [{ sql: 'SELECT @city, @least, @other' }, '@other'],
  [{ sql: "SELECT @least, '@city'" }, 'declares `city`'],
  [{ parameters: '[{ name: city, type: blob }]' }, 'parameters.0.type'],
  [{ sql: '', front: 'computation: ../outside.sql' }, /outside/],
])('a page with %j is not run', async (page, message) => {
  const { run, catalog } = await computing(computation(page));
  await expect(run({ city: 'Rome' })).rejects.toThrow(message);
  expect((await catalog.runQuery({ sql: 'SELECT count(*) FROM singers' })).rows).toEqual([[3]]);
});

test('the SQL may be in a file beside the page, however it was saved', async () => {
  const files = { 'talent.sql': `\ufeff-- Talent\r\n${SQL};\r\n` };
  const { run } = await computing(computation({ sql: '', front: 'computation: talent.sql' }), { files });
  expect((await run({ city: 'Rome' })).rows).toEqual([['Cy']]);
});

test('context offers a computation that fits', async () => {
  const { catalog } = await computing(computation());
  const { text } = await catalog.getContext({ question: 'local talent in Rome' });
  expect(text).toMatch(/run_computation.*\{city: string, least\?: integer\}/);
});

test('a computation that names a missing column is drift in a fresh catalog', async () => {
  const { catalog } = await computing(computation({ sql: SQL.replace('age', 'ages') }));
  expect((await catalog.validate({ checks: ['drift'] })).issues).toMatchObject([
    { line: 11, message: expect.stringContaining('It may be age now') },
  ]);
});
