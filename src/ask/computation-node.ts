import { offerOf } from '../execution/computations/contract.js';
import { messageOf, PinaxError } from '../model/errors.js';
import { withDoubles } from '../model/formats/exact-json.js';
import { counted, oneLine, shorten } from '../support/wording.js';
import { type Change, defineNode, type Run } from './node.js';
import { place } from './placing.js';
import { computationPrompt } from './prompts.js';
import { callsIn } from './replies.js';
import type { State } from './state.js';

const MAX_OFFERS = 5;

export const ONWARD = {
  discover_services: 'tools fit',
  generate_sql: 'tables fit',
  build_prompt: 'only documents fit',
};

/** Where a question goes that no computation answers. */
export function onward({ tools, tables }: Pick<State, 'tools' | 'tables'>): keyof typeof ONWARD {
  return tools.length > 0 ? 'discover_services' : tables.length > 0 ? 'generate_sql' : 'build_prompt';
}

/** Those of the documents that are computations which may run. */
export async function computationsAmong(documents: string[], run: Run): Promise<State['computations']> {
  if (!run.settings.databases) return [];
  const offers = await Promise.all(
    documents.map(async (path) => {
      const entry = await run.reader.entry(path);
      const values = entry && (await offerOf(entry, run.sources, run.reader));
      return entry && values
        ? { path, offer: oneLine(`${path} ${values}: ${entry.title}. ${shorten(entry.description ?? '', 500)}`) }
        : [];
    }),
  );
  return offers.flat().slice(0, MAX_OFFERS);
}

export const useComputation = defineNode(
  { ...ONWARD, build_prompt: 'it ran, or only documents fit' },
  async (state, run): Promise<Change<keyof typeof ONWARD>> => {
    const [call] = callsIn((await run.reply(run.chat, computationPrompt(state, run))).text) ?? [];
    const chosen = call && state.computations.find(({ path }) => `/${path}`.endsWith(`/${call.path}`));
    if (!chosen) return { next: onward(state), detail: 'None answers the question.' };
    try {
      const { receipt, ...rows } = await run.compute(chosen.path, withDoubles(call.input));
      const { tables } = await place(receipt.executed_sql, [`${receipt.source}/`], run);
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
      const computationFault = `The computation ${chosen.path} was not used: ${messageOf(error)}`;
      return { next: onward(state), computationFault, detail: computationFault };
    }
  },
);
