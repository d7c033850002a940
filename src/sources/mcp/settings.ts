import * as z from 'zod';
import { DEFAULT_WORKSPACE } from '../../model/tool.js';

/** YAML reads `8080` and `true` as something else, but a process gets only text. */
const word = z.preprocess(
  (value) => (['number', 'boolean'].includes(typeof value) ? String(value) : value),
  z.string(),
);
const seconds = z.number().positive().max(86_400);

export const mcpSettings = {
  command: z.string().min(1).optional().describe('The program to start, without a shell. Give this or `url`'),
  args: z.array(word).default([]),
  env: z.record(z.string(), word).default({}).describe('Besides PATH, HOME and the like, all that the program gets'),
  cwd: z.string().default('.').describe('Where it starts'),
  url: z.string().min(1).optional().describe('A Streamable HTTP endpoint'),
  headers: z.record(z.string(), word).default({}),
  sse: z.boolean().default(false).describe('Whether `url` has the older HTTP+SSE transport'),
  allow_tools: z
    .preprocess((value) => (typeof value === 'string' ? value.split(/,\s*/) : value), z.array(z.string().min(1)))
    .default([])
    .describe('Globs: the tools that may run although they are not marked read-only'),
  workspace: z
    .string()
    .regex(/^workspace:\S+$/, 'it must read workspace:NAME')
    .default(DEFAULT_WORKSPACE)
    .describe('Whose tool catalog lists them'),
  category: z.string().default('general'),
  timeout_secs: seconds.default(60).describe('How long a call may take'),
  connect_timeout_secs: seconds.default(30).describe('How long it may take to start, and to list its tools'),
  idle_secs: seconds.default(300).describe('When an unused program is ended, or an unused URL listed again'),
};

/** The password is the one in the URL. */
export type McpSettings = z.output<z.ZodObject<typeof mcpSettings>> & { password?: string };
