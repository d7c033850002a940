import type { Kind } from '../model/kinds.js';
import { holdsKindWith } from '../model/kinds.js';
import { sourceOf } from '../model/paths.js';
import { DDL } from '../retrieval/context/notation.js';
import { listed } from '../support/wording.js';
import { computationsAmong, ONWARD, onward } from './computation-node.js';
import { defineNode, type Run } from './node.js';
import { CONTEXT_SHARE } from './prompts.js';
import type { State } from './state.js';

const MAX_CONTEXT_TOKENS = 6000;

export const getSchema = defineNode(
  {
    use_computation: 'a computation fits',
    ...ONWARD,
    end: 'nothing fits',
  },
  async ({ question }, run) => {
    const wantsTools =
      run.settings.tools && run.mayCall && run.sources.some((source) => holdsKindWith(source, 'isCallable'));
    const all = wantsTools
      ? await run.reader.summaries((await run.context({ question, maxTokens: MAX_CONTEXT_TOKENS })).paths)
      : undefined;
    const tools = all?.flatMap(({ kind, path }) => (kind === 'tool' ? path : [])) ?? [];
    // Beside a tool that fits well, the best of the tables may be no fit at all.
    const found =
      all?.length === tools.length ? { schema: '', tables: [], documents: [] } : await schemaFor(question, run, true);
    const paths = [...found.tables, ...found.documents, ...tools];
    const [only, second] = queryableIn(run);
    if (paths.length === 0 && only && !second) {
      // The model may see what shares no word with the question. A source's name is a word of all its tables.
      const guess = await schemaFor(only, run, true);
      if (guess.tables.length > 0)
        return { ...guess, documents: [], isGuess: true, next: 'generate_sql', detail: listed(guess.tables) };
    }
    if (paths.length === 0) {
      const reason = found.schema || 'Nothing in the catalog fits this question.';
      return { next: 'end', status: 'no_results', reason, detail: reason };
    }
    const computations = await computationsAmong(found.documents, run);
    const next = computations.length > 0 ? 'use_computation' : onward({ ...found, tools });
    return { ...found, tools, computations, next, detail: listed(paths) };
  },
);

export async function schemaFor(
  question: string,
  run: Run,
  isFocused: boolean,
): Promise<Pick<State, 'schema' | 'tables' | 'documents'>> {
  const queryable = new Set(queryableIn(run));
  const kinds: Kind[] = queryable.size > 0 ? ['document', 'table'] : ['document'];
  const { text, paths } = await contextWithin(run, { question, kinds, isFocused });
  const entries = await run.reader.summaries(paths);
  return {
    schema: text,
    tables: entries.flatMap(({ kind, path }) => (kind === 'table' && queryable.has(sourceOf(path)) ? path : [])),
    documents: entries.flatMap(({ kind, path }) => (kind === 'document' ? path : [])),
  };
}

function queryableIn({ sources, settings }: Run): string[] {
  return sources.flatMap(({ name, isQueryable }) => (isQueryable && settings.databases ? name : []));
}

/** The context counts in o200k, and the model's own count may be far higher. */
export async function contextWithin(
  run: Run,
  request: { question: string; kinds: Kind[]; isFocused?: boolean },
  share = CONTEXT_SHARE,
): ReturnType<Run['context']> {
  const room = run.chat.maxPromptTokens * share;
  for (let maxTokens = Math.min(MAX_CONTEXT_TOKENS, room * 0.75); ; maxTokens *= 0.7) {
    const briefing = await run.context({ ...request, notation: DDL, maxTokens: Math.floor(maxTokens) });
    if (run.measure.tokens(briefing.text) <= room) return briefing;
  }
}
