import { expect, test } from 'vitest';
import { found, scannedTables } from '../../../test/support/project.js';

const OTHERS = ['lamp', 'river', 'violin', 'planet'].map((name) => `CREATE TABLE ${name} (${name}_size);`).join('');

test('finds a table by shortened, run-together and mistyped words, by comments and by values', async () => {
  const { catalog } = await scannedTables({
    db: `${OTHERS}
      CREATE TABLE a (cust_no); CREATE TABLE countrylanguage (x); CREATE TABLE b (qty); CREATE TABLE c (gdp);
      CREATE TABLE warehouses (x); CREATE TABLE d (firstname); CREATE TABLE e (x -- The day of the harvest
      ); CREATE TABLE f (state TEXT); CREATE TABLE 顧客 (x);
      WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 60) INSERT INTO f SELECT iif(i % 2, 'overdue', 'settled') FROM n;`,
  });
  const expected = {
    'Which customer?': 'a',
    'What languages are spoken?': 'countrylanguage',
    quantity: 'b',
    'gross domestic product': 'c',
    'Where are the warehuoses?': 'warehouses',
    'Where is the warhouse?': 'warehouses',
    wareh: 'warehouses',
    'first name': 'd',
    harvest: 'e',
    'What is overdue?': 'f',
    顧客の一覧: '顧客',
  };
  for (const [query, name] of Object.entries(expected))
    await expect.poll(async () => [query, (await found(catalog, query))[0]]).toEqual([query, `db/main/${name}`]);
});

test('of two tables alike, the one whose database has the rest of the question comes first', async () => {
  const { catalog } = await scannedTables({
    a: `CREATE TABLE people (age); ${OTHERS}`,
    b: 'CREATE TABLE people (age); CREATE TABLE concerts (x);',
  });
  const paths = await found(catalog, 'age of people at concerts');
  expect(paths.filter((path) => path.endsWith('people'))).toEqual(['b/main/people', 'a/main/people']);
});

test('the tables between two hits come next, although they have none of the words', async () => {
  const { catalog } = await scannedTables({
    db: `${OTHERS} CREATE TABLE singers (k PRIMARY KEY); CREATE TABLE cities (k PRIMARY KEY);
      CREATE TABLE x (k PRIMARY KEY, p REFERENCES singers); CREATE TABLE y (p REFERENCES x, q REFERENCES cities);
      CREATE TABLE aside (p REFERENCES singers);`,
  });
  const names = (await found(catalog, 'Which singers were in which cities?')).map((path) => path.slice(8));
  expect([names.slice(0, 2).sort(), names.slice(2, 4).sort(), names.slice(4)]).toEqual([
    ['cities', 'singers'],
    ['x', 'y'],
    ['aside'],
  ]);
  expect(await found(catalog, 'singers')).toEqual(['db/main/singers']);
});

test('shards come back once, as the newest or as the one that is named', async () => {
  const shard = (day) => `CREATE TABLE events_${day} (clicks, extra_${day});`;
  const { catalog, project } = await scannedTables({ db: ['20241231', '20250102', '20250101'].map(shard).join('') });
  expect((await catalog.search({ query: 'clicks' })).results).toMatchObject([
    { path: 'db/main/events_20250102', shards: { count: 3, oldest: 'db/main/events_20241231' } },
  ]);
  for (const query of ['events_20241231', 'clicks on 2024-12-31'])
    expect(await found(catalog, query)).toEqual(['db/main/events_20241231']);

  project.sql('db.sqlite', 'DROP TABLE events_20250102');
  await catalog.scan();
  expect((await catalog.search({ query: 'clicks' })).results).toMatchObject([
    { path: 'db/main/events_20250101', shards: { count: 2 } },
  ]);
});

test('numbered tables that are no shards stay apart', async () => {
  const { catalog } = await scannedTables({
    db: 'CREATE TABLE sheet1 (x); CREATE TABLE sheet2 (x); CREATE TABLE sheet10 (x); CREATE TABLE sheet11 (y);',
  });
  expect(await found(catalog, 'sheet')).toHaveLength(4);
});

test('quotes mark a value in a question, and alone require every word', async () => {
  const { catalog } = await scannedTables({ db: 'CREATE TABLE cards (x); CREATE TABLE gift_cards (x);' });
  expect(await found(catalog, 'cards named "Abundance"')).toHaveLength(2);
  expect(await found(catalog, '"gift cards"')).toEqual(['db/main/gift_cards']);
});

test('a table is no longer found by what it has lost', async () => {
  const { catalog, project } = await scannedTables({ db: 'CREATE TABLE t (harvest); CREATE TABLE u (orchard);' });
  project.sql('db.sqlite', 'ALTER TABLE t RENAME harvest TO vintage; DROP TABLE u; CREATE TABLE v (cellar);');
  await catalog.scan();
  const all = await Promise.all(['harvest', 'orchard', 'vintage', 'cellar'].map((word) => found(catalog, word)));
  expect(all).toEqual([[], [], ['db/main/t'], ['db/main/v']]);
});

test('no kind crowds out another, and pages hold each match once', async () => {
  const pages = Object.fromEntries(
    Array.from({ length: 40 }, (_, at) => [`${at}.md`, `# Invoice ${at}\n\nAbout an invoice.`]),
  );
  const tables = 'abcdefghijklmnopqrstuvwxyz'.replace(/./g, 'CREATE TABLE $&_x (invoice);');
  const { catalog } = await scannedTables({ db: tables }, pages);
  const { results } = await catalog.search({ query: 'invoice', limit: 100 });
  expect(results).toHaveLength(66);
  expect(new Set(results.slice(0, 3).map(({ kind }) => kind)).size).toBe(2);

  const paged = [];
  for (let offset = 0; offset < 66; offset += 7)
    paged.push(...(await found(catalog, 'invoice', { limit: 7, cursor: String(offset) })));
  expect(paged).toEqual(results.map(({ path }) => path));
});

test('a column that is named in full comes before tables that only have its words', async () => {
  const tables = Array.from({ length: 30 }, (_, at) => `CREATE TABLE t${at} (field_${at}_17, field_${at}_7);`);
  const { catalog } = await scannedTables({ db: tables.join('') });
  expect((await found(catalog, 'field_17_7'))[0]).toBe('db/main/t17');
  expect((await found(catalog, 'field_7_17'))[0]).toBe('db/main/t7');
});
