import type { Command } from 'commander';
import type { StoreOptions } from '../../adapters/store/store.js';
import { App } from '../../app/app.js';
import type { Config } from '../../app/config/config.js';
import type { ConfigLocation } from '../../app/config/file.js';
import { awaitingTrust } from '../../operations/settings.js';
import { counted } from '../../support/wording.js';
import { note } from './output.js';

const LARGE_SCAN_ENTRIES = 1000;
export const PREPARING_TEXT = 'Taking profiles and preparing search';

export interface GlobalOptions {
  config: ConfigLocation;
  json?: boolean;
}

export function globalOptions(command: Command): GlobalOptions {
  const { config, project, json } = command.optsWithGlobals<{ config?: string; project?: string; json?: boolean }>();
  return { config: config ?? { project }, json };
}

/** Opens the catalog, runs `work`, and closes the catalog again. */
export async function withApp<Result>(
  config: Config,
  work: (app: App) => Promise<Result>,
  options: StoreOptions = { mayBlock: true },
): Promise<Result> {
  // An untrusted source explains itself when it is used. A restriction that was loosened without trust just stays in
  // force, so tell the user why.
  const hasHeldRestriction = config.waiting.some((key) => !config.parts.has(key));
  if (hasHeldRestriction && options.mayBlock) note(awaitingTrust(config) ?? '');
  const app = await App.open(config, options);
  app.sync.on('progress', ({ read, planned }) => {
    if (read === 0 && planned > LARGE_SCAN_ENTRIES) void keepHeapSmall();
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
 * Node 24 would use 550 MB to optimize PostgreSQL's WebAssembly parser, for no gain. The flags affect the whole
 * process, so neither the library nor a server with a local model sets them.
 */
export async function leaveWebAssemblyUnoptimized(): Promise<void> {
  const { setFlagsFromString } = await import('node:v8');
  setFlagsFromString('--no-wasm-tier-up --no-wasm-dynamic-tiering');
}

/** Runs `work`, and shows the progress of the scan in a spinner if standard error is a terminal. */
export async function withScanSpinner<Result>(
  app: App,
  work: () => Promise<Result>,
  text = 'Looking for changes',
): Promise<Result> {
  // Some terminals, as in CI, have a width of zero, on which the spinner would never finish a line.
  if (!process.stderr.isTTY || !process.stderr.columns) return work();
  const { default: ora } = await import('ora');
  const spinner = ora({ text, discardStdin: false }).start();
  app.sync.on('progress', ({ read, planned, derived }) => {
    if (text === PREPARING_TEXT && derived > 0) spinner.text = `The model has been through ${counted(derived, 'text')}`;
    if (planned !== 0 && text !== PREPARING_TEXT) spinner.text = scanProgressText(read, planned);
  });
  try {
    return await work();
  } finally {
    spinner.stop();
  }
}

function scanProgressText(read: number, planned: number): string {
  if (read === planned) return 'Resolving links';
  return `Read ${counted(read, 'entry', 'entries')}${read < planned ? ` of ${planned}` : ''}`;
}

/** Resolves when the user or the system asks the process to end. A second signal ends it at once. */
export function interrupted(): Promise<void> {
  return new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => resolve());
  });
}

export function interruptSignal(): AbortSignal {
  const cancel = new AbortController();
  void interrupted().then(() => cancel.abort());
  return cancel.signal;
}
