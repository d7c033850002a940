import * as z from 'zod';
import { PinaxError, TransientError } from '../../model/errors.js';
import { masking } from '../../support/masking.js';
import { oneLine, shorten } from '../../support/wording.js';
import { BASE_URLS } from './chat.js';
import { type Embedder, type EmbeddingSettings, MAX_BATCH } from './embedder.js';
import { request, TextRefused } from './request.js';

/** Leaves a local server time to load its model. */
const TIMEOUT_MS = 120_000;

const answerSchema = z.object({
  data: z.array(z.object({ index: z.number().default(0), embedding: z.array(z.number()).min(1) })),
});

export function openaiEmbedder({ base_url = BASE_URLS.openai, model, api_key }: EmbeddingSettings): Embedder {
  const withoutKey = masking(api_key ? [api_key] : []);

  async function vectorsIn(response: Response, count: number): Promise<number[][]> {
    if (!response.ok) {
      const message = `The endpoint answered ${response.status}: ${shorten(oneLine(withoutKey(await response.text())), 300)}`;
      if (TextRefused.STATUSES.includes(response.status)) throw new TextRefused('no_model', message);
      throw response.status === 429 || response.status >= 500
        ? new TransientError(message)
        : new PinaxError('no_model', message);
    }
    const { data } = answerSchema.safeParse(await response.json().catch(() => undefined)).data ?? {};
    if (data?.length !== count || data.some(({ embedding }) => embedding.length !== data[0]?.embedding.length))
      throw new PinaxError('no_model', "The endpoint's answer is not one vector for each text. Check `base_url`.");
    return data.sort((a, b) => a.index - b.index).map(({ embedding }) => embedding);
  }

  return {
    batchSize: MAX_BATCH,
    embed: (input, signal) =>
      request(
        `${base_url.replace(/\/+$/, '')}/embeddings`,
        {
          method: 'POST',
          headers: {
            'content-type': 'application/json',
            ...(api_key && { authorization: `Bearer ${api_key.trim()}` }),
          },
          body: JSON.stringify({ model, input, encoding_format: 'float' }),
          signal,
          timeoutMs: TIMEOUT_MS,
        },
        (response) => vectorsIn(response, input.length),
      ),
    close: async () => {},
  };
}
