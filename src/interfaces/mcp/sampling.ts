import {
  type CreateMessageResult,
  type CreateMessageResultWithTools,
  inputRequired,
  inputResponse,
  type Server,
  type ServerContext,
} from '@modelcontextprotocol/server';
import type { OperationCallOptions } from '../../operations/operation.js';

/**
 * Thrown to end a call that needs the client's model. A current client then repeats the call with the model's reply.
 */
export class InputNeeded extends Error {
  constructor(readonly result: ReturnType<typeof inputRequired>) {
    super("The client's model has to reply first.");
  }
}

/** Returns a function that prompts the client's model, or undefined if the client does not offer MCP sampling. */
export function clientSampler(server: Server, { mcpReq }: ServerContext): OperationCallOptions['borrowModel'] {
  const envelope: Record<string, unknown> | undefined = mcpReq.envelope;
  const capabilities = Object(
    envelope?.['io.modelcontextprotocol/clientCapabilities'] ?? server.getClientCapabilities(),
  );
  if (!capabilities.sampling) return undefined;
  return async ({ key, prompt, maxTokens }) => {
    const request = {
      maxTokens,
      messages: [{ role: 'user' as const, content: { type: 'text' as const, text: prompt } }],
    };
    // Old clients send no envelope, and answer a sampling request during the call. If the user declines, the call goes
    // on without a reply.
    if (!envelope) return mcpReq.requestSampling(request, { signal: mcpReq.signal }).then(toReply, () => undefined);
    if (!mcpReq.inputResponses)
      throw new InputNeeded(inputRequired({ inputRequests: { [key]: inputRequired.createMessage(request) } }));
    const response = inputResponse(mcpReq.inputResponses, key);
    return response.kind === 'sampling' ? toReply(response.result) : undefined;
  };
}

function toReply({ content, model }: CreateMessageResult | CreateMessageResultWithTools): {
  text: string;
  model: string;
} {
  const text = [content].flat().map((part) => (part?.type === 'text' ? part.text : ''));
  return { text: text.join(''), model: String(model) };
}
