import * as z from 'zod';
import { resultText } from '../model/formats/tool-result.js';
import { holdsKindWith } from '../model/kinds.js';
import { toolResultSchema } from '../model/tool.js';
import { defineOperation } from './operation.js';

export const callTool = defineOperation({
  command: 'call',
  role: 'admin',
  description: 'Call a tool that `search` has found.',
  positional: ['path'],
  input: z.strictObject({
    path: z.string().trim().min(1).max(4096).describe('In full: server/tool'),
    arguments: z.record(z.string(), z.unknown()).optional(),
  }),
  coreInputs: ['path', 'arguments'],
  output: toolResultSchema,
  needs: (source) => holdsKindWith(source, 'isCallable'),
  forwards: true,
  reportsProgress: true,
  mayHaveEffects: () => true,
  run: (context, { path, arguments: input = {} }) => context.callTool({ path, input }),
  render: resultText,
  failed: ({ isError }) => isError === true,
});
