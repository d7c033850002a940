import * as z from 'zod';
import { withoutThinking } from '../adapters/llm/chat.js';
import { promptMeasure } from '../adapters/llm/prompt-size.js';
import type { GeneratedText } from '../adapters/store/descriptions.js';
import { hasRole } from '../model/caller.js';
import { holdsKindWith } from '../model/kinds.js';
import { outline } from '../retrieval/overview/outline.js';
import { readSchemas, type Schemas } from '../retrieval/overview/schemas.js';
import { tokenCounter } from '../support/token-count.js';
import { lines, oneLine, shorten } from '../support/wording.js';
import { sourcesInput } from './inputs.js';
import { defineOperation, type OperationContext } from './operation.js';
import { completenessNotice } from './source-states.js';
import { databases } from './visible-sources.js';

/** The limits for an overview that the client's own model writes. */
const CLIENT_MODEL = { promptTokens: 6000, replyTokens: 600, chars: 4000 };
const INSTRUCTION =
  'For someone who will write queries on them, say in a few short paragraphs what these databases hold and how their main tables belong together. Claim only what the names show.';

export const overview = defineOperation({
  command: 'overview',
  description: 'An overview of the databases and their main tables.',
  needs: (source) => holdsKindWith(source, 'hasRows'),
  input: z.strictObject({ sources: sourcesInput, max_tokens: z.int().min(100).max(100_000).default(2000) }),
  output: z.object({
    status: z.enum(['available', 'not_available']),
    basis: z.enum(['model', 'structure']).describe('Whether a model wrote any of it'),
    enriched_prompt: z.string(),
    notice: z.string().optional(),
  }),

  async run(context, input) {
    const named = context.sources(input.sources);
    const schemas = await readSchemas(context.reader(named), context.config.sources);
    const notice = await completenessNotice(context, named);
    if (schemas.tables.size === 0)
      return { status: 'not_available' as const, basis: 'structure' as const, enriched_prompt: '', notice };

    const written = await modelWrittenOverview(context, databases(context, named), schemas);
    const prose =
      written &&
      (await promptMeasure()).cut(`Model-written (${written.model}):\n${written.text}`, input.max_tokens * 0.6);
    const spent = prose ? (await tokenCounter())(`${prose}\n`) : 0;
    const { text, isModelWritten } = await outline(schemas, context.config.sources, input.max_tokens - spent);
    const basis = prose || isModelWritten ? ('model' as const) : ('structure' as const);
    return { status: 'available' as const, basis, enriched_prompt: lines(prose, text), notice };
  },

  render: ({ enriched_prompt, notice }) => lines(enriched_prompt || 'The catalog has no tables.', notice),
});

/**
 * The stored overview of these schemas if it is current, or else a new one from the client's model. Other callers will read
 * it, so only an administrator's model is asked.
 */
async function modelWrittenOverview(
  context: OperationContext,
  sources: string[],
  schemas: Schemas,
): Promise<GeneratedText | undefined> {
  const { config, caller, borrowModel } = context;
  const stored = await context.reader(sources).overview();
  if (stored?.hash === schemas.hash) return stored;
  if (!borrowModel || config.models.chat || !config.enrich.enabled || !hasRole(caller, 'admin')) return undefined;

  const { text } = await outline(schemas, config.sources, CLIENT_MODEL.promptTokens);
  const reply = await borrowModel({
    key: schemas.hash,
    prompt: `${text}\n\n${INSTRUCTION}`,
    maxTokens: CLIENT_MODEL.replyTokens,
  });
  const prose = shorten(withoutThinking(reply?.text ?? ''), CLIENT_MODEL.chars);
  if (!reply || !prose) return undefined;
  const written = { text: prose, model: shorten(oneLine(reply.model), 100), hash: schemas.hash, at: Date.now() };
  await context.descriptions.putOverview(sources, written);
  return written;
}
