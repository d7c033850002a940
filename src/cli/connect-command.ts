import { fileURLToPath } from 'node:url';
import { Argument, Command } from 'commander';
import { loadConfig, requireConfigFile } from '../config/file.js';
import { untrusted } from '../config/source-settings.js';
import { PinaxError } from '../core/errors.js';
import { suggest } from '../text/nearest.js';
import { note, printJson } from './output.js';
import { globalOptions } from './running.js';

interface Client {
  file: string;
  key: string;
  /** Whether its entries name their transport. */
  typed: boolean;
}

const CLIENTS = new Map<string, Client>([
  ['claude-code', { file: '.mcp.json in your project', key: 'mcpServers', typed: true }],
  [
    'claude-desktop',
    { file: 'claude_desktop_config.json (Settings > Developer > Edit Config)', key: 'mcpServers', typed: false },
  ],
  ['cursor', { file: '.cursor/mcp.json in your project or home folder', key: 'mcpServers', typed: false }],
  ['vscode', { file: '.vscode/mcp.json in your project', key: 'servers', typed: true }],
]);

export function connectCommand(): Command {
  const names = [...CLIENTS.keys()];
  return new Command('connect')
    .description('Print the MCP entry that connects a client to this catalog.')
    .addArgument(new Argument('<client>', `One of ${names.join(', ')}`))
    .action((name: string, _options: unknown, command: Command) => {
      const client = CLIENTS.get(name.toLowerCase());
      if (!client) throw new PinaxError('invalid_input', `There is no client "${name}".`, suggest(name, names));
      const { config } = globalOptions(command);
      const file = requireConfigFile(config);
      // The entry names the file, which trusts it.
      if (loadConfig(config).isUntrusted) throw untrusted();
      // Clients start servers from any folder and with their own PATH, and the SQLite driver is built for this Node.
      const args = [fileURLToPath(new URL('./main.js', import.meta.url)), 'serve', '--config', file];
      note(`Put this in ${client.file}:`);
      printJson({
        [client.key]: { pinax: { type: client.typed ? 'stdio' : undefined, command: process.execPath, args } },
      });
    });
}
