// Scores what known queries add on BEAVER. Each fifth of the questions is asked of a catalog that has the SQL of the
// other four fifths, in files whose names and comments say nothing.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Catalog } from '../../src/index.js';
import { printRow } from '../report.js';
import { withCatalog } from './catalog.js';
import { missingFrom } from './context-text.js';
import { type DataSet, type Question, tableSet } from './sets.js';
import { unrelatedQueries } from './unrelated-queries.js';

const FOLDS = 5;
const TOKENS = 2000;
const UNRELATED_FOR_EACH = 9;
const WAREHOUSE = 'dw';

interface Outcome {
  question: Question;
  isComplete: boolean;
  /** Whether no real query in the catalog has the same set of tables. */
  isNew: boolean;
}

export async function beaverWithUsage(data: string, folder: string): Promise<void> {
  const set = tableSet(data, folder);
  const realQueries = (questions: Question[], database: string): string[] =>
    questions.filter(({ db }) => db === database).map(({ sql = '' }) => sql);
  const unrelated = (questions: Question[], database: string): string[] =>
    unrelatedQueries(join(folder, `${database}.sqlite`), realQueries(questions, database).length * UNRELATED_FOR_EACH);

  report('BEAVER without known queries', await crossValidate(folder, set, () => []));
  const real = await crossValidate(folder, set, realQueries);
  report('BEAVER with known queries', real, { all: 78, new: 62 });
  const mixed = await crossValidate(folder, set, (...args) => [...realQueries(...args), ...unrelated(...args)]);
  report(`BEAVER with ${UNRELATED_FOR_EACH} unrelated queries for each of those`, mixed);
  report('BEAVER with only the unrelated queries', await crossValidate(folder, set, unrelated));
  await withKnownQueries(
    folder,
    set,
    (database) => realQueries(set.questions, database),
    (catalog) => warehouseJoins(data, catalog),
  );
}

/** An application's questions have no SQL, so each known query is made from a question's labelled columns and joins. */
export async function applicationWithUsage(name: string, folder: string, set: DataSet): Promise<void> {
  const [db] = Object.keys(set.sources);
  const sqlOf = ({ relevant, columns = [], joins = [] }: Question): string =>
    `SELECT ${columns.join(', ') || '*'} FROM ${relevant.join(', ')} WHERE ${joins.map((pair) => pair.join(' = ')).join(' AND ') || 'true'}`;
  const questions = set.questions.map((question) => ({ ...question, db }));
  const outcomes = await crossValidate(folder, { ...set, questions }, (known) => known.map(sqlOf));
  printShare(`${name} with known queries`, outcomes.filter(({ isComplete }) => isComplete).length, outcomes.length);
}

/** `queriesOf` gives a database's known queries, from the questions of the other folds. */
async function crossValidate(
  folder: string,
  set: DataSet,
  queriesOf: (known: Question[], database: string) => string[],
): Promise<Outcome[]> {
  const outcomes: Outcome[] = [];
  for (let fold = 0; fold < FOLDS; fold++) {
    const known = set.questions.filter((_, at) => at % FOLDS !== fold);
    const knownSets = new Set(known.map(tablesOf));
    const ask = async (catalog: Catalog): Promise<void> => {
      for (const question of set.questions.filter((_, at) => at % FOLDS === fold)) {
        const sources = [question.db ?? '', `${question.db}-queries`];
        const { text } = await catalog.getContext({ question: question.query, sources, max_tokens: TOKENS });
        const isComplete = missingFrom(text, question, set.idOf).length === 0;
        outcomes.push({ question, isComplete, isNew: !knownSets.has(tablesOf(question)) });
      }
    };
    await withKnownQueries(folder, set, (database) => queriesOf(known, database), ask);
  }
  return outcomes;
}

function tablesOf({ relevant }: Question): string {
  return relevant.toSorted().join();
}

function report(name: string, outcomes: Outcome[], targets?: { all: number; new: number }): void {
  const print = (part: string, own: Outcome[], target?: number): void =>
    printShare(name + part, own.filter(({ isComplete }) => isComplete).length, own.length, target);
  const inWarehouse = outcomes.filter(({ question }) => question.db === WAREHOUSE);
  const isNew = (outcome: Outcome): boolean => outcome.isNew;
  print('', outcomes, targets?.all);
  print(': new sets of tables', outcomes.filter(isNew), targets?.new);
  print(': the warehouse', inWarehouse);
  print(': the warehouse, new sets of tables', inWarehouse.filter(isNew));
}

function printShare(measure: string, count: number, of: number, target?: number): void {
  const share = (100 * count) / of;
  printRow(
    measure,
    `${count} of ${of}`,
    '',
    `${share.toFixed(1)}%`,
    target ? `${target}%` : '',
    target === undefined ? undefined : share >= target,
  );
}

/** Gives each database a folder with its queries. */
function withKnownQueries<Result>(
  folder: string,
  set: DataSet,
  queriesOf: (database: string) => string[],
  work: (catalog: Catalog) => Promise<Result>,
): Promise<Result> {
  const own = join(folder, 'with-queries');
  rmSync(own, { recursive: true, force: true });
  const folders = Object.keys(set.sources).map((database) => {
    const path = join(own, database);
    mkdirSync(path, { recursive: true });
    for (const [at, sql] of queriesOf(database).entries()) writeFileSync(join(path, `q${at}.sql`), sql);
    return [`${database}-queries`, { type: 'sql', path, database }];
  });
  return withCatalog(own, { sources: { ...set.sources, ...Object.fromEntries(folders) } }, work);
}

/** Compares each observed pair of columns with those that BEAVER's authors list. */
async function warehouseJoins(data: string, catalog: Catalog): Promise<void> {
  const listed: string[][] = JSON.parse(readFileSync(join(data, 'dw-joins.json'), 'utf8'));
  const pairs = new Set(listed.map((pair) => pair.sort().join(' ')));
  const observed = new Set<string>();
  const { entries } = await catalog.browse({ path: WAREHOUSE, depth: 3, limit: 1000 });
  const nameOf = (table: string, column = ''): string => `${table.split('/').at(-1)}.${column}`.toLowerCase();
  for (const { path } of entries)
    for (const { target, origin, columns = [], target_columns = [] } of (await catalog.getLinks({ path })).links)
      for (const [at, column] of origin === 'queries' ? columns.entries() : [])
        observed.add([nameOf(path, column), nameOf(target, target_columns[at])].sort().join(' '));
  const right = [...observed].filter((pair) => pairs.has(pair)).length;
  printShare("BEAVER's warehouse: precision of observed joins", right, observed.size, 95);
  printShare("BEAVER's warehouse: recall of observed joins", right, pairs.size);
}
