import { serveStdio } from '@modelcontextprotocol/server/stdio';
import type { App } from '../../app/app.js';
import { LOCAL_USER } from '../../model/caller.js';
import { messageOf } from '../../model/errors.js';
import { createMcpServer } from './server.js';
import { ExactStdioTransport } from './stdio-transport.js';
import type { McpOptions } from './tool-list.js';

export function startStdioServer(
  app: App,
  options: McpOptions,
  log: (line: string) => void,
): { close(): Promise<void> } {
  const onerror = (error: unknown): void => log(messageOf(error));
  return serveStdio(
    () => {
      const server = createMcpServer(app, LOCAL_USER, options);
      const announce = (): void => void server.sendToolListChanged().catch(onerror);
      app.reloadListeners.add(announce);
      server.onclose = () => app.reloadListeners.delete(announce);
      return server;
    },
    { onerror, transport: new ExactStdioTransport() },
  );
}
