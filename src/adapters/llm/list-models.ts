import * as z from 'zod';
import { PinaxError } from '../../model/errors.js';
import type { ChatSettings } from './chat.js';
import { hostOf, request, statusOf } from './request.js';

const TIMEOUT_MS = 20_000;

const size = z.number().optional().catch(undefined);
const listSchema = z.object({
  data: z
    .array(
      // Each kind of server reports the size of the context under a name of its own.
      z.object({
        id: z.string(),
        max_model_len: size,
        max_input_tokens: size,
        context_length: size,
        meta: z.object({ n_ctx: size }).optional().catch(undefined),
      }),
    )
    // Ollama sends null while it has no model.
    .nullable(),
});

type FetchList = (baseUrl: string, key: string | undefined, signal: AbortSignal) => Promise<Response>;

/** These return the raw response, because the SDKs would take any web page for an empty list. */
const FETCH_LIST: Record<ChatSettings['provider'], FetchList> = {
  async openai(baseUrl, key, signal) {
    const { openaiClient } = await import('./openai-client.js');
    return openaiClient(baseUrl, key).models.list({ signal }).asResponse();
  },
  async anthropic(baseUrl, key, signal) {
    const { anthropicClient } = await import('./anthropic-client.js');
    return anthropicClient(baseUrl, key).models.list({ limit: 1000 }, { signal }).asResponse();
  },
};

export interface ModelListing {
  /** The form of the URL that answered. */
  baseUrl: string;
  models: { name: string; contextTokens?: number }[];
}

/** Asks an endpoint for its models. The URL may be given with or without `/v1`. */
export async function listModels(
  url: string,
  provider: ChatSettings['provider'],
  key: string | undefined,
  signal: AbortSignal,
): Promise<ModelListing> {
  /** Returns undefined if there is no list at this URL. */
  async function listAt(baseUrl: string, limited: AbortSignal): Promise<z.output<typeof listSchema> | undefined> {
    try {
      const response = await FETCH_LIST[provider](baseUrl, key, limited);
      return listSchema.safeParse(await response.json().catch(() => undefined)).data;
    } catch (error) {
      const status = statusOf(error);
      if (status === undefined) throw error;
      if (status !== 401 && status !== 403) return undefined;
      throw new PinaxError(
        'unauthorized',
        `${hostOf(url)} ${key ? 'refused the key' : 'needs a key'}.`,
        'Name the variable that holds it: --key-variable NAME.',
      );
    }
  }

  const given = url.replace(/(?:\/chat\/completions|\/messages|\/models)?\/*$/, '');
  for (const baseUrl of given.endsWith('/v1') ? [given] : [`${given}/v1`, given]) {
    const list = await request(baseUrl, { signal, timeoutMs: TIMEOUT_MS, key }, (limited) => listAt(baseUrl, limited));
    if (!list) continue;
    const models = (list.data ?? []).map((model) => ({
      name: model.id,
      contextTokens: model.max_model_len ?? model.max_input_tokens ?? model.context_length ?? model.meta?.n_ctx,
    }));
    return { baseUrl, models };
  }
  throw new PinaxError(
    'not_found',
    `${hostOf(url)} lists no models there.`,
    'Give a URL such as http://localhost:11434/v1.',
  );
}
