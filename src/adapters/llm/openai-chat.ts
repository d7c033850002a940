import { BadRequestError, type OpenAI } from 'openai';
import { BASE_URLS, type ReplyChunk, type ReplyRequest, type StreamReply } from './chat.js';
import { openaiClient } from './openai-client.js';
import { hostOf } from './request.js';

const VARIED_TEMPERATURE = 0.7;
/** OpenAI's reasoning models, also under a gateway's prefix such as `openai/`. */
const REASONING_MODEL = /(?:^|\/)(?:o\d|gpt-[5-9])/;
/** OpenAI serves these models only through its Responses API. */
const RESPONSES_MODEL = /codex|-pro\b/;

export function openaiChat(baseUrl: string, key: string | undefined, model: string): StreamReply {
  const client = openaiClient(baseUrl, key);
  const isOpenai = hostOf(baseUrl) === hostOf(BASE_URLS.openai);
  if (isOpenai && RESPONSES_MODEL.test(model)) return (request) => streamResponse(client, model, request);

  // Reasoning models refuse `max_tokens` and `temperature`. But local servers such as Ollama ignore `max_completion_tokens`,
  // and small models need a temperature of 0. All of OpenAI's own models accept the form for reasoning models.
  let isReasoning = isOpenai || REASONING_MODEL.test(model);

  async function start(request: ReplyRequest): Promise<AsyncIterable<OpenAI.ChatCompletionChunk>> {
    const { messages, maxTokens, isVaried, signal } = request;
    const limits = isReasoning
      ? { max_completion_tokens: maxTokens }
      : { max_tokens: maxTokens, temperature: isVaried ? VARIED_TEMPERATURE : 0 };
    try {
      return await client.chat.completions.create({ model, messages, stream: true, ...limits }, { signal });
    } catch (error) {
      // Azure and other gateways can serve a reasoning model under any name.
      if (!('max_tokens' in limits && isUnsupportedParameter(error))) throw error;
      isReasoning = true;
      return start(request);
    }
  }

  return async function* (request) {
    for await (const chunk of await start(request)) {
      // Compatible servers leave out fields that the SDK's types promise, and some send thinking as a list in `content`.
      const choice = chunk.choices?.[0];
      const content = choice?.delta?.content;
      yield { text: typeof content === 'string' ? content : '', ending: endingOf(choice?.finish_reason) };
    }
  };
}

function endingOf(finishReason: string | null | undefined): ReplyChunk['ending'] {
  if (!finishReason) return undefined;
  return finishReason === 'length' ? 'cut' : 'complete';
}

function isUnsupportedParameter(error: unknown): boolean {
  return (
    error instanceof BadRequestError &&
    ['unsupported_parameter', 'unsupported_value'].includes(error.code ?? '') &&
    ['max_tokens', 'temperature'].includes(error.param ?? '')
  );
}

async function* streamResponse(
  client: OpenAI,
  model: string,
  { messages, maxTokens, signal }: ReplyRequest,
): AsyncIterable<ReplyChunk> {
  const events = await client.responses.create(
    // Unlike chat completions, this API stores prompts and replies unless it is told not to.
    { model, input: messages, max_output_tokens: maxTokens, store: false, stream: true },
    { signal },
  );
  for await (const event of events) {
    if (event.type === 'error') throw new Error(event.message);
    if (event.type === 'response.failed') throw new Error(event.response.error?.message ?? 'it gave no reason');

    if (event.type === 'response.output_text.delta') yield { text: event.delta };
    else if (event.type === 'response.completed') yield { ending: 'complete' };
    else if (event.type === 'response.incomplete') yield { ending: 'cut' };
    else yield {};
  }
}
