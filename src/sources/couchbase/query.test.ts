import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { couchbaseStandIn, flavor } from '../../../test/support/couchbase.js';
import { querying } from '../../../test/support/databases.js';
import { Project } from '../../../test/support/project.js';
import { checkSqlpp } from './guard.js';

const CASES = readFileSync(new URL('../../../test/data/guard/cases.jsonl', import.meta.url), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

test.each([
  ...CASES.filter(({ dialect }) => dialect === 'sqlpp').map(({ sql, expect: verdict }) => [verdict, sql]),
  ['deny', 'SELECT `curl`i("x")'],
  ['deny', 'SELECT `\\u0063url`("x")'],
  ['deny', 'SELECT EVALUATE("SELECT 1")'],
  ['deny', 'EXPLAIN DELETE FROM orders'],
  ['allow', 'INFER default:shop'],
])('the guard would %s %s', (verdict, sql) => {
  if (verdict === 'allow') expect(checkSqlpp(sql).tables.length).toBeGreaterThan(0);
  else expect(() => checkSqlpp(sql)).toThrow(/^Refused/);
});

async function shop(settings = {}) {
  const service = await couchbaseStandIn();
  const field = { type: 'string', '#docs': 10 };
  service.collections.set('shop/sales/users', { count: 10, flavors: [flavor({ name: field, pin: field })] });
  const db = { type: 'couchbase', url: service.target, bucket: 'shop', scope: 'sales', ...settings };
  const catalog = await new Project({ 'pinax.yaml': JSON.stringify({ sources: { db } }) }).open();
  await catalog.scan();
  return { ...service, ...querying(catalog) };
}

test('a statement goes out read-only, and its numbers come back exact', async () => {
  const { replies, requests, run, query } = await shop();
  replies.push(
    '{"signature":{"n":"json","gone":"json"},"results":[{"n":9223372036854775807},{"n":1.5,"o":{"a":[9007199254740993]}}],"status":"success"}',
  );
  expect(await run('SELECT n, gone, o FROM users WHERE name = ?', { params: ['Ada'] })).toMatchObject({
    columns: [{ name: 'n' }, { name: 'gone' }, { name: 'o' }],
    rows: [
      ['9223372036854775807', null, null],
      [1.5, null, '{"a":[9007199254740993]}'],
    ],
    dialect: 'sql++',
  });
  expect(requests.at(-1)).toMatchObject({
    readonly: true,
    args: ['Ada'],
    query_context: 'default:`shop`.`sales`',
    timeout: '31000ms',
  });
  replies.push({ results: ['Ada', [1]], status: 'success' });
  expect(await query('SELECT RAW name FROM db.users')).toEqual([['Ada'], ['[1]']]);
  expect(requests.at(-1).statement).toBe('SELECT RAW name FROM `shop`.`sales`.`users`');
});

test('an error after the rows, or a cut-off body, is no result', async () => {
  const { replies, failure } = await shop();
  replies.push(
    { results: [{ a: 1 }], errors: [{ code: 5010, msg: 'Error evaluating' }], status: 'errors' },
    '{"results":[{"a":1}',
    '<html>',
  );
  expect(await failure('SELECT a FROM users')).toMatchObject({
    code: 'query_failed',
    message: 'Error evaluating (error 5010)',
  });
  expect((await failure('SELECT a FROM users')).code).toBe('source_unavailable');
  expect((await failure('SELECT a FROM users')).message).toMatch(/not with JSON/);
});

test('a denied field is kept from whole documents too', async () => {
  const { replies, failure } = await shop({ deny: ['users.pin'] });
  for (const rest of [
    '* FROM users',
    'RAW u FROM users u',
    'u.* FROM users AS u',
    'users FROM default:shop.sales.users',
    'u["pin"] FROM users u',
    'pin FROM users',
    'SELF FROM users',
    '* FROM system:completed_requests',
  ])
    expect((await failure(`SELECT ${rest}`)).code, rest).toBe('forbidden');
  replies.push({ results: [], status: 'success' });
  expect(await failure('SELECT u.name FROM users AS u')).toBeUndefined();
});
