import { once } from 'node:events';
import { Command } from 'commander';
import { loadConfig } from '../config/file.js';
import { LOCAL_USER } from '../core/caller.js';
import { messageOf, PinaxError } from '../core/errors.js';
import { OPERATIONS } from '../operations/registry.js';
import { note, print } from './output.js';
import { globalOptions, interrupted, leaveWebAssemblyUnoptimized, scanning, withApp } from './running.js';

export function serveCommand(): Command {
  return new Command('serve')
    .description('Serve MCP on standard input and output. Answers at once, and keeps the catalog current meanwhile.')
    .argument(
      '[targets...]',
      "Folders, database files and URLs to serve without a configuration, from the user's cache folder",
    )
    .option('--structured', 'Also send each result as an object, with an output schema')
    .action(async (targets: string[], { structured = false }: { structured?: boolean }, command: Command) => {
      const named = globalOptions(command).config;
      if (named && targets.length > 0)
        throw new PinaxError('invalid_input', 'Give either targets or --config, not both.');
      const [{ serveStdio }, { createMcpServer }, { configForTargets }] = await Promise.all([
        import('@modelcontextprotocol/server/stdio'),
        import('../mcp/server.js'),
        import('../config/targets.js'),
        leaveWebAssemblyUnoptimized(),
      ]);
      await withApp(
        targets.length > 0 ? await configForTargets(targets) : loadConfig(named),
        async (app) => {
          const ended = Promise.race([once(process.stdin, 'end'), once(process.stdin, 'close'), interrupted()]);
          app.sync.on('warning', note);
          const server = serveStdio(() => createMcpServer(app, LOCAL_USER, { structured }), {
            onerror: (error) => note(messageOf(error)),
          });

          await app.keepCurrent();
          await ended;
          await server.close();
        },
        { mayBlock: false },
      );
    });
}

export function watchCommand(): Command {
  return new Command('watch')
    .description('Scan, then keep the catalog current and print each change, until interrupted.')
    .action(async (_options: unknown, command: Command) => {
      const { config, json } = globalOptions(command);
      await withApp(loadConfig(config), async (app) => {
        const result = await scanning(app, () => app.run('scan', {}, LOCAL_USER));
        note(OPERATIONS.scan.render(result));
        const ended = interrupted();
        app.sync.on('warning', note);
        app.sync.on('change', (change) => print(json ? JSON.stringify(change) : `${change.change} ${change.path}`));
        await app.keepCurrent();
        note('Watching for changes.');
        await ended;
      });
    });
}
