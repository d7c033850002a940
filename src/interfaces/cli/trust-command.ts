import { Command } from 'commander';
import { loadConfig, requireConfigFile } from '../../app/config/file.js';
import { granted, writeGrants } from '../../app/config/trust-record.js';
import { lines, listed } from '../../support/wording.js';
import { print, printJson } from './output.js';
import { globalOptions } from './running.js';

export function trustCommand(): Command {
  return new Command('trust')
    .description(
      'Vouch for the configuration as it now stands: its programs, servers, variables, tokens and restrictions.',
    )
    .action((_options: unknown, command: Command) => {
      const { config, json } = globalOptions(command);
      const file = requireConfigFile(config);
      const { parts, waiting } = loadConfig({ project: file });
      writeGrants(file, granted(parts));
      if (json) return printJson({ trusted: file });
      print(
        lines(`${file} is trusted as it now stands.`, waiting.length > 0 && `Now in force: ${listed(waiting, 100)}.`),
      );
    });
}
