import { setTimeout as sleep } from 'node:timers/promises';
import type { BaseChatModel } from '@langchain/core/language_models/chat_models';
import { messageOf, PinaxError } from '../../model/errors.js';
import { masking } from '../../support/masking.js';
import { oneLine, shorten } from '../../support/wording.js';
import {
  BASE_URLS,
  type Chat,
  type ChatSettings,
  type Message,
  type Reply,
  type ReplyOptions,
  withoutThinking,
} from './chat.js';
import { hostOf, TextRefused } from './request.js';
import { untraced } from './untraced.js';

const RETRIES = 2;
const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 20_000;
const MAX_REPLY_TOKENS = 8192;
const VARIED_TEMPERATURE = 0.7;

export function langchainChat(settings: ChatSettings): Chat {
  const { provider, model, base_url = BASE_URLS[provider], api_key, context_tokens, timeout_secs } = settings;
  const host = hostOf(base_url);
  const maxTokens = Math.min(MAX_REPLY_TOKENS, Math.floor(context_tokens / 4));

  async function client(isVaried = false): Promise<BaseChatModel> {
    // Without a key of ours, the clients would send one from the environment to any endpoint.
    const common = { model, maxTokens, maxRetries: 0, apiKey: api_key?.trim() || 'none' };
    if (provider === 'anthropic') {
      const { ChatAnthropic } = await import('@langchain/anthropic');
      return new ChatAnthropic({
        ...common,
        anthropicApiUrl: base_url.replace(/\/v1\/*$/, ''),
        clientOptions: { authToken: null, maxRetries: 0 },
      });
    }
    const { ChatOpenAI, ChatOpenAICompletions } = await import('@langchain/openai');
    const configuration = { baseURL: base_url };
    // OpenAI's own reasoning models refuse a temperature, and only OpenAI has the route that some of them need.
    if (host === hostOf(BASE_URLS.openai)) return new ChatOpenAI({ ...common, configuration });
    return new ChatOpenAICompletions({
      ...common,
      configuration,
      streamUsage: false,
      temperature: isVaried ? VARIED_TEMPERATURE : 0,
    });
  }

  async function stream(messages: Message[], { signal, isVaried, isEnough }: ReplyOptions): Promise<Reply> {
    const chat = await client(isVaried);
    const stop = new AbortController();
    const silence = setTimeout(
      () =>
        stop.abort(
          new PinaxError('timeout', `${host} was silent for ${timeout_secs} s.`, "Raise the model's `timeout_secs`."),
        ),
      timeout_secs * 1000,
    );
    let [text, ending] = ['', ''];
    try {
      const turns = messages.map(({ role, content }): [string, string] => [role, content]);
      for await (const chunk of await chat.stream(turns, { signal: AbortSignal.any([signal, stop.signal]) })) {
        silence.refresh();
        text += chunk.text;
        const about: Record<string, unknown> = { ...chunk.additional_kwargs, ...chunk.response_metadata };
        ending = String(about.finish_reason ?? about.stop_reason ?? about.status ?? ending);
        // For a server that ignores the limit.
        if (text.length > maxTokens * 10) ending = 'length';
        else if (isEnough?.(withoutThinking(text))) ending = 'enough';
        else continue;
        break;
      }
      stop.signal.throwIfAborted();
      if (!ending) throw new Error('its reply broke off');
      return { text: withoutThinking(text), isCut: ['length', 'max_tokens', 'incomplete'].includes(ending) };
    } catch (error) {
      throw stop.signal.reason ?? error;
    } finally {
      clearTimeout(silence);
      stop.abort();
    }
  }

  async function reply(messages: Message[], options: ReplyOptions): Promise<Reply> {
    for (let failures = 0; ; failures++) {
      try {
        return await untraced(() => stream(messages, options));
      } catch (error) {
        options.signal.throwIfAborted();
        if (error instanceof PinaxError) throw error;
        const { status = 500, headers } = Object(error);
        if (failures === RETRIES || (status < 500 && ![408, 409, 429].includes(status)))
          throw new (TextRefused.STATUSES.includes(status) ? TextRefused : PinaxError)(
            'source_unavailable',
            `The model at ${host} failed: ${masking([api_key ?? ''])(causeOf(error))}`,
          );
        const asked = Number(headers?.get?.('retry-after')) * 1000;
        await sleep(Math.min(LONGEST_RETRY_MS, asked || FIRST_RETRY_MS * 2 ** failures), undefined, {
          signal: options.signal,
        });
      }
    }
  }

  return { name: model, maxPromptTokens: context_tokens - maxTokens, reply };
}

/** The innermost cause says most, and LangChain appends a link to its own docs. */
function causeOf(error: unknown): string {
  const { cause } = Object(error);
  return cause instanceof Error
    ? causeOf(cause)
    : shorten(oneLine(messageOf(error).replace(/\s+Troubleshooting URL.*/s, '')), 1000);
}
