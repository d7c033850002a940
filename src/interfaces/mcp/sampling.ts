import {
  type CreateMessageResult,
  type CreateMessageResultWithTools,
  inputRequired,
  inputResponse,
  type Server,
  type ServerContext,
} from '@modelcontextprotocol/server';
import type { OperationCallOptions } from '../../operations/operation.js';

/** Ends a call, which a current client then makes again with its model's reply. */
export class InputNeeded extends Error {
  constructor(readonly result: ReturnType<typeof inputRequired>) {
    super("The client's model has to reply first.");
  }
}

/** Nothing, unless the client offers sampling. */
export function borrowing(server: Server, { mcpReq }: ServerContext): OperationCallOptions['borrowModel'] {
  const declared: Record<string, unknown> | undefined = mcpReq.envelope;
  const capabilities = Object(
    declared?.['io.modelcontextprotocol/clientCapabilities'] ?? server.getClientCapabilities(),
  );
  if (!capabilities.sampling) return undefined;
  return async ({ key, prompt, maxTokens }) => {
    const request = {
      maxTokens,
      messages: [{ role: 'user' as const, content: { type: 'text' as const, text: prompt } }],
    };
    // A user may decline, and the call then does without.
    if (!declared) return mcpReq.requestSampling(request, { signal: mcpReq.signal }).then(replyIn, () => undefined);
    if (!mcpReq.inputResponses)
      throw new InputNeeded(inputRequired({ inputRequests: { [key]: inputRequired.createMessage(request) } }));
    const response = inputResponse(mcpReq.inputResponses, key);
    return response.kind === 'sampling' ? replyIn(response.result) : undefined;
  };
}

function replyIn({ content, model }: CreateMessageResult | CreateMessageResultWithTools): {
  text: string;
  model: string;
} {
  const text = [content].flat().map((part) => (part?.type === 'text' ? part.text : ''));
  return { text: text.join(''), model: String(model) };
}
