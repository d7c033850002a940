import { once } from 'node:events';
import { Command, InvalidArgumentError, Option } from 'commander';
import type { App } from '../../app/app.js';
import { loadConfig } from '../../app/config/file.js';
import { LOCAL_USER } from '../../model/caller.js';
import { PinaxError } from '../../model/errors.js';
import { OPERATIONS } from '../../operations/registry.js';
import { awaitingTrust } from '../../operations/settings.js';
import { tokenCounter } from '../../support/token-count.js';
import type { McpOptions } from '../mcp/tool-list.js';
import { note, print } from './output.js';
import { globalOptions, withApp } from './running.js';
import { interrupted } from './signals.js';
import { withScanSpinner } from './spinner.js';
import { leaveWebAssemblyUnoptimized } from './v8-flags.js';

const DEFAULTS = { host: '127.0.0.1', port: 7462 };

interface ServeOptions extends McpOptions {
  http?: boolean;
  host?: string;
  port?: number;
}

export function serveCommand(): Command {
  return new Command('serve')
    .description(
      'Serve MCP on standard input and output, or HTTP. Answers at once, and keeps the catalog current meanwhile.',
    )
    .argument(
      '[targets...]',
      "Folders, database files and URLs to serve without a configuration, from the user's cache folder",
    )
    .option('--http', 'Serve the page, MCP at /mcp, the API, breadcrumbs and events')
    .addOption(
      new Option('--host <address>', `Any but a loopback address needs a token. Default: ${DEFAULTS.host}`).implies({
        http: true,
      }),
    )
    .addOption(
      new Option('--port <number>', `0 takes a free one. Default: ${DEFAULTS.port}`)
        .argParser(parsePort)
        .implies({ http: true }),
    )
    .addOption(
      new Option('--tools <set>', 'Which MCP tools to list: all (the default), or core for the fewest tokens')
        .choices(['all', 'core'])
        .default('all'),
    )
    .option('--structured', 'Also send each result as an object, with an output schema', false)
    .option('--max-result-tokens <number>', 'Fit each MCP result to this size. Default: 25000', parseResultTokens)
    .action(async (targets: string[], options: ServeOptions, command: Command) => {
      const named = globalOptions(command).config;
      if ((typeof named === 'string' || named.project) && targets.length > 0)
        throw new PinaxError('invalid_input', 'Give either targets or a configuration, not both.');
      const { configForTargets } = await import('../../app/config/targets.js');
      const config = targets.length > 0 ? await configForTargets(targets) : loadConfig(named);
      if (!config.models.embeddings?.isLocal) await leaveWebAssemblyUnoptimized();
      await withApp(config, (app) => serve(app, options), { mayBlock: false, reportsTrust: true });
    });
}

async function serve(app: App, options: ServeOptions): Promise<void> {
  const endsOfInput = options.http ? [] : [once(process.stdin, 'end'), once(process.stdin, 'close')];
  const ended = Promise.race([...endsOfInput, interrupted()]);
  app.sync.on('warning', note);
  const server = options.http
    ? await serveHttp(app, options)
    : (await import('../mcp/stdio.js')).startStdioServer(app, options, note);
  try {
    await app.keepCurrent();
    if ('url' in server) note(`Pinax is at ${server.url}, and its MCP at ${server.url}/mcp`);
    const waiting = awaitingTrust(app.config);
    if (waiting) note(waiting);
    await ended;
  } finally {
    await server.close();
  }
}

async function serveHttp(app: App, options: ServeOptions): Promise<{ url: string; close(): Promise<void> }> {
  const { startHttpServer } = await import('../http/server.js');
  // Loading these for the first question would keep every other client waiting.
  await import('../../retrieval/context/context.js');
  (await tokenCounter())('Its patterns are compiled at the first text …');
  return startHttpServer(app, { ...DEFAULTS, ...options, token: process.env.PINAX_TOKEN?.trim(), log: note });
}

function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError('Give a number up to 65535.');
  return Number(text);
}

function parseResultTokens(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) < 5000) throw new InvalidArgumentError('Give a number from 5000 up.');
  return Number(text);
}

export function watchCommand(): Command {
  return new Command('watch')
    .description('Scan, then keep the catalog current and print each change, until interrupted.')
    .action(async (_options: unknown, command: Command) => {
      const { config, json } = globalOptions(command);
      await withApp(loadConfig(config), async (app) => {
        const result = await withScanSpinner(app, () => app.run('scan', {}, LOCAL_USER));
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
