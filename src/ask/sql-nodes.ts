import { PinaxError } from '../model/errors.js';
import { sourceOf } from '../model/paths.js';
import { counted, lines, listed, oneLine, shorten } from '../support/wording.js';
import type { Rows } from './dependencies.js';
import { type Change, defineNode, hasAttemptsLeft, type Run } from './node.js';
import { place } from './placing.js';
import { fenced, reviewPrompt, sqlPrompt } from './prompts.js';
import { essenceOf, isOneBlock, says, sqlIn } from './replies.js';
import { schemaFor } from './schema-node.js';
import type { Attempt, State } from './state.js';
import { missingValues } from './stored-values.js';

const AGAIN = 'Write a corrected query.';
const WIDER =
  'If a value or a match was too strict, or another table holds the data, write a looser query. If nothing is the true answer, reply NO_ROWS.';
const PROPOSED = { guard_sql: 'a statement', refine_sql: 'none, or a repeat' };

export const generateSql = defineNode({ ...PROPOSED, build_prompt: 'no query is needed' }, propose);

export const refineSql = defineNode(
  { ...PROPOSED, build_prompt: 'no query, or no rows after all', end: 'out of attempts' },
  async (state, run) => {
    const { attempts } = state;
    // A model that keeps to prose may have found the answer in a document.
    if (attempts.length > 1 && attempts.every(({ isProse }) => isProse) && hasMaterial(state))
      return { next: 'build_prompt', detail: 'The model wrote no query.' };
    if (hasAttemptsLeft(state, run)) return propose(state, run);
    if (state.empty) return settleForNothing(state);
    const { cause } = attempts.findLast(({ sql, isRepeat }) => sql && !isRepeat) ?? attempts.at(-1) ?? {};
    const reason = `No query worked in ${counted(attempts.length, 'attempt')}. ${cause}`;
    return { next: 'end', status: 'failed', reason, detail: 'Out of attempts.' };
  },
);

export const searchWider = defineNode({ ...PROPOSED, build_prompt: 'no rows is the answer' }, async (state, run) => {
  if (!hasAttemptsLeft(state, run)) return settleForNothing(state);
  // Unless a value explains it, the data may be in a source that seemed less likely.
  const wider = state.attempts.at(-1)?.cause || state.isGuess ? {} : await schemaFor(state.question, run, false);
  return propose({ ...state, ...wider }, run);
});

export const guardSql = defineNode(
  { review_sql: 'passed', execute_sql: 'passed, review: false', refine_sql: 'refused' },
  (state, run) =>
    orRefine(state, run, async () => {
      await run.check(statementOf(state));
      return { next: run.settings.review ? 'review_sql' : 'execute_sql', detail: 'It only reads.' };
    }),
);

/** The guard is the boundary, so a reply that is no clear refusal lets the statement pass. */
export const reviewSql = defineNode({ execute_sql: 'passed', refine_sql: 'refused' }, async (state, run) => {
  const { text } = await run.reply(run.chat, reviewPrompt(state, run));
  if (!/\b(?:unsafe|not safe)\b/i.test(text) || /^\W*SAFE\b/.test(text))
    return { next: 'execute_sql', detail: /\bsafe\b/i.test(text) ? 'No objection.' : 'It gave no verdict.' };
  return failed(state, `The review refused it: ${shorten(oneLine(text), 300)}`, { isRefused: true });
});

export const executeSql = defineNode(
  { build_prompt: 'rows', search_wider: 'no rows', refine_sql: 'an error' },
  (state, run) =>
    orRefine(state, run, async () => {
      const statement = statementOf(state);
      const rows = await run.query(statement);
      const detail = `${counted(rows.rows.length, 'row')}${rows.truncated ? ', cut' : ''}.`;
      const missing = isBlank(rows) ? await missingValues(statement, run) : [];
      // A count of zero is an answer, unless it counts a value that is spelled otherwise.
      if (rows.rows.length > 0 && missing.length === 0) return { rows, next: 'build_prompt', detail };
      const attempt = {
        text: fenced(statement.sql),
        sql: statement.sql,
        problem: lines('It found nothing.', ...missing, WIDER),
        cause: missing.join(' ') || undefined,
      };
      return {
        attempts: [...state.attempts, attempt],
        empty: state.empty ?? { statement, rows },
        next: 'search_wider',
        detail: [detail, ...missing].join(' '),
      };
    }),
);

async function propose(state: State, run: Run): Promise<Change<'guard_sql' | 'refine_sql' | 'build_prompt'>> {
  const isVaried = state.attempts.some(({ isRepeat }) => isRepeat);
  const { text, isCut } = await run.reply(run.chat, sqlPrompt(state, run), { isEnough: isOneBlock, isVaried });
  const needsNone = says(text, 'NO_QUERY');
  if (state.empty && (needsNone || says(text, 'NO_ROWS'))) return settleForNothing(state);
  // An answer from the documents would hide that a statement was refused.
  if (needsNone && (hasMaterial(state) || state.isGuess) && !state.attempts.some(({ isRefused }) => isRefused))
    return { ...state, statement: undefined, next: 'build_prompt', detail: 'No query is needed.' };

  const sql = isCut ? undefined : sqlIn(text);
  if (!sql) {
    const detail = isCut ? 'The reply ran into the limit on its length.' : 'The reply held no query.';
    const attempt = {
      text: shorten(text, 300) || '…',
      cause: detail,
      isProse: !isCut,
      problem: `${detail} Reply with only the query, in a \`\`\`sql block.`,
    };
    return { ...state, attempts: [...state.attempts, attempt], next: 'refine_sql', detail };
  }
  const statement = await place(sql, state.tables, run);
  const isRepeat = state.attempts.some((attempt) => attempt.sql && essenceOf(attempt.sql) === essenceOf(sql));
  if (!isRepeat) return { ...state, statement, next: 'guard_sql', detail: oneLine(sql) };
  // Who has nothing looser to offer takes it for the answer.
  if (state.empty && essenceOf(state.empty.statement.sql) === essenceOf(sql)) return settleForNothing(state);
  return {
    ...state,
    ...failed({ ...state, statement }, 'That query has been tried already, and was not run again.', { isRepeat: true }),
  };
}

function hasMaterial({ documents, toolUses }: State): boolean {
  return documents.length > 0 || toolUses.some(({ is_error }) => !is_error);
}

function settleForNothing(state: State): Change<'build_prompt'> {
  return { ...state.empty, empty: undefined, next: 'build_prompt', detail: 'Nothing matches.' };
}

function failed(state: State, detail: string, marks?: Pick<Attempt, 'isRepeat' | 'isRefused'>): Change<'refine_sql'> {
  const { sql } = statementOf(state);
  const attempt: Attempt = {
    text: fenced(sql),
    sql,
    problem: lines(shorten(detail, 1000), AGAIN),
    cause: detail,
    ...marks,
  };
  return { attempts: [...state.attempts, attempt], next: 'refine_sql', detail };
}

async function orRefine<Result>(
  state: State,
  run: Run,
  work: () => Promise<Result>,
): Promise<Result | Change<'refine_sql'>> {
  try {
    return await work();
  } catch (error) {
    run.signal.throwIfAborted();
    // No other statement would fare better.
    if (
      !(error instanceof PinaxError) ||
      ['source_unavailable', 'invalid_config', 'store_unavailable'].includes(error.code)
    )
      throw error;
    return failed(
      state,
      [error.message, (await whereItIs(error, state, run)) ?? error.hint].filter(Boolean).join(' '),
      { isRefused: ['not_read_only', 'forbidden'].includes(error.code) },
    );
  }
}

/** Which of the tables shown has the column that the engine missed. */
async function whereItIs(
  { message }: PinaxError,
  { tables, statement }: State,
  { sources, reader }: Run,
): Promise<string | undefined> {
  const dialect = sources.find(({ name }) => name === statement?.source)?.dialect;
  const column = dialect?.missing?.column?.exec(message)?.[1]?.split('.').at(-1)?.toLowerCase();
  if (!column) return undefined;
  const entries = await Promise.all(
    tables.filter((path) => sourceOf(path) === statement?.source).map((path) => reader.entry(path)),
  );
  const holders = entries.flatMap((entry) =>
    entry?.table?.columns.some(({ name }) => name.toLowerCase() === column) ? entry.title : [],
  );
  return holders.length > 0
    ? `(That column is in ${listed(holders)}. Join that table, and take it from there.)`
    : undefined;
}

function statementOf({ statement }: State): NonNullable<State['statement']> {
  if (!statement) throw new Error('The graph came here without a statement.');
  return statement;
}

function isBlank({ rows }: Rows): boolean {
  return rows.length <= 1 && rows.flat().every((cell) => cell === null || cell === 0 || cell === '0');
}
