import { setTimeout as sleep } from 'node:timers/promises';
import { PinaxError } from '../../model/errors.js';
import { secretMasker } from '../../support/masking.js';
import { oneLine, shorten } from '../../support/wording.js';
import {
  BASE_URLS,
  type Chat,
  type ChatSettings,
  type Message,
  type Reply,
  type ReplyOptions,
  type StreamReply,
  withoutThinking,
} from './chat.js';
import { hostOf, rootCauseOf, statusOf, TextRefused } from './request.js';

const RETRIES = 2;
const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 20_000;
const MAX_REPLY_TOKENS = 8192;
/** A reply with more characters than this for each allowed token comes from a server that ignores the limit. */
const MAX_CHARS_PER_TOKEN = 10;

type Provider = (baseUrl: string, key: string | undefined, model: string) => StreamReply;

const PROVIDERS: Record<ChatSettings['provider'], () => Promise<Provider>> = {
  openai: async () => (await import('./openai-chat.js')).openaiChat,
  anthropic: async () => (await import('./anthropic-chat.js')).anthropicChat,
};

/** Adds what all providers share to a provider's stream: the limits on silence and length, retries, and error messages. */
export function streamingChat(settings: ChatSettings): Chat {
  const { provider, model, base_url = BASE_URLS[provider], api_key, context_tokens, timeout_secs } = settings;
  const host = hostOf(base_url);
  const maxTokens = Math.min(MAX_REPLY_TOKENS, Math.floor(context_tokens / 4));
  let loading: Promise<StreamReply> | undefined;

  async function reply(messages: Message[], options: ReplyOptions): Promise<Reply> {
    loading ??= PROVIDERS[provider]().then((connect) => connect(base_url, api_key, model));
    const stream = await loading;
    for (let failures = 0; ; failures++) {
      try {
        return await readReply(stream, messages, options);
      } catch (error) {
        options.signal.throwIfAborted();
        if (error instanceof PinaxError) throw error;
        if (failures === RETRIES || !isRetryable(error)) throw explain(error);
        await sleep(retryDelayMs(error, failures), undefined, { signal: options.signal });
      }
    }
  }

  async function readReply(stream: StreamReply, messages: Message[], options: ReplyOptions): Promise<Reply> {
    const { isVaried = false, isEnough } = options;
    const stop = new AbortController();
    const signal = AbortSignal.any([options.signal, stop.signal]);
    const silence = setTimeout(() => {
      const message = `${host} was silent for ${timeout_secs} s.`;
      stop.abort(new PinaxError('timeout', message, "Raise the model's `timeout_secs`."));
    }, timeout_secs * 1000);

    let text = '';
    try {
      let ending: string | undefined;
      for await (const chunk of stream({ messages, maxTokens, isVaried, signal })) {
        silence.refresh();
        text += chunk.text ?? '';
        ending = chunk.ending ?? ending;
        if (text.length > maxTokens * MAX_CHARS_PER_TOKEN) return { text: withoutThinking(text), isCut: true };
        if (isEnough?.(withoutThinking(text))) return { text: withoutThinking(text), isCut: false };
      }
      // The SDKs end an aborted stream without an error.
      signal.throwIfAborted();
      if (!ending) throw new Error('its reply broke off');
      return { text: withoutThinking(text), isCut: ending === 'cut' };
    } catch (error) {
      throw stop.signal.reason ?? error;
    } finally {
      clearTimeout(silence);
      stop.abort();
    }
  }

  function explain(error: unknown): PinaxError {
    const cause = shorten(oneLine(secretMasker([api_key?.trim() ?? ''])(rootCauseOf(error))), 1000);
    const ErrorType = TextRefused.STATUSES.includes(statusOf(error) ?? 0) ? TextRefused : PinaxError;
    return new ErrorType('source_unavailable', `The model at ${host} failed: ${cause}`);
  }

  return { name: model, maxPromptTokens: context_tokens - maxTokens, reply };
}

/** An error without a status is a fault of the network, or a stream that broke off. */
function isRetryable(error: unknown): boolean {
  const status = statusOf(error);
  return status === undefined || status >= 500 || [408, 409, 429].includes(status);
}

function retryDelayMs(error: unknown, failures: number): number {
  const requestedMs = Number(Object(error).headers?.get?.('retry-after')) * 1000;
  return Math.min(LONGEST_RETRY_MS, requestedMs || FIRST_RETRY_MS * 2 ** failures);
}
