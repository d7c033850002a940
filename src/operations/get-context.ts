import * as z from 'zod';
import { brief } from '../context/context.js';
import { sourcesInput } from './inputs.js';
import { defineOperation } from './operation.js';
import { searchNotice } from './search-notice.js';

export const getContext = defineOperation({
  command: 'context',
  description: 'Start here. Gives the tables, joins, definitions and tools that a question needs, in one text.',
  positional: ['question'],
  coreInputs: ['question', 'max_tokens'],
  input: z.strictObject({
    question: z.string().trim().min(1).max(100_000),
    max_tokens: z.int().min(50).max(100_000).default(2000),
    sources: sourcesInput,
  }),
  output: z.object({
    text: z.string(),
    paths: z.array(z.string()).describe('The entries in the text, best first'),
    truncated: z.boolean().describe('Whether something that fits was shortened or left out'),
  }),

  run: (context, input) =>
    brief(
      { reader: context.reader(input.sources), model: context.embeddings },
      {
        question: input.question,
        maxTokens: input.max_tokens,
        sources: context.config.sources,
        notice: (modelFault) => searchNotice(context, input.sources, modelFault),
      },
    ),

  render: ({ text }) => text,
});
