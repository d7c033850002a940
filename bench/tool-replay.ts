import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { createMcpHandler, Server, type Tool } from '@modelcontextprotocol/server';
import { groupBy } from '../src/support/records.js';

export interface Replay {
  tools: (Tool & { server: string })[];
  /** One for each server, by its place in the file. */
  sources: Record<string, { type: 'mcp'; url: string }>;
  sourceOf(server: string): string;
  close(): void;
}

/** Lists a data set's recorded tools over Streamable HTTP, each server at a URL of its own. They can't be called. */
export async function replayTools(file: string): Promise<Replay> {
  const tools: Replay['tools'] = JSON.parse(readFileSync(file, 'utf8'));
  const servers = [...groupBy(tools, ({ server }) => server)];
  const { fetch } = createMcpHandler(({ requestInfo }) => {
    const [name = '', own = []] = servers[Number(requestInfo?.url.split('/').at(-1))] ?? [];
    const server = new Server({ name, version: '1' }, { capabilities: { tools: {} } });
    server.setRequestHandler('tools/list', () => ({
      tools: own.map(({ name, description, inputSchema }) => ({
        name,
        description: description ?? '',
        inputSchema: { ...inputSchema, type: 'object' as const },
      })),
    }));
    return server;
  });
  const http = createServer(getRequestListener((request) => fetch(request), { overrideGlobalObjects: false }));
  await once(http.listen(0, '127.0.0.1'), 'listening');
  const { port } = http.address() as AddressInfo;
  const names = new Map<string, string>();
  for (const [server] of servers) {
    const name = server.replace(/[^\w-]+/g, '-');
    names.set(server, [...names.values()].includes(name) ? `${name}-${names.size}` : name);
  }
  return {
    tools,
    sources: Object.fromEntries(
      [...names.values()].map((name, at) => [name, { type: 'mcp', url: `http://127.0.0.1:${port}/${at}` }]),
    ),
    sourceOf: (server) => names.get(server) ?? server,
    close: () => http.close().closeAllConnections(),
  };
}
