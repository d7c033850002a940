import * as z from 'zod';
import { stricterAllowList } from '../../model/restrictions.js';
import { HARMLESS, PATH, withTraits } from '../../model/setting-traits.js';
import { DEFAULT_WORKSPACE, type ToolPolicy } from '../../model/tool.js';
import { secretMasker } from '../../support/masking.js';

/** YAML reads `8080` as a number and `true` as a boolean, but a process takes only text. */
const word = z.preprocess(
  (value) => (['number', 'boolean'].includes(typeof value) ? String(value) : value),
  z.string(),
);
const seconds = z.number().positive().max(86_400);

export const mcpSettings = {
  command: z.string().min(1).optional().describe('The program to start, without a shell. Give this or `url`'),
  args: z.array(word).default([]),
  env: z.record(z.string(), word).default({}).describe('Besides PATH, HOME and the like, all that the program gets'),
  cwd: withTraits(z.string().default('.').describe('Where it starts'), PATH),
  url: z.string().min(1).optional().describe('A Streamable HTTP endpoint'),
  headers: z.record(z.string(), word).default({}),
  sse: z.boolean().default(false).describe('Whether `url` has the older HTTP+SSE transport'),
  allow_tools: withTraits(
    z
      .preprocess((value) => (typeof value === 'string' ? value.split(/,\s*/) : value), z.array(z.string().min(1)))
      .default([])
      .describe('Globs: the tools that may run although they are not marked read-only'),
    { stricter: stricterAllowList },
  ),
  workspace: withTraits(
    z
      .string()
      .regex(/^workspace:\S+$/, 'it must read workspace:NAME')
      .default(DEFAULT_WORKSPACE)
      .describe('Whose tool catalog lists them'),
    HARMLESS,
  ),
  category: withTraits(z.string().default('general'), HARMLESS),
  timeout_secs: seconds.default(60).describe('How long a call may take'),
  connect_timeout_secs: seconds.default(30).describe('How long it may take to start, and to list its tools'),
  idle_secs: seconds.default(300).describe('When an unused program is ended, or an unused URL listed again'),
};

/** `password` is the one that was written in `url`. */
export type McpSettings = z.output<z.ZodObject<typeof mcpSettings>> & { password?: string };

export function toolPolicy(
  { workspace, allow_tools, headers }: McpSettings,
  { name, secrets }: { name: string; secrets: string[] },
): ToolPolicy {
  let isAllowed: Promise<(path: string) => boolean> | undefined;
  return {
    workspace,
    allowed: allow_tools,
    withoutSecrets: secretMasker([...secrets, ...Object.values(headers)]),
    async allows(path) {
      isAllowed ??= import('../../model/globs.js').then(({ matcher }) => matcher(name, allow_tools, false));
      return (await isAllowed)(path);
    },
  };
}
