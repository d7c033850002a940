import * as z from 'zod';

export const BASE_URLS = { openai: 'https://api.openai.com/v1', anthropic: 'https://api.anthropic.com' };

export const chatSettingsSchema = z.strictObject({
  provider: z.enum(['openai', 'anthropic']).describe('`openai` takes any compatible endpoint'),
  model: z.string().min(1).describe('Its name'),
  base_url: z.string().min(1).optional().describe("Default: the provider's own"),
  api_key: z.string().optional().describe('Where it needs one'),
  context_tokens: z
    .int()
    .min(2000)
    .max(10_000_000)
    .default(4096)
    .describe('How much the server takes, prompt and reply together'),
  timeout_secs: z.number().positive().max(3600).default(120).describe('How long it may be silent, as while it loads'),
});
export type ChatSettings = z.output<typeof chatSettingsSchema>;

export interface Message {
  role: 'system' | 'user' | 'assistant';
  content: string;
}

export interface ReplyOptions {
  signal: AbortSignal;
  /** For a model that has repeated itself. */
  isVaried?: boolean;
  /** Ends the reply as soon as it holds what was asked for. */
  isEnough?(text: string): boolean;
}

export interface Reply {
  /** Without its thinking. */
  text: string;
  /** Whether it ran into the limit on its length. */
  isCut: boolean;
}

export interface Chat {
  name: string;
  /** The most that a prompt may take, by `promptMeasure`. */
  maxPromptTokens: number;
  reply(messages: Message[], options: ReplyOptions): Promise<Reply>;
}

/** A chat model as one process has configured it. */
export interface ConfiguredChat {
  /** Equal for the same model at the same place. */
  id: string;
  /** Whether it waits for `pinax trust`. */
  open(): Promise<Chat>;
}

/** Some templates open the thinking in the prompt, so that only its end is in the reply. */
export function withoutThinking(text: string): string {
  return (text.split(/<\/think(?:ing)?>/).at(-1) ?? '').replace(/<think(?:ing)?>.*/s, '').trim();
}
