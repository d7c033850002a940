import Database from 'better-sqlite3';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { commitEntries, newStore, Project } from '../../../../../test/support/project.js';
import { candidateJoins } from '../../../../model/joins/candidates.js';
import { acceptedJoins } from '../../../../model/joins/infer.js';
import { shortcuts } from '../../../../model/joins/shortcuts.js';
import { tableEntry } from '../../../../sources/shared/table-entry.js';
import { openSqliteStore } from '../../sqlite/sqlite-store.js';

const NOUNS = ['order', 'item', 'user', 'course', 'state', 'term'];

function table(path, names, { primary_key = [], foreign_keys = [], definition } = {}) {
  const columns = [...new Set([...primary_key, ...names])].map((name) => ({ name, type: 'integer', nullable: true }));
  const shape = { columns, primary_key, foreign_keys, indexes: [], definition };
  return tableEntry({ path, name: path.split('/').at(-1), type: 'table', metadata: {}, table: shape });
}

const noun = fc.constantFrom(...NOUNS);
const name = fc.oneof(
  noun.map((word) => `${word}s`),
  // There is no table of cohorts, so these join each other.
  noun.map((word) => `cohort_${word}s`),
  fc.tuple(noun, noun).map(([first, second]) => `${first}_${second}s`),
);
const path = fc.tuple(fc.constantFrom('a/x', 'a/x', 'a/y', 'b/x'), name).map((parts) => parts.join('/'));
const column = fc.oneof(
  noun.map((word) => `${word}_id`),
  fc.tuple(noun, noun).map((words) => `${words.join('_')}_id`),
  noun.map((word) => `${word}_line_no`),
  fc.constantFrom('creator_id', 'line_no', 'cohort_id', 'cohort_id'),
);
const keys = fc.record({
  primary_key: fc.oneof(
    fc.constantFrom(['id'], []),
    noun.map((word) => [`${word}_id`, 'line_no']),
  ),
  foreign_keys: fc.array(
    path.map((target) => ({ columns: ['id'], target, target_columns: ['id'] })),
    { maxLength: 1 },
  ),
  definition: fc.constantFrom(undefined, undefined, undefined, 'SELECT 1'),
});
const edit = fc
  .tuple(path, fc.array(column, { minLength: 2, maxLength: 6, size: 'max' }), keys, fc.nat(3))
  .map(([path, columns, keys, fate]) => [path, fate === 0 ? undefined : table(path, columns, keys)]);

async function storedJoins(store, paths) {
  const links = await store.reader(['a', 'b']).linksFrom(paths);
  return links
    .flatMap(({ source, target, inference }) => (inference ? `${source} ${target} ${inference.reason}` : []))
    .sort();
}

test('after any change, the joins are those of inferring all again', async () => {
  const store = await newStore();
  const current = new Map();
  const start = fc.sample(edit, { seed: 1, numRuns: 70, unbiased: true });
  const later = fc.sample(edit, { seed: 2, numRuns: 150, unbiased: true });
  const reasons = new Set();
  for (const edits of [start, ...later.map((one) => [one])]) {
    await commitEntries(store, new Map(edits));
    await store.writer.inferJoins();
    for (const [path, entry] of edits) current.set(path, entry);

    const paths = [...current.keys()].filter((path) => current.get(path)).sort();
    const tables = paths.map((path) => current.get(path));
    const candidates = candidateJoins(tables);
    const joins = [
      ...paths.flatMap((path) => acceptedJoins(candidates.filter(({ source }) => source === path))),
      ...shortcuts(tables).filter(({ target }) => current.get(target)),
    ];
    expect(await storedJoins(store, paths)).toEqual(
      joins.map(({ source, target, reason }) => `${source} ${target} ${reason}`).sort(),
    );
    for (const { reason } of joins) reasons.add(/is named for|are named for|also has|role|through/.exec(reason)?.[0]);
  }
  expect([...reasons].sort()).toEqual(['also has', 'are named for', 'is named for', 'role', 'through']);
});

test('a change concerns only the tables that seek its names', async () => {
  const store = await newStore();
  const others = Array.from({ length: 30 }, (_, at) => `a/x/thing_${'abcdefghijklmnopqrstuvwxyzABCD'[at]}${at % 9}`);
  const withKey = { primary_key: ['id'] };
  const entries = [
    table('a/x/orders', ['customer_id'], withKey),
    ...others.map((path) => table(path, ['order_id'], withKey)),
  ];
  await commitEntries(store, new Map(entries.map((entry) => [entry.path, entry])));
  await store.writer.inferJoins();
  const due = async () => (await store.reader(['a']).joinsToCheck('a', 100)).due;
  await store.writer.putJoinChecks('a', await due());

  await commitEntries(store, new Map([['a/x/customers', table('a/x/customers', [], withKey)]]));
  await store.writer.inferJoins();
  expect((await due()).map(({ path }) => path)).toEqual(['a/x/orders', 'a/x/customers']);
  expect(await storedJoins(store, ['a/x/orders'])).toEqual([expect.stringContaining('a/x/customers')]);
});

async function put(store, entries) {
  await commitEntries(store, new Map(entries.map((entry) => [entry.path, entry])));
  await store.writer.inferJoins();
}

test('a change to the joins of a table reaches those that share a key with it', async () => {
  const store = await newStore();
  await put(store, [
    table('a/x/cohort_terms', ['cohort_id', 'grade_id']),
    table('a/x/final_grades', ['id', 'cohort_id']),
    ...Array.from({ length: 30 }, (_, at) => table(`a/x/thing${'s'.repeat(at)}`, [], { primary_key: ['id'] })),
  ]);
  expect(await storedJoins(store, ['a/x/final_grades'])).toEqual([]);

  // `grade_id` is now ambiguous, so `cohort_terms` no longer joins `final_grades` by it.
  await put(store, [table('a/x/mock_grades', [], { primary_key: ['id'] })]);
  expect(await storedJoins(store, ['a/x/final_grades'])).toEqual([expect.stringContaining('cohort_terms also has')]);
});

const spelled = (number) => String(number).replace(/\d/g, (digit) => 'abcdefghij'[digit]);

test('a new table is joined by tables that sought it, however far apart they are stored', async () => {
  const store = await newStore();
  const seekers = [0, 255, 256, 599];
  const paths = Array.from({ length: 600 }, (_, at) => `a/x/${spelled(100 + at)}_things`);
  const columnsOf = (at) => [seekers.includes(at) ? 'customer_id' : `${spelled(at)}_size`];
  await put(
    store,
    paths.map((path, at) => table(path, columnsOf(at), { primary_key: ['id'] })),
  );
  await put(store, [table('a/x/customers', [], { primary_key: ['id'] })]);
  const joined = (await storedJoins(store, paths)).map((join) => join.split(' ')[0]);
  expect(joined).toEqual(seekers.map((at) => paths[at]));
});

test.each([
  ['share a tenant_id', (own) => [table(`a/x/${own}_things`, [`${own}_size`], { primary_key: ['tenant_id', 'id'] })]],
  [
    'repeat in many schemas',
    (own) => [
      table(`a/${own}/orders`, [], { primary_key: ['id'] }),
      table(`a/${own}/order_lines`, [], { primary_key: ['order_id', 'line_no'] }),
    ],
  ],
])('what is stored for each table does not grow with the others that %s', async (_, tablesOf) => {
  async function storedAmong(count) {
    const file = new Project().path('catalog.db');
    const store = await openSqliteStore(file);
    onTestFinished(() => store.close());
    await put(store, Array.from({ length: count }, (_, at) => tablesOf(spelled(100 + at))).flat());
    const db = new Database(file, { readonly: true });
    onTestFinished(() => db.close());
    const query = 'SELECT (SELECT count(*) FROM sought_names), sum(length(missed_names)) FROM join_candidates';
    return db.prepare(query).raw().get();
  }
  expect(await storedAmong(40)).toEqual((await storedAmong(20)).map((size) => 2 * size));
});
