import { describe, expect, test } from 'vitest';
import { lacksServer, queryable, SQL_ENGINES, typeOfEngine } from '../../../test/support/databases.js';

const ENGINES = [...SQL_ENGINES, 'oracle-mysql'].filter((engine) => !lacksServer(engine));

/** Each column's labels, or else its check. */
async function limitsOf(catalog, path) {
  const { columns } = await catalog.getDocument({ path });
  return Object.fromEntries(columns.map(({ name, labels, check }) => [name, labels ?? check]));
}

const TEXT = 'VARCHAR(20)';
/** The type of the column `x`, a condition, and what it says of the column. */
const CASES = [
  [TEXT, "x IN ('settled', 'it''s', 'é日本', 'a, b')", ['settled', "it's", 'é日本', 'a, b']],
  [TEXT, "x = 'a' OR 'b' = x OR x IN ('c', 'a')", ['a', 'b', 'c']],
  [TEXT, "x IS NULL OR x IN ('a', 'b')", ['a', 'b']],
  [TEXT, "x IN ('a', 'b') AND other > 0", ['a', 'b']],
  [TEXT, "x IN ('a', 'b', 'c') AND x <> 'b'", ['a', 'c']],
  [TEXT, "x IN ('a', 'b', 'c') AND x IN ('c', 'd', 'a')", ['a', 'c']],
  ['CHAR(2)', "x IN ('a', 'b')", ['a', 'b']],
  ['SMALLINT', 'x IN (1, -2)', 'in (1, -2)'],
  ['INTEGER', 'x BETWEEN -1 AND 5', 'between -1 and 5'],
  ['INTEGER', 'x IS NULL OR (5 >= x AND x > 0.5)', '> 0.5 and <= 5'],
  ['DECIMAL(5, 2)', 'x > 0', '> 0'],
  ['DATE', "x >= '2020-01-01'", ">= '2020-01-01'"],
  [TEXT, "upper(x) IN ('M', 'F')", "in ('M', 'F') after upper()"],
  [TEXT, "lower(x) = 'a' OR x = 'b'"],
  [TEXT, "x NOT IN ('a', 'b')"],
  [TEXT, "NOT (x IN ('a', 'b'))"],
  [TEXT, "x IN ('a', NULL)"],
  [TEXT, "x IN ('a', 'b') OR other > 0"],
  [TEXT, "other IS NULL OR x IN ('a', 'b')"],
  [TEXT, "x = 'a' OR x LIKE 'b%'"],
  [TEXT, "x IN ('a', word)"],
  [TEXT, "substr(x, 1, 1) IN ('a', 'b')"],
  [TEXT, "CAST(x AS CHAR(1)) IN ('a', 'b')"],
  [TEXT, "(x IN ('a', 'b')) = (other > 0)"],
  [TEXT, "CASE WHEN other > 0 AND x = 'a' AND other < 9 THEN 1 ELSE 2 END > 0"],
  ['INTEGER', 'x NOT BETWEEN 1 AND 5'],
  ['INTEGER', 'x < 0 OR x > 5'],
  ['INTEGER', 'x > 1 + other'],
] as const;

describe.each(ENGINES)('on %s', (engine) => {
  test('a constraint gives a list or a range only where that holds for every row', async () => {
    // DuckDB ignores the length of a text, and prints the cast without it.
    const cases = CASES.filter(([, condition]) => engine !== 'duckdb' || !condition.startsWith('CAST'));
    const tables = cases.map(
      ([type, condition], at) => `CREATE TABLE t${at} (x ${type}, other INTEGER, word ${TEXT}, CHECK (${condition}))`,
    );
    const charset =
      typeOfEngine(engine) === 'mysql' ? ['SET NAMES utf8mb4', 'ALTER DATABASE CHARACTER SET utf8mb4'] : [];
    const { catalog } = await queryable(engine, [...charset, ...tables].join(';'));
    for (const [at, [, condition, expected]] of cases.entries())
      expect.soft([condition, (await limitsOf(catalog, `t${at}`)).x]).toEqual([condition, expected]);
  });

  test('the values and ranges are shown and searched, and a change is noticed', async () => {
    const create = (states) =>
      `CREATE TABLE payments (state ${TEXT} CHECK (state IN (${states})), rating INTEGER CHECK (rating BETWEEN 1 AND 5))`;
    const { catalog, sql } = await queryable(engine, create("'settled', 'chargeback'"));
    expect((await catalog.search({ query: 'chargeback' })).results).toMatchObject([{ title: 'payments' }]);
    const { text } = await catalog.getContext({ question: 'the rating of each chargeback' });
    expect(text).toContain("{'chargeback', 'settled'}");
    expect(text).toContain('[between 1 and 5]');

    await sql(`DROP TABLE payments; ${create("'settled', 'refunded'")}`);
    await catalog.scan();
    expect((await limitsOf(catalog, 'payments')).state).toEqual(['settled', 'refunded']);
    expect((await catalog.search({ query: 'chargeback' })).results).toEqual([]);
  });
});

test('SQLite: names in any case or quotes, strings in double quotes, and CHECK in a comment', async () => {
  const { catalog } = await queryable(
    'sqlite',
    `CREATE TABLE t ([My State] TEXT CHECK ("my state" == 'a' /* or */ OR \`MY STATE\` = 'b'), -- CHECK (n > 9)
      n DEFAULT 'CHECK (n > 8)', end CHECK (end > 0 AND n < 1e3))`,
  );
  expect(await limitsOf(catalog, 't')).toEqual({ 'My State': ['a', 'b'], n: '< 1e3', end: '> 0' });
});

test.skipIf(lacksServer('postgres'))(
  'PostgreSQL: domains, arrays, enums, and constraints that may not hold',
  async () => {
    const { catalog, sql } = await queryable(
      'postgres',
      String.raw`CREATE DOMAIN size AS varchar(5) CHECK (VALUE IN ('s', 'm', 'l')); CREATE DOMAIN small AS size CHECK (VALUE <> 'l');
    CREATE TYPE mood AS ENUM ('sad', 'ok', 'glad');
    CREATE TABLE t (a size, b small, c text CHECK (c = ANY ('{x,"y z","b\\s"}')), d mood CHECK (d IN ('glad', 'ok')),
      e text, f numeric CHECK (f::int IN (1, 2)), g text CHECK (g::numeric > 0), h text CHECK (h = 'a') NO INHERIT, i size[]);
    CREATE TABLE child () INHERITS (t); ALTER TABLE t ADD CONSTRAINT late CHECK (e IN ('new')) NOT VALID`,
    );
    const limits = { a: ['s', 'm', 'l'], b: ['s', 'm'], c: ['x', 'y z', 'b\\s'], d: ['ok', 'glad'] };
    expect(await limitsOf(catalog, 't')).toEqual(limits);
    await sql('ALTER TABLE t VALIDATE CONSTRAINT late');
    await catalog.scan();
    expect(await limitsOf(catalog, 't')).toEqual({ ...limits, e: ['new'] });
    await sql('ALTER DOMAIN size DROP CONSTRAINT size_check');
    await catalog.scan();
    expect(await limitsOf(catalog, 't')).toEqual({ ...limits, a: undefined, b: undefined, e: ['new'] });
  },
);

test.skipIf(lacksServer('oracle-mysql'))('MySQL: a constraint counts only while it is enforced', async () => {
  const { catalog, sql } = await queryable(
    'oracle-mysql',
    "CREATE TABLE t (x VARCHAR(9), CONSTRAINT k CHECK (x IN ('a', 'b')) NOT ENFORCED)",
  );
  expect(await limitsOf(catalog, 't')).toEqual({});
  await sql('ALTER TABLE t ALTER CHECK k ENFORCED');
  await catalog.scan();
  expect(await limitsOf(catalog, 't')).toEqual({ x: ['a', 'b'] });
});

test.each(ENGINES.filter((engine) => typeOfEngine(engine) === 'mysql'))(
  '%s: escapes are read, and neither XOR nor a garbled character gives a list',
  async (engine) => {
    const { catalog } = await queryable(
      engine,
      String.raw`SET NAMES utf8mb4; CREATE TABLE t (a VARCHAR(9) CHECK (a IN ('b\\s', 'l\nf')), b INT, c INT,
        d VARCHAR(9) CHECK (d IN ('x', '😀')), CHECK (b > 0 AND c > 0 XOR c > 5)) CHARSET utf8mb4`,
    );
    expect(await limitsOf(catalog, 't')).toEqual({
      a: ['b\\s', 'l\nf'],
      d: engine === 'mysql' ? undefined : ['x', '😀'],
    });
  },
);
