import { offeredParameters } from '../execution/computations/computation.js';
import { messageOf, PinaxError } from '../model/errors.js';
import { withDoubles } from '../model/formats/exact-json.js';
import { counted, oneLine, shorten } from '../support/wording.js';
import { defineNode, type NodeContext, type NodeResult } from './node.js';
import { computationPrompt } from './prompts.js';
import { callsIn } from './replies.js';
import { routeStatement } from './routing.js';
import type { State } from './state.js';

const MAX_OFFERS = 5;

export const EDGES_WITHOUT_COMPUTATION = {
  discover_services: 'tools fit',
  generate_sql: 'tables fit',
  build_prompt: 'only documents fit',
};

/** The node that takes a question when no computation answers it. */
export function nextWithoutComputation({
  tools,
  tables,
}: Pick<State, 'tools' | 'tables'>): keyof typeof EDGES_WITHOUT_COMPUTATION {
  if (tools.length > 0) return 'discover_services';
  return tables.length > 0 ? 'generate_sql' : 'build_prompt';
}

/** Picks the documents that are computations and may run. */
export async function runnableComputations(documents: string[], run: NodeContext): Promise<State['computations']> {
  if (!run.settings.databases) return [];
  const offers = await Promise.all(
    documents.map(async (path) => {
      const entry = await run.reader.entry(path);
      const values = entry && (await offeredParameters(entry, run.sources, run.reader));
      if (!entry || !values) return [];
      const description = shorten(entry.description ?? '', 500);
      return { path, offer: oneLine(`${path} ${values}: ${entry.title}. ${description}`) };
    }),
  );
  return offers.flat().slice(0, MAX_OFFERS);
}

export const useComputation = defineNode(
  { ...EDGES_WITHOUT_COMPUTATION, build_prompt: 'it ran, or only documents fit' },
  async (state, run): Promise<NodeResult<keyof typeof EDGES_WITHOUT_COMPUTATION>> => {
    const { text } = await run.reply(run.chat, computationPrompt(state, run));
    const [call] = callsIn(text) ?? [];
    // The model may give only the end of the path.
    const chosen = call && state.computations.find(({ path }) => `/${path}`.endsWith(`/${call.path}`));
    if (!chosen) return { next: nextWithoutComputation(state), detail: 'None answers the question.' };
    try {
      const { receipt, ...rows } = await run.compute(chosen.path, withDoubles(call.input));
      const { tables } = await routeStatement(receipt.executed_sql, [`${receipt.source}/`], run);
      return {
        rows,
        receipt,
        statement: { sql: receipt.executed_sql, source: receipt.source, tables: [chosen.path, ...tables] },
        next: 'build_prompt',
        detail: `${chosen.path} ${JSON.stringify(receipt.values)}: ${counted(rows.rows.length, 'row')}.`,
      };
    } catch (error) {
      run.signal.throwIfAborted();
      if (!(error instanceof PinaxError)) throw error;
      const computationError = `The computation ${chosen.path} was not used: ${messageOf(error)}`;
      return { next: nextWithoutComputation(state), computationError, detail: computationError };
    }
  },
);
