import type { Command } from 'commander';
import { App } from '../app.js';
import type { Config } from '../config/config.js';
import { counted } from '../text/wording.js';

export interface GlobalOptions {
  config?: string;
  json?: boolean;
}

export function globalOptions(command: Command): GlobalOptions {
  return command.optsWithGlobals();
}

export async function withApp<Result>(config: Config, work: (app: App) => Promise<Result>): Promise<Result> {
  const app = await App.open(config);
  try {
    return await work(app);
  } finally {
    await app.close();
  }
}

/** Shows how far a scan has come, if someone is there to see it. */
export async function withProgress<Result>(app: App, work: () => Promise<Result>): Promise<Result> {
  if (!process.stderr.isTTY) return work();
  const { default: ora } = await import('ora');
  const spinner = ora({ text: 'Looking for changes', discardStdin: false }).start();
  app.sync.on('progress', ({ read, planned }) => {
    if (read === 0 && planned === 0) return;
    spinner.text =
      read === planned
        ? 'Resolving links'
        : `Read ${counted(read, 'entry', 'entries')}${read < planned ? ` of ${planned}` : ''}`;
  });
  try {
    return await work();
  } finally {
    spinner.stop();
  }
}

/** Resolves when the user or the system asks the process to end. A second signal ends it at once. */
export function interrupted(): Promise<void> {
  return new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => resolve());
  });
}
