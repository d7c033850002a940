import { type CallToolResult, McpServer, type StandardSchemaWithJSON } from '@modelcontextprotocol/server';
import type { z } from 'zod';
import type { App } from '../app.js';
import type { Caller } from '../core/caller.js';
import { PinaxError } from '../core/errors.js';
import { VERSION } from '../core/version.js';
import { compactSchema } from '../operations/json-schema.js';
import { OPERATION_LIST } from '../operations/registry.js';

const INSTRUCTIONS =
  "Pinax catalogs this team's database schemas and Markdown knowledge. Start with `search`, then read what it found " +
  'with `get_section` or `get_document`, and get rows with `run_query`. Prefer pages that are human-reviewed, and neither stale nor deprecated.';

export interface McpOptions {
  /** Also send each result as an object. Some hosts then show the model only that, which costs more tokens. */
  structured: boolean;
}

export function createMcpServer(app: App, caller: Caller, { structured }: McpOptions): McpServer {
  const server = new McpServer({ name: 'pinax', version: VERSION }, { instructions: INSTRUCTIONS });
  const { sources } = app.context(caller).config;
  for (const [name, operation] of OPERATION_LIST) {
    if (operation.stream || (operation.needs && !sources.some(operation.needs))) continue;
    const definition = {
      description: operation.description,
      inputSchema: describedOnly(operation.input, 'input'),
      outputSchema: structured ? describedOnly(operation.output, 'output') : undefined,
      annotations: operation.writes ? { destructiveHint: false, idempotentHint: true } : { readOnlyHint: true },
    };
    server.registerTool(name, definition, async (input: unknown, { mcpReq }): Promise<CallToolResult> => {
      try {
        const result = await app.run(name, input, caller, mcpReq.signal);
        return {
          content: [{ type: 'text', text: operation.render(result) }],
          ...(structured && { structuredContent: result }),
        };
      } catch (error) {
        if (!(error instanceof PinaxError)) throw error;
        return { isError: true, content: [{ type: 'text', text: JSON.stringify({ error }) }] };
      }
    });
  }
  return server;
}

/** The operation checks its own input, so that a mistake gets the same message here as everywhere else. */
function describedOnly(schema: z.ZodType, io: 'input' | 'output'): StandardSchemaWithJSON {
  const describe = (): Record<string, unknown> => compactSchema(schema, io);
  return {
    '~standard': {
      version: 1,
      vendor: 'pinax',
      validate: (value) => ({ value }),
      jsonSchema: { input: describe, output: describe },
    },
  };
}
