import { Command, Option } from 'commander';
import { VERSION } from '../../model/version.js';
import { auditLog } from '../../operations/audit-log.js';
import type { Operation } from '../../operations/operation.js';
import { OPERATIONS } from '../../operations/registry.js';
import { connectCommand } from './connect-command.js';
import { exportCommand } from './export-command.js';
import { migrateCommand } from './migrate-command.js';
import { modelCommand } from './model-command.js';
import { operationCommand } from './operation-command.js';
import { queryCommand } from './query-command.js';
import { serveCommand, watchCommand } from './serve-commands.js';
import { addCommand, removeCommand } from './source-commands.js';
import { trustCommand } from './trust-command.js';

/** These write files, and so have flags beyond their inputs. */
const OWN_COMMANDS: Record<string, () => Command> = { query: queryCommand, export: exportCommand };

/** Making a command's flags takes time, so an operation that is named first on the command line is the only one made. */
export function createProgram(firstArgument?: string): Command {
  const operations = [...Object.values(OPERATIONS), auditLog] as Operation[];
  const named = operations.filter(({ command }) => command === firstArgument);
  const program = new Command('pinax')
    .description(
      "One self-updating catalog of a team's database schemas, Markdown knowledge and MCP tools, for AI agents.",
    )
    .version(VERSION)
    .option(
      '--config <file>',
      'The configuration, trusted as it now stands. Default: the nearest pinax.yaml, from this folder upward',
    )
    .addOption(
      new Option('--project <path>', 'The folder to look from, or the file itself. This does not trust it').conflicts(
        'config',
      ),
    )
    .option('--json', 'Print the result as JSON')
    .configureHelp({ showGlobalOptions: true });
  const commands = [
    addCommand(),
    removeCommand(),
    trustCommand(),
    connectCommand(),
    modelCommand(),
    migrateCommand(),
    serveCommand(),
    watchCommand(),
    ...(named.length > 0 ? named : operations).map(
      (operation) => OWN_COMMANDS[operation.command]?.() ?? operationCommand(operation),
    ),
  ];
  // `main` prints usage errors, in the form that every other failure has.
  for (const command of [program, ...commands]) command.exitOverride().configureOutput({ outputError: () => {} });
  for (const command of commands) program.addCommand(command.configureHelp({ showGlobalOptions: true }));
  return program;
}
