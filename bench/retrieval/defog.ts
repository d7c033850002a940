// Scores `get_context` on databases that have rows and glossaries: those of defog-data, with the questions of sql-eval.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import type { Catalog } from '../../src/index.js';
import { namesOfPath, sourceOf } from '../../src/model/paths.js';
import { rowsAt, withDatabase } from '../databases.js';
import { printRow } from '../report.js';
import { withCatalog } from './catalog.js';
import { missingFrom, missingValues } from './context-text.js';
import { type Labels, labelsOf } from './gold-labels.js';

const QUESTION_FILES = ['questions_gen', 'instruct_basic', 'instruct_advanced'];
const READ_QUESTIONS = `SELECT db_name, question, query FROM read_csv($1, delim = ',', quote = '"', escape = '"', strict_mode = false)`;
const BUDGETS = [500, 1000];

interface LabelledQuestion {
  query: string;
  /** One for each right answer. A context needs to serve only one of them. */
  answers: Labels[];
}

/** `data` and `questions` are checkouts of the two repositories. All the databases are in one catalog. */
export function defog(data: string, questions: string, server: string, folder: string): Promise<void> {
  const names = readdirSync(join(data, 'defog_data'), { withFileTypes: true })
    .filter((entry) => entry.isDirectory() && !entry.name.startsWith('_'))
    .map(({ name }) => name);
  const fileOf = (name: string, type: string): string =>
    readFileSync(join(data, 'defog_data', name, `${name}.${type}`), 'utf8');
  const path = join(folder, 'pages');
  mkdirSync(path, { recursive: true });
  for (const name of names) {
    const { glossary } = JSON.parse(fileOf(name, 'json'));
    if (glossary) writeFileSync(join(path, `${name}.md`), `# Glossary of ${name}\n\n${glossary}\n`);
  }

  return withDatabases(server, names, async (urls) => {
    for (const [name, url] of urls) await rowsAt(url, `${fileOf(name, 'sql')}\n; ANALYZE`);
    const labelled = await readQuestions(questions, urls);
    for (const pages of [undefined, { type: 'markdown', path }])
      for (const profile of [false, 'match', true]) {
        const databases = Object.fromEntries(
          [...urls].map(([name, url]) => [name, { type: 'postgres', url, profile }]),
        );
        const own = join(folder, `${profile}-${pages ? 'pages' : 'alone'}`);
        mkdirSync(own, { recursive: true });
        const name = `Defog, \`profile: ${profile}\`${pages ? ', glossaries' : ''}`;
        await withCatalog(own, { sources: { ...databases, pages } }, (catalog) => score(name, catalog, labelled));
      }
  });
}

function withDatabases(
  server: string,
  [name, ...rest]: string[],
  work: (urls: Map<string, string>) => Promise<void>,
  urls = new Map<string, string>(),
): Promise<void> {
  if (name === undefined) return work(urls);
  return withDatabase(server, (url) => withDatabases(server, rest, work, urls.set(name, url)));
}

async function readQuestions(folder: string, urls: Map<string, string>): Promise<LabelledQuestion[]> {
  const connection = await (await DuckDBInstance.create()).connect();
  const files = QUESTION_FILES.map((name) => join(folder, 'data', `${name}_postgres.csv`));
  const questions: LabelledQuestion[] = [];
  for (const file of files) {
    const rows = await connection.runAndReadAll(READ_QUESTIONS, [file]);
    for (const [db = '', query = '', gold = ''] of rows.getRowsJson() as string[][]) {
      const answers: Labels[] = [];
      for (const sql of alternativesOf(gold)) answers.push(await labelsOf(sql, db, urls.get(db) ?? ''));
      questions.push({ query, answers });
    }
  }
  connection.closeSync();
  return questions;
}

/** A gold answer has several statements. In one, `{a, b}` means that either column will do, and `{}` repeats the choice. */
function alternativesOf(gold: string): string[] {
  return gold
    .split(';')
    .filter((sql) => sql.trim())
    .flatMap((sql) => {
      const [braces, choices] = /\{([^}]+)\}/.exec(sql) ?? [];
      if (!braces || !choices) return sql;
      return choices.split(',').map((choice) => sql.replace(braces, choice).replaceAll('{}', choice));
    });
}

async function score(name: string, catalog: Catalog, questions: LabelledQuestion[]): Promise<void> {
  const idOf = (path: string): string => `${sourceOf(path)}.${namesOfPath(path).at(-1)}`;
  const withValues = questions.filter(({ answers }) => answers.every(({ values }) => values.length > 0));
  for (const max_tokens of BUDGETS) {
    const hasSchema = new Set<LabelledQuestion>();
    const complete = new Set<LabelledQuestion>();
    for (const question of questions) {
      const { query, answers } = question;
      const { text } = await catalog.getContext({ question: query, max_tokens });
      if (countTokens(text) > max_tokens) throw new Error(`The context for "${query}" is over its budget.`);
      const served = answers.filter((labels) => missingFrom(text, { query, ...labels }, idOf).length === 0);
      if (served.length > 0) hasSchema.add(question);
      if (served.some(({ values }) => missingValues(text, values, idOf).length === 0)) complete.add(question);
    }
    const report = (measure: string, passed: Set<LabelledQuestion>, of: LabelledQuestion[]): void => {
      const count = of.filter((question) => passed.has(question)).length;
      const share = `${((100 * count) / of.length).toFixed(1)}%`;
      printRow(`${name}, ${max_tokens} tokens: ${measure}`, `${count} of ${of.length}`, '', share, '');
    };
    report('tables and columns', hasSchema, questions);
    report('complete', complete, questions);
    report('complete, of those that need a value', complete, withValues);
  }
}
