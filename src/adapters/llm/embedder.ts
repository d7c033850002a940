import * as z from 'zod';

export const DEFAULT_LOCAL_MODEL = 'Xenova/all-MiniLM-L6-v2';

export const embeddingSettingsSchema = z
  .strictObject({
    provider: z
      .enum(['local', 'openai'])
      .describe('`local` runs the model itself, and `openai` takes any compatible endpoint'),
    model: z
      .string()
      .min(1)
      .optional()
      .describe(
        `Its name. For \`local\`, on Hugging Face or as a folder such as ./model. Default: ${DEFAULT_LOCAL_MODEL}`,
      ),
    base_url: z.string().min(1).optional().describe("For `openai`. Default: OpenAI's own"),
    api_key: z.string().optional().describe('For `openai`, where it needs one'),
  })
  .superRefine(({ provider, model, ...endpoint }, context) => {
    if (provider === 'openai' && !model) context.addIssue({ code: 'custom', path: ['model'], message: 'is missing' });
    for (const key of provider === 'local' ? Object.keys(endpoint) : [])
      context.addIssue({ code: 'custom', path: [key], message: 'is only for the provider openai' });
  });
export type EmbeddingSettings = z.output<typeof embeddingSettingsSchema>;

/** The most that text-embeddings-inference takes by default. */
export const MAX_BATCH = 32;

/** Turns texts into vectors that lie close where the texts mean much the same. */
export interface Embedder {
  /** How many texts it likes to get at once, when there are many. */
  batchSize: number;
  embed(texts: string[], signal: AbortSignal): Promise<ArrayLike<number>[]>;
  close(): Promise<void>;
}

/** An embedding model as one process has configured it. */
export interface ConfiguredEmbedder {
  /** Equal where the vectors are. */
  id: string;
  isLocal: boolean;
  /** Changes with its secrets too, so it is never stored. */
  revision: string;
  /** Whether it waits for `pinax trust`. */
  open(signal: AbortSignal): Promise<Embedder>;
}
