import * as z from 'zod';
import { caveatsOn, looseningIn } from '../ask/caveats.js';
import type { AskDependencies } from '../ask/dependencies.js';
import type { Outcome } from '../ask/graph.js';
import { receiptSchema, renderReceipt } from '../execution/computations/receipt.js';
import { hasRole } from '../model/caller.js';
import { PinaxError } from '../model/errors.js';
import { tabbed } from '../model/formats/delimited.js';
import { warningLines } from '../model/warnings.js';
import { onAbort } from '../support/abort.js';
import { counted, lines } from '../support/wording.js';
import { briefFor } from './get-context.js';
import { sourcesInput } from './inputs.js';
import { defineOperation, type OperationContext } from './operation.js';
import { parseInput } from './parse-input.js';
import { runComputation } from './run-computation.js';
import { runQuery } from './run-query.js';
import { completenessNotice } from './source-states.js';
import { configuredSources } from './visible-sources.js';

const ROWS_BESIDE_AN_ANSWER = 20;

const output = z.object({
  status: z.enum(['answered', 'no_results', 'failed']),
  answer: z.string().nullable().describe('Null with `response: false`'),
  reason: z.string().optional().describe('Why there is no answer'),
  sql: z.string().nullable(),
  source: z.string().optional().describe('Where it ran, unless the tables decided'),
  ...runQuery.output.pick({ columns: true, rows: true, truncated: true, warnings: true }).shape,
  receipt: receiptSchema.optional().describe('If a computation gave the rows'),
  loosened: z.string().optional().describe('What a wider search changed'),
  tool_results: z.array(
    z.object({
      path: z.string(),
      arguments: z.record(z.string(), z.unknown()),
      text: z.string(),
      is_error: z.boolean(),
    }),
  ),
  prompt: z.string().optional().describe('With `response: false`: for a model of your own'),
  notice: z.string().optional().describe('Why the catalog may be incomplete'),
  citations: z.array(z.string()).describe('The paths that it rests on'),
  steps: z.array(z.object({ step: z.string(), detail: z.string() })),
  usage: z
    .object({ calls: z.number(), prompt_tokens: z.number(), reply_tokens: z.number() })
    .describe('In o200k, without thinking'),
});

export const ask = defineOperation({
  command: 'ask',
  role: 'query',
  description: "Have Pinax's own model answer a question from the databases, documents and tools. It takes a while.",
  positional: ['question'],
  input: z.strictObject({
    question: z.string().trim().min(1).max(10_000),
    sources: sourcesInput,
    max_rows: runQuery.input.shape.max_rows,
  }),
  output,
  needsModel: true,
  reportsProgress: true,
  mayHaveEffects: ({ ask }) => ask.tools && ask.allow_tools.length > 0,

  async run(outer, { question, sources, max_rows }) {
    const { ask: settings, models } = outer.config;
    if (!models.chat)
      throw new PinaxError(
        'no_model',
        '`ask` needs a model.',
        'Add one with `pinax model URL`, such as http://localhost:11434/v1 for Ollama.',
      );
    const visible = outer.sources(sources);
    const stop = new AbortController();
    const cancel = (): void => stop.abort(new PinaxError('cancelled', 'The question was cancelled.'));
    const listening = outer.endings.map((ending) => onAbort(ending, cancel));
    const deadline = setTimeout(
      () =>
        stop.abort(
          new PinaxError(
            'timeout',
            `There was no answer within ${settings.timeout_secs} s.`,
            'Raise `ask.timeout_secs`.',
          ),
        ),
      settings.timeout_secs * 1000,
    );
    try {
      const chat = await models.chat.open();
      const { runGraph } = await import('../ask/graph.js');
      let progress = 0;
      const outcome = await runGraph(question, {
        ...reachOf(outer.narrowed(visible, stop.signal), max_rows),
        settings,
        chat,
        toolChat: (await models.tools?.open()) ?? chat,
        signal: stop.signal,
        onStep: ({ step, detail }) => outer.onProgress?.({ progress: ++progress, message: `${step}: ${detail}` }),
      });
      return { ...resultOf(outcome, settings), notice: await completenessNotice(outer, visible) };
    } finally {
      clearTimeout(deadline);
      for (const stopListening of listening) stopListening();
    }
  },

  render({
    answer,
    reason,
    loosened,
    sql,
    receipt,
    columns,
    rows,
    truncated,
    warnings,
    tool_results,
    prompt,
    notice,
    citations,
    steps,
  }) {
    const areForUser = answer === null || !steps.some(({ step }) => step === 'read_tool_results');
    const shown = answer === null ? rows : rows.slice(0, ROWS_BESIDE_AN_ANSWER);
    const table = [columns.map(({ name }) => name), ...shown].map(tabbed);
    const parts = [
      answer ?? lines(reason, loosened),
      lines(sql ?? undefined, receipt && renderReceipt(receipt)),
      rows.length > 0 &&
        lines(
          ...table,
          shown.length < rows.length && `[${counted(rows.length - shown.length, 'more row')}]`,
          answer === null && truncated && '[The result was cut.]',
        ),
      // An answer has them among its caveats.
      answer === null && lines(...warningLines(warnings)),
      ...tool_results.map(({ path, text }) => areForUser && `${path}:\n${text}`),
      rows.length + tool_results.length === 0 && prompt,
      citations.length > 0 && `From: ${citations.join(', ')}`,
      notice,
    ];
    return parts.filter(Boolean).join('\n\n');
  },

  failed: ({ status }) => status === 'failed',
});

function reachOf(
  context: OperationContext,
  max_rows: number,
): Omit<AskDependencies, 'settings' | 'chat' | 'toolChat' | 'signal' | 'onStep'> {
  return {
    sources: configuredSources(context),
    reader: context.reader(),
    mayCall: hasRole(context.caller, 'admin'),
    context: (request) => briefFor(context, undefined, request),
    check: ({ sql, source }) => context.checkQuery(parseInput(runQuery, { sql, source })),
    query: ({ sql, source }) => runQuery.run(context, parseInput(runQuery, { sql, source, max_rows })),
    compute: (path, values) => runComputation.run(context, parseInput(runComputation, { path, values, max_rows })),
    callTool: context.callTool,
  };
}

function resultOf(outcome: Outcome, settings: AskDependencies['settings']): z.output<typeof output> {
  const { status = 'failed', reason, statement, toolUses, steps, usage } = outcome;
  const { columns = [], rows = [], truncated = false, warnings = [] } = outcome.rows ?? {};
  const ran = outcome.rows && statement;
  const called = toolUses.flatMap(({ path, is_error }) => (is_error ? [] : path));
  return {
    status,
    answer:
      settings.response && (outcome.answer ?? reason) ? lines(outcome.answer ?? reason, caveatsOn(outcome)) : null,
    reason,
    sql: statement?.sql ?? null,
    source: statement?.source,
    columns,
    rows,
    truncated,
    warnings,
    receipt: outcome.receipt,
    loosened: looseningIn(outcome),
    tool_results: toolUses,
    prompt:
      settings.prompt && !settings.response ? outcome.prompt?.map(({ content }) => content).join('\n\n') : undefined,
    citations: [...new Set([...(ran?.tables ?? []), ...(outcome.prompt ? outcome.documents : []), ...called])],
    steps,
    usage,
  };
}
