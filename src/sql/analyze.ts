// Everything that reads SQL. `analyze` is the one way to learn what a query means; it loads a parser, so a plain query on
// one source avoids it. `dialect.ts` has what differs between engines. The guards use `tokens.ts` and `names.ts`, which
// understand less but miss nothing.
import type { Piscina } from 'piscina';
import { startThreads } from '../support/threads.js';
import { type Analysis, UNKNOWN_VALUE } from './analysis.js';
import type { SqlDialect } from './dialect.js';
import type { ParseAttempt } from './parser-thread.js';
import { blanked, withOnlyCode } from './tokens.js';

const MAX_CHARS = 200_000;
const DEADLINE_MS = 20_000;
/** The parser holds about 100 MB, so its thread ends when it has nothing to do. */
const IDLE_MS = 60_000;

/** `@name`, `:name`, `$name` or `?1`, but not a cast, a setting, a slice or a label. */
const PARAMETER = /(?<![\w@:$'")\][])[@:$?]\w+/g;

export type Syntax = Pick<SqlDialect, 'grammar' | 'tokenize'>;

let parser: Promise<Piscina<ParseAttempt[], Analysis | undefined>> | undefined;
let lastTurn: Promise<unknown> = Promise.resolve();

/**
 * Analyses one query, or the query of a CREATE VIEW, in the first of these dialects that can parse it. `undefined` means
 * that what it reads is unknown, never that it reads nothing. The result must not decide whether a statement may run.
 */
export function analyze(sql: string, dialects: readonly Syntax[]): Promise<Analysis | undefined> {
  if (sql.length > MAX_CHARS) return Promise.resolve(undefined);
  const attempts = dialects.flatMap(({ grammar, tokenize }) =>
    grammar ? { grammar, sql: forParser(sql, tokenize) } : [],
  );
  // Statements take turns, so that the deadline of one does not run while it waits for another.
  const turn = lastTurn.then(() => parseInThread(attempts));
  lastTurn = turn.catch(() => {});
  return turn;
}

/** Blanks the comments and puts a number for each parameter, since the parser fails on `#` and on `@from`. Line numbers are kept. */
function forParser(sql: string, tokenize: Syntax['tokenize']): string {
  const tokens = tokenize(sql);
  const code = withOnlyCode(sql, tokens);
  const comments = tokens.filter(({ kind }) => kind === 'comment');
  return blanked(sql, comments).replace(PARAMETER, (text, offset) =>
    code.startsWith(text, offset) ? UNKNOWN_VALUE : text,
  );
}

async function parseInThread(attempts: ParseAttempt[]): Promise<Analysis | undefined> {
  if (attempts.length === 0) return undefined;
  parser ??= startThreads('#threads/sql-parser', { minThreads: 0, maxThreads: 1, idleTimeout: IDLE_MS });
  const thread = await parser;
  const signal = AbortSignal.timeout(DEADLINE_MS);
  try {
    return await thread.run(attempts, { signal });
  } catch (error) {
    // Either way the thread has ended, and the next statement gets a new one. Any other fault is not the statement's.
    if (signal.aborted || Object(error).code === 'ERR_WORKER_OUT_OF_MEMORY') return undefined;
    throw error;
  }
}
