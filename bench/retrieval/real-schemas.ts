// Scores `get_context` on real schemas. A question counts only if the text has every table, labelled column and join.
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { namesOfPath, sourceOf } from '../../src/model/paths.js';
import { loadScripts, withDatabase } from '../databases.js';
import { jsonLines } from '../measure.js';
import { printRow } from '../report.js';
import { withCatalog } from './catalog.js';
import { missingFrom } from './context-text.js';
import { type DataSet, familyIds, tableSet } from './sets.js';
import { applicationWithUsage } from './usage.js';

type Budget = [tokens: number, target: number];

export function beaver(data: string, folder: string): Promise<void> {
  const set = tableSet(data, folder);
  const questions = set.questions.map((question) => ({ ...question, sources: [question.db ?? ''] }));
  return score('BEAVER', folder, { ...set, questions }, [2000, 62], [8000, 88]);
}

/** The questions that name a page. It must be found among all the pages, with the tables. */
export function spider2WithPages(data: string, folder: string): Promise<void> {
  const set = tableSet(data, folder);
  const headOf = familyIds(data);
  const questions = set.questions.flatMap(({ document, db = '', ...question }) =>
    document ? { ...question, relevant: [...question.relevant.map(headOf), document], sources: [db, 'pages'] } : [],
  );
  const databases = Object.entries(set.sources).filter(([db]) => questions.some(({ sources }) => sources.includes(db)));
  const sources = { ...Object.fromEntries(databases), pages: { type: 'markdown', path: join(data, 'documents') } };
  const idOf = (path: string): string => (sourceOf(path) === 'pages' ? basename(path) : headOf(set.idOf(path)));
  return score('Spider 2 with its pages', folder, { sources, questions, idOf }, [4000, 70]);
}

/** `script` is its `install.sql`, which is loaded without its rows. One foreign key then fails. */
export function adventureWorks(data: string, folder: string, server: string, script: string): Promise<void> {
  return withDatabase(server, (url) => {
    loadScripts(url, [script]);
    const set: DataSet = {
      sources: { works: { type: 'postgres', url }, pages: { type: 'markdown', path: data, include: ['glossary.md'] } },
      questions: jsonLines(join(data, 'queries.jsonl')),
      idOf: (path) => namesOfPath(path).join('.'),
    };
    return score('AdventureWorks', folder, set, [1000, 80], [2000, 92]);
  });
}

/** `script` is the application's `db/structure.sql`. Its questions are model-written and model-labelled. */
export function application(name: string, folder: string, server: string, script: string): Promise<void> {
  return withDatabase(server, async (url) => {
    loadScripts(url, [script]);
    const set: DataSet = {
      sources: { app: { type: 'postgres', url } },
      questions: jsonLines(fileURLToPath(new URL(`applications/${name}.jsonl`, import.meta.url))),
      idOf: (path) => namesOfPath(path).join('.'),
    };
    await score(name, folder, set, [2000, 85]);
    await applicationWithUsage(name, folder, set);
  });
}

function score(
  name: string,
  folder: string,
  { sources, questions, idOf }: DataSet,
  ...budgets: Budget[]
): Promise<void> {
  return withCatalog(folder, { sources }, async (catalog) => {
    for (const [max_tokens, target] of budgets) {
      let complete = 0;
      for (const question of questions) {
        const { text } = await catalog.getContext({ question: question.query, sources: question.sources, max_tokens });
        if (countTokens(text) > max_tokens) throw new Error(`The context for "${question.query}" is over its budget.`);
        if (missingFrom(text, question, idOf).length === 0) complete++;
      }
      const share = (100 * complete) / questions.length;
      const measure = `${name}, complete at ${max_tokens.toLocaleString('en-US')} tokens`;
      printRow(
        measure,
        `${complete} of ${questions.length}`,
        '',
        `${share.toFixed(1)}%`,
        `${target}%`,
        share >= target,
      );
    }
  });
}
