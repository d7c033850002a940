import { relative, resolve } from 'node:path';
import { Command } from 'commander';
import type { NewSource } from '../config/edit.js';
import { CONFIG_NAME, findConfigFile, loadConfig, requireConfigFile } from '../config/file.js';
import { LOCAL_USER } from '../core/caller.js';
import { PinaxError } from '../core/errors.js';
import { scan } from '../operations/scan.js';
import { SOURCE_TYPES } from '../sources/registry.js';
import { suggest } from '../text/nearest.js';
import { counted } from '../text/wording.js';
import { runAndPrint } from './operation-command.js';
import { note, print, printJson } from './output.js';
import { globalOptions, withApp } from './running.js';

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function addCommand(): Command {
  return new Command('add')
    .description(`Add a source to ${CONFIG_NAME}, and scan it.`)
    .argument('<target>', `One of: ${SOURCE_TYPES.map((type) => type.takes).join(', ')}`)
    .option('--name <name>', "The first part of its entries' paths. Default: from the target")
    .option('--type <type>', `One of ${SOURCE_TYPES.map((type) => type.name).join(', ')}. Default: from the target`)
    .option('--profile', "Sample a database's tables for their few distinct values. Default: only for a file")
    .option('--no-profile', 'Never read its rows')
    .option('--include <glob>', 'Catalog only the paths that match. Repeatable', collect)
    .option('--exclude <glob>', 'Leave out the paths that match. Repeatable', collect)
    .action(async (target: string, options: Omit<NewSource, 'target'>, command: Command) => {
      const { config, json } = globalOptions(command);
      const file = resolve(config ?? findConfigFile() ?? CONFIG_NAME);
      const { addSource } = await import('../config/edit.js');
      const name = await addSource(file, {
        target,
        ...options,
        ask: process.stdin.isTTY ? (await import('./questions.js')).questions : undefined,
      });
      note(`The source ${name} is in ${relative('.', file)}.`);
      await withApp(loadConfig(config), async (app) => {
        await runAndPrint(app, scan, { sources: [name] }, { json });
        if (process.exitCode || (await app.context(LOCAL_USER).reader([name]).entryCounts()).length > 0) return;
        note(
          `Found nothing to catalog in ${name}. Check the target and any globs, or undo this with \`pinax remove ${name}\`.`,
        );
      });
    });
}

export function removeCommand(): Command {
  return new Command('remove')
    .description(`Take a source out of ${CONFIG_NAME}, and delete its entries from the catalog.`)
    .argument('<name>')
    .action(async (name: string, _options: unknown, command: Command) => {
      const { config: named, json } = globalOptions(command);
      const file = requireConfigFile(named);
      const names = loadConfig(named).sources.map((source) => source.name);
      const { removeSource } = await import('../config/edit.js');
      if (names.includes(name)) removeSource(file, name);
      const entries = await withApp(loadConfig(named), (app) => app.forgetSource(name));
      if (entries === undefined && !names.includes(name))
        throw new PinaxError('not_found', `There is no source "${name}".`, suggest(name, names));
      if (json) printJson({ source: name, deleted: entries ?? 0 });
      else print(`Removed ${name} and its ${counted(entries ?? 0, 'entry', 'entries')}.`);
    });
}
