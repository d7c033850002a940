import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import type { Catalog } from '../../src/index.js';
import { onPostgres, withCatalog } from './catalog.js';
import { crossValidated } from './cross-validation.js';
import { complete, type Measure, mean, ndcg, recall } from './measures.js';
import { type DataSet, documentSet, familySet, type Question, tableSet, toolSet } from './sets.js';

const CONTEXT_TOKENS = 2000;

type Finder = (catalog: Catalog, question: Question) => Promise<string[]>;
type Row = [title: string, find: Finder, measure: Measure, wordsTarget: number, embeddingsTarget: number];

interface Trial {
  set(data: string, folder: string): DataSet | Promise<DataSet>;
  rows: Row[];
}

function searching(limit: number, wording: 'query' | 'synonym' = 'query'): Finder {
  return async (catalog, question) => {
    const { results, notice } = await catalog.search({
      query: question[wording] ?? '',
      sources: question.sources,
      limit,
    });
    if (notice) throw new Error(notice);
    return results.map(({ path }) => path);
  };
}

const inContext: Finder = async (catalog, { query }) => {
  const { text, paths } = await catalog.getContext({ question: query, max_tokens: CONTEXT_TOKENS });
  if (countTokens(text) > CONTEXT_TOKENS) throw new Error(`The context for "${query}" is over its budget.`);
  return paths.filter((path) => text.includes(`\n${path}`));
};

export const TRIALS: Record<string, Trial> = {
  'tables-spider': {
    set: tableSet,
    rows: [
      ['Spider, complete@10', searching(10), complete, 97, 98],
      ['Spider in synonyms, complete@10', searching(10, 'synonym'), complete, 60, 82],
      ['Spider, complete in `get_context`', inContext, complete, 96, 97],
    ],
  },
  'tables-bird': {
    set: tableSet,
    rows: [
      ['BIRD, complete@10', searching(10), complete, 95, 96],
      ['BIRD, complete in `get_context`', inContext, complete, 96, 97],
    ],
  },
  'tables-spider2': { set: familySet, rows: [['Spider 2, complete@10', searching(10), complete, 85, 88]] },
  'tools-livemcp': { set: toolSet, rows: [['LiveMCPBench, recall@5', searching(5), recall, 40, 50]] },
  'tools-toole': { set: toolSet, rows: [['ToolE, recall@5', searching(5), recall, 67, 80]] },
  'docs-scifact': { set: documentSet, rows: [['SciFact, nDCG@10', searching(10), ndcg, 71.5, 74]] },
};

/** A score below its target is bold, and gets a second decimal if rounding would hide the miss. */
function figureOf(score: number, target: number): string {
  if (score >= target) return score.toFixed(1);
  return `**${score.toFixed(target - score < 0.05 ? 2 : 1)}**`;
}

export function printTrialHeader(): void {
  console.log(
    '| Set and measure | Questions | Words only | Target | With embeddings | Target |\n| --- | --- | --- | --- | --- | --- |',
  );
}

export async function runTrial(
  trial: Trial,
  data: string,
  folder: string,
  { embeddings, crossValidate, store }: { embeddings?: string | true; crossValidate: boolean; store?: string },
): Promise<void> {
  const { sources, questions, idOf, close } = await trial.set(data, folder);

  async function cell(catalog: Catalog, [, find, measure]: Row, target: number): Promise<string> {
    const scoreAll = async (): Promise<number[]> => {
      const scores: number[] = [];
      for (const question of questions) scores.push(100 * measure((await find(catalog, question)).map(idOf), question));
      return scores;
    };
    const score = mean(await scoreAll());
    const databases = questions.flatMap(({ db }) => db ?? []);
    const heldOut =
      crossValidate && databases.length > 0 && find !== inContext && (await crossValidated(databases, scoreAll));
    return `${figureOf(score, target)}${heldOut ? ` (${heldOut.toFixed(1)})` : ''} | ${target}`;
  }

  const column = (models?: object): Promise<string[]> =>
    (store ? onPostgres(store) : withCatalog)(folder, { sources, models }, async (catalog) => {
      const cells: string[] = [];
      for (const row of trial.rows) {
        const [, , , wordsTarget, embeddingsTarget] = row;
        cells.push(await cell(catalog, row, models ? embeddingsTarget : wordsTarget));
      }
      return cells;
    });
  try {
    const byWords = await column();
    const model = embeddings === true ? undefined : embeddings;
    const withEmbeddings = embeddings ? await column({ embeddings: { provider: 'local', model } }) : [];
    for (const [at, [title]] of trial.rows.entries())
      console.log(`| ${title} | ${questions.length} | ${byWords[at]} | ${withEmbeddings[at] ?? '|'} |`);
  } finally {
    close?.();
  }
}
