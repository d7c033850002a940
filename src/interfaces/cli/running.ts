import type { Command } from 'commander';
import type { StoreOptions } from '../../adapters/store/store.js';
import { App } from '../../app/app.js';
import type { Config } from '../../app/config/config.js';
import type { ConfigLocation } from '../../app/config/file.js';
import { awaitingTrust } from '../../operations/settings.js';
import { counted } from '../../support/wording.js';
import { note } from './output.js';

const LARGE_SCAN = 1000;
export const DERIVED_WORK = 'Taking profiles and preparing search';

export interface GlobalOptions {
  config: ConfigLocation;
  json?: boolean;
}

export function globalOptions(command: Command): GlobalOptions {
  const { config, project, json } = command.optsWithGlobals<{ config?: string; project?: string; json?: boolean }>();
  return { config: config ?? { project }, json };
}

export async function withApp<Result>(
  config: Config,
  work: (app: App) => Promise<Result>,
  options: StoreOptions = { mayBlock: true },
): Promise<Result> {
  // Unlike a source that lacks trust, a restriction that still holds would not say why.
  const isHeld = config.waiting.some((key) => !config.parts.has(key));
  if (isHeld && options.mayBlock) note(awaitingTrust(config) ?? '');
  const app = await App.open(config, options);
  app.sync.on('progress', ({ read, planned }) => {
    if (read === 0 && planned > LARGE_SCAN) void keepHeapSmall();
  });
  try {
    return await work(app);
  } finally {
    await app.close();
  }
}

/** On a machine with much memory, V8 lets a large scan's garbage grow to several times what is in use. */
async function keepHeapSmall(): Promise<void> {
  const { setFlagsFromString } = await import('node:v8');
  setFlagsFromString('--heap-growing-percent=50');
  setFlagsFromString('--semi-space-growth-factor=1');
}

/**
 * Node 24 would take 550 MB to optimize PostgreSQL's parser, for no gain. It holds for the process, so the library leaves it,
 * and so does a server with a local model.
 */
export async function leaveWebAssemblyUnoptimized(): Promise<void> {
  const { setFlagsFromString } = await import('node:v8');
  setFlagsFromString('--no-wasm-tier-up --no-wasm-dynamic-tiering');
}

/** Runs a scan, and shows how far it has come if someone is there to see it. */
export async function scanning<Result>(
  app: App,
  work: () => Promise<Result>,
  text = 'Looking for changes',
): Promise<Result> {
  // Some terminals, as in CI, have a width of zero, on which the spinner would never finish a line.
  if (!process.stderr.isTTY || !process.stderr.columns) return work();
  const { default: ora } = await import('ora');
  const spinner = ora({ text, discardStdin: false }).start();
  app.sync.on('progress', ({ read, planned, derived }) => {
    if (text === DERIVED_WORK && derived > 0) spinner.text = `The model has been through ${counted(derived, 'text')}`;
    if (planned === 0 || text === DERIVED_WORK) return;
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

export function interruption(): AbortSignal {
  const cancel = new AbortController();
  void interrupted().then(() => cancel.abort());
  return cancel.signal;
}
