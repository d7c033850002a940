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
const WAREHOUSE = 'dw';

interface Outcome {
  question: Question;
  isComplete: boolean;
  /** Whether no real query in the catalog has the same set of tables. */
  isNew: boolean;
}

export async function beaverWithUsage(data: string, folder: string): Promise<void> {
  const set = tableSet(data, folder);
  for (const noise of [0, 9]) {
    const outcomes: Outcome[] = [];
    for (let fold = 0; fold < FOLDS; fold++) {
      const known = set.questions.filter((_, at) => at % FOLDS !== fold);
      const knownSets = new Set(known.map(tablesOf));
      await withKnownQueries(folder, set, known, noise, async (catalog) => {
        for (const question of set.questions.filter((_, at) => at % FOLDS === fold)) {
          const sources = [question.db ?? '', `${question.db}-queries`];
          const { text } = await catalog.getContext({ question: question.query, sources, max_tokens: TOKENS });
          const isComplete = missingFrom(text, question, set.idOf).length === 0;
          outcomes.push({ question, isComplete, isNew: !knownSets.has(tablesOf(question)) });
        }
      });
    }
    const name = `BEAVER with known queries${noise > 0 ? ` and ${noise} unrelated ones for each` : ''}`;
    const inWarehouse = outcomes.filter(({ question }) => question.db === WAREHOUSE);
    const isNew = (outcome: Outcome): boolean => outcome.isNew;
    report(name, outcomes, noise === 0 ? 78 : undefined);
    report(`${name}: new sets of tables`, outcomes.filter(isNew), noise === 0 ? 62 : undefined);
    report(`${name}: the warehouse`, inWarehouse);
    report(`${name}: the warehouse, new sets of tables`, inWarehouse.filter(isNew));
  }
  await withKnownQueries(folder, set, set.questions, 0, (catalog) => warehouseJoins(data, catalog));
}

function tablesOf({ relevant }: Question): string {
  return relevant.toSorted().join();
}

function report(measure: string, outcomes: Outcome[], target?: number): void {
  const complete = outcomes.filter(({ isComplete }) => isComplete).length;
  printShare(measure, complete, outcomes.length, target);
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

/** Gives each database a folder with the SQL of its `known` questions, and `noise` times as many unrelated queries. */
export function withKnownQueries<Result>(
  folder: string,
  set: DataSet,
  known: Question[],
  noise: number,
  work: (catalog: Catalog) => Promise<Result>,
): Promise<Result> {
  const own = join(folder, 'with-queries');
  rmSync(own, { recursive: true, force: true });
  const folders = Object.keys(set.sources).map((database) => {
    const path = join(own, database);
    mkdirSync(path, { recursive: true });
    const real = known.filter(({ db }) => db === database).map(({ sql = '' }) => sql);
    const unrelated = unrelatedQueries(join(folder, `${database}.sqlite`), real.length * noise);
    for (const [at, sql] of [...real, ...unrelated].entries()) writeFileSync(join(path, `q${at}.sql`), sql);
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
