import Database from 'better-sqlite3';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import type { Chat, Message } from '../../src/adapters/llm/chat.js';
import { WRITE_SQL } from '../../src/ask/prompts.js';
import { isOneBlock, sqlIn } from '../../src/ask/replies.js';
import type { Catalog, ResultOf } from '../../src/index.js';
import type { Cell } from '../../src/model/cells.js';

const MAX_ROWS = 10_000;

export interface GoldQuestion {
  id: string;
  db: string;
  question: string;
  sql: string;
  rows: number;
}

export interface Score {
  isRight: boolean;
  sql?: string | null;
  steps?: ResultOf<'ask'>['steps'];
  reviews: number;
  /** Every refusal is a false alarm, because the guard has passed the statement and these databases hold no secrets. */
  refusals: number;
  usage: ResultOf<'ask'>['usage'];
}

export async function scoreAsk(catalog: Catalog, gold: GoldQuestion): Promise<Score> {
  const { rows, sql, steps, usage } = await catalog.ask({ question: gold.question, max_rows: MAX_ROWS });
  const reviews = steps.filter(({ step }) => step === 'review_sql');
  const refusals = reviews.filter(({ detail }) => detail.startsWith('The review refused')).length;
  return { isRight: await isRight(catalog, gold, rows), sql, steps, reviews: reviews.length, refusals, usage };
}

/** The baseline: one call with the same instruction as `ask` gives, and the database's own `CREATE TABLE` statements. */
export async function scoreOneTry(catalog: Catalog, gold: GoldQuestion, chat: Chat, file: string): Promise<Score> {
  const database = new Database(file, { readonly: true });
  const schema = database.prepare("SELECT sql || ';' FROM sqlite_schema WHERE type = 'table'").pluck().all();
  database.close();
  const messages: Message[] = [
    { role: 'system', content: WRITE_SQL },
    {
      role: 'user',
      content: `-- Database ${gold.db} (sqlite dialect)\n${schema.join('\n')}\n\nQuestion: ${gold.question}`,
    },
  ];
  const { text } = await chat.reply(messages, { signal: new AbortController().signal, isEnough: isOneBlock });
  const sql = sqlIn(text);
  const result = sql
    ? await catalog.runQuery({ sql, source: gold.db, max_rows: MAX_ROWS }).catch(() => undefined)
    : undefined;
  const rows = result?.rows ?? [];
  const usage = {
    calls: 1,
    prompt_tokens: countTokens(messages.map(({ content }) => content).join('\n')),
    reply_tokens: countTokens(text),
  };
  return { isRight: await isRight(catalog, gold, rows), sql, reviews: 0, refusals: 0, usage };
}

/** Compares rows with those of the gold query. Their order counts only if it has ORDER BY. The order of columns never does. */
async function isRight(catalog: Catalog, gold: GoldQuestion, rows: Cell[][]): Promise<boolean> {
  const expected = await catalog.runQuery({ sql: gold.sql, source: gold.db, max_rows: MAX_ROWS });
  const textOf = (all: Cell[][]): string => {
    const lines = all.map((row) => JSON.stringify(row.map(String).sort()));
    return (/order\s+by/i.test(gold.sql) ? lines : lines.sort()).join();
  };
  return textOf(rows) === textOf(expected.rows);
}
