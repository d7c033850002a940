import { existsSync } from 'node:fs';
import { basename, delimiter, dirname, join, relative, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Argument, Command } from 'commander';
import { CONFIG_NAME, loadConfig, requireConfigFile } from '../../app/config/file.js';
import { PinaxError } from '../../model/errors.js';
import { awaitingTrust } from '../../operations/settings.js';
import { suggest } from '../../support/nearest.js';
import { note, printJson } from './output.js';
import { globalOptions } from './running.js';

interface Client {
  file: string;
  key: string;
  /** Whether a server's entry needs a `type` that names its transport. */
  needsType: boolean;
  /** How the client's configuration refers to the project folder. Absent if the client has no projects. */
  projectFolder?: string;
}

// biome-ignore lint/suspicious/noTemplateCurlyInString: the client fills it in
const WORKSPACE_FOLDER = '${workspaceFolder}';

const CLIENTS = new Map<string, Client>([
  ['claude-code', { file: '.mcp.json', key: 'mcpServers', needsType: true, projectFolder: '.' }],
  [
    'claude-desktop',
    { file: 'claude_desktop_config.json (Settings > Developer > Edit Config)', key: 'mcpServers', needsType: false },
  ],
  ['cursor', { file: '.cursor/mcp.json', key: 'mcpServers', needsType: false, projectFolder: WORKSPACE_FOLDER }],
  ['vscode', { file: '.vscode/mcp.json', key: 'servers', needsType: true, projectFolder: WORKSPACE_FOLDER }],
]);

export function connectCommand(): Command {
  const names = [...CLIENTS.keys()];
  return new Command('connect')
    .description('Print the MCP entry that connects a client to this catalog.')
    .addArgument(new Argument('<client>', `One of ${names.join(', ')}`))
    .action((name: string, _options: unknown, command: Command) => {
      const client = CLIENTS.get(name.toLowerCase());
      if (!client) throw new PinaxError('invalid_input', `There is no client "${name}".`, suggest(name, names));
      const file = requireConfigFile(globalOptions(command).config);
      const project = basename(file) === CONFIG_NAME ? dirname(file) : file;
      const root = repositoryOf(dirname(file)) ?? dirname(file);
      const entry = client.projectFolder
        ? portableEntry(client.projectFolder, relative(root, project))
        : localEntry(project);

      note(`Put this in ${client.projectFolder ? join(root, client.file) : client.file}:`);
      printJson({ [client.key]: { pinax: { type: client.needsType ? 'stdio' : undefined, ...entry } } });
      if (client.projectFolder && !isOnPath('pinax'))
        note('It needs the command `pinax`, which is not on your PATH. Run `npm install -g .` in the clone of Pinax.');
      const waiting = awaitingTrust(loadConfig({ project: file }));
      if (waiting) note(waiting);
    });
}

/** An entry without absolute paths, which a team can commit. */
function portableEntry(projectFolder: string, relativePath: string): { command: string; args: string[] } {
  const project = [projectFolder, ...relativePath.split(sep).filter(Boolean)].join('/');
  return { command: 'pinax', args: ['serve', '--project', project] };
}

/**
 * An entry with absolute paths, for a client without projects. Such a client starts servers from any folder and with
 * its own PATH, and the SQLite driver works only with the Node that it was built for.
 */
function localEntry(project: string): { command: string; args: string[] } {
  const main = fileURLToPath(new URL('./main.js', import.meta.url));
  return { command: process.execPath, args: [main, 'serve', '--project', project] };
}

function repositoryOf(folder: string): string | undefined {
  if (existsSync(join(folder, '.git'))) return folder;
  return folder === dirname(folder) ? undefined : repositoryOf(dirname(folder));
}

function isOnPath(command: string): boolean {
  return (process.env.PATH ?? '').split(delimiter).some((folder) => existsSync(join(folder, command)));
}
