import * as z from 'zod';
import { PinaxError } from '../../model/errors.js';
import type { ChatSettings } from './chat.js';
import { hostOf, request } from './request.js';

const TIMEOUT_MS = 20_000;

const size = z.number().optional().catch(undefined);
const listSchema = z.object({
  data: z
    .array(
      z.object({
        id: z.string(),
        max_model_len: size,
        max_input_tokens: size,
        context_length: size,
        meta: z.object({ n_ctx: size }).optional().catch(undefined),
      }),
    )
    // Ollama without any model.
    .nullable(),
});

export interface ModelListing {
  baseUrl: string;
  models: { name: string; contextTokens?: number }[];
}

/** Asks an endpoint for its models. People give its URL with and without `/v1`. */
export async function listModels(
  url: string,
  provider: ChatSettings['provider'],
  key: string | undefined,
  signal: AbortSignal,
): Promise<ModelListing> {
  const given = url.replace(/(?:\/chat\/completions|\/messages|\/models)?\/*$/, '');
  const headers: Record<string, string> =
    provider === 'anthropic'
      ? { 'x-api-key': key ?? 'none', 'anthropic-version': '2023-06-01' }
      : key
        ? { authorization: `Bearer ${key}` }
        : {};
  for (const baseUrl of given.endsWith('/v1') ? [given] : [`${given}/v1`, given]) {
    const query = provider === 'anthropic' ? '?limit=1000' : '';
    const list = await request(
      `${baseUrl}/models${query}`,
      { headers, signal, timeoutMs: TIMEOUT_MS },
      async (response) => {
        if ([401, 403].includes(response.status))
          throw new PinaxError(
            'unauthorized',
            `${hostOf(url)} ${key ? 'refused the key' : 'needs a key'}.`,
            'Name the variable that holds it: --key-variable NAME.',
          );
        return listSchema.safeParse(await response.json().catch(() => undefined)).data;
      },
    );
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
