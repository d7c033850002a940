// Analysts' statements give the same rows on one source and beside a second one.

import { describe, expect, test } from 'vitest';
import { catalogOf, lacksServer, querying } from '../../../test/support/databases.js';
import { Project } from '../../../test/support/project.js';
import { emptyStore, STORE_SERVER, sqlAt } from '../../../test/support/stores.js';

const tables = (text, instant, single) => `
  CREATE TABLE people (id INTEGER, name ${text}, city ${text});
  CREATE TABLE sales (id INTEGER, person INTEGER, qty INTEGER, total INTEGER, made ${instant}, cut ${single});
  INSERT INTO people VALUES (1, 'Anna', 'Berlin'), (2, 'bob', 'new york'), (3, 'Émile', 'Paris'), (4, 'Zoe', NULL),
    (5, 'anna', 'berlin'), (6, 'de la Cruz', 'New York');
  INSERT INTO sales VALUES (1, 1, 1, 10, '2024-03-30 23:30:00', 0.1), (2, 1, 2, 20, '2024-03-31 00:30:00', 0.2),
    (3, 2, 3, NULL, '2024-01-01 00:15:00', 0.1), (4, 3, 4, 5, '2023-12-31 23:45:00', 0.5)`;
const IN_NEW_YORK = `DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET timezone = %L', current_database(), 'America/New_York'); END $$;`;

const ENGINES = [
  ['sqlite', tables('TEXT COLLATE NOCASE', 'DATETIME', 'REAL')],
  ['postgres', IN_NEW_YORK + tables('text COLLATE "en-x-icu"', 'timestamptz', 'real')],
  ['postgres', `CREATE EXTENSION citext; ${tables('citext', 'timestamptz', 'real')}`],
  ['mysql', tables('VARCHAR(20)', 'TIMESTAMP NULL', 'FLOAT')],
  ['oracle-mysql', tables('VARCHAR(20)', 'TIMESTAMP NULL', 'FLOAT')],
].filter(([engine]) => !lacksServer(engine));

const STATEMENTS = [
  "SELECT id FROM people WHERE (city, name) IN (('berlin', 'ANNA'), ('NEW YORK', 'bob')) ORDER BY id",
  "SELECT id FROM people WHERE (city, id) NOT IN (('berlin', 1), ('Paris', 4)) ORDER BY id",
  'SELECT a.id, b.id FROM people a JOIN people b ON (a.city, a.name) = (b.city, b.name) ORDER BY 1, 2',
  "SELECT id FROM people WHERE (name, id) > ('bob', 2) AND id <> 3 ORDER BY id",
  "SELECT id FROM people WHERE (city, id) >= ('new york', 2) ORDER BY id",
  'SELECT person, sum(total) AS t FROM sales GROUP BY person ORDER BY t DESC, person',
  'SELECT id FROM sales ORDER BY total * qty, id',
  'SELECT p.id FROM people p LEFT JOIN sales s ON s.person = p.id ORDER BY s.qty DESC, p.id',
  'SELECT name, (SELECT count(*) FROM sales WHERE person = p.id) FROM people p ORDER BY id',
  'SELECT date(made), count(*) FROM sales GROUP BY 1 ORDER BY 1',
  "SELECT id FROM sales WHERE made >= '2024-03-31' ORDER BY id",
  'SELECT id FROM sales WHERE cut = 0.1 OR cut > 0.2 ORDER BY id',
  "SELECT id FROM people WHERE trim(city) = 'berlin' ORDER BY id",
  "SELECT id FROM people WHERE lower(city) = 'berlin' AND name = 'ANNA' ORDER BY id",
  "SELECT count(*) FROM (SELECT DISTINCT coalesce(city, 'none') AS c FROM people) d",
];

test.runIf(STORE_SERVER)('text out of JSON is not sorted by its bytes where PostgreSQL would not', async () => {
  // The databases of this server sort as English does.
  const url = await emptyStore();
  await sqlAt(
    url,
    `CREATE TABLE t (j jsonb); INSERT INTO t VALUES ('{"c": "de", "day": "2024-02-01"}'), ('{"c": "US"}')`,
  );
  const { query, failure } = querying(
    await new Project({ 'pinax.yaml': `sources: { db: { type: postgres, url: "${url}" } }` }).open(),
  );
  const inputs = { part: { source: 'db', sql: 'SELECT j FROM t' } };
  const sorted = (key) => `SELECT j->>'c' FROM part ORDER BY ${key}`;
  expect((await failure(sorted("j->>'c'"), { inputs })).hint).toContain('COLLATE en');
  expect(await query(sorted("(j->>'c') COLLATE en"), { inputs })).toEqual([['de'], ['US']]);
  expect(await query("SELECT j->>'c' FROM part WHERE (j->>'day') > '2024-01-31'", { inputs })).toEqual([['de']]);
});

describe.each(ENGINES)('%s (%#)', (engine, content) => {
  const open = async () => {
    const { query, failure } = await catalogOf({ db: [engine, content], other: ['sqlite', 'CREATE TABLE one (x)'] });
    const joined = (sql) => `WITH unused AS (SELECT x FROM one) ${sql}`;
    // MySQL gives a sum as a decimal, which is text.
    const asText = async (rows) => (await rows).map((row) => row.map(String));
    const expectSame = async (sql) =>
      expect.soft(await asText(query(joined(sql))), sql).toEqual(await asText(query(sql, { source: 'db' })));
    return { expectSame, failure: (sql) => failure(joined(sql)) };
  };

  test('rows, nulls, days and computed text compare as in the engine', async () => {
    const { expectSame } = await open();
    for (const sql of STATEMENTS) await expectSame(sql);
  });

  test.runIf(engine === 'sqlite')('dates are text too, and LIKE ignores the case of ASCII letters alone', async () => {
    const { expectSame } = await open();
    await expectSame('SELECT substr(made, 1, 7), count(*) FROM sales GROUP BY 1 ORDER BY 1');
    await expectSame("SELECT id FROM sales WHERE made LIKE '2024-03%' ORDER BY id");
    await expectSame("SELECT id, name LIKE 'éMI%' OR NULL, 1 FROM people WHERE name NOT LIKE 'ÉMI_E' ORDER BY id");
    await expectSame("SELECT id FROM people WHERE name LIKE 'émi%'");
  });

  test.runIf(content.includes('icu'))('what DuckDB would compare without the collation is refused', async () => {
    const { failure } = await open();
    for (const sql of [
      'SELECT id FROM people WHERE name > ALL (SELECT city FROM people WHERE id = 1)',
      'SELECT id FROM people ORDER BY (name, id)',
    ])
      expect((await failure(sql)).hint, sql).toContain('`inputs`');
  });

  test.runIf(engine === 'sqlite')(
    'a column that is compared both with and without its collation is refused',
    async () => {
      const { failure } = await open();
      expect((await failure("SELECT id FROM people WHERE city = 'x' OR trim(city) = 'berlin'")).hint).toContain(
        'COLLATE',
      );
    },
  );

  test.runIf(content.includes('citext'))('a regular expression that would ignore case is refused', async () => {
    const { failure } = await open();
    expect((await failure("SELECT id FROM people WHERE name ~ '^anna.*'")).hint).toContain('`inputs`');
  });
});
