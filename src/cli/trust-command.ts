import { Command } from 'commander';
import { loadConfig, readConfigText, requireConfigFile } from '../config/file.js';
import { trust } from '../config/trust.js';
import { print, printJson } from './output.js';
import { globalOptions } from './running.js';

export function trustCommand(): Command {
  return new Command('trust')
    .description('Let the configuration, as it now stands, start programs, use the network and read variables.')
    .action((_options: unknown, command: Command) => {
      const { config, json } = globalOptions(command);
      const file = requireConfigFile(config);
      loadConfig(config);
      trust(file, readConfigText(file));
      if (json) printJson({ trusted: file });
      else print(`${file} is trusted until someone edits it.`);
    });
}
