// What every command needs: the global flags, and an open catalog.
import type { Command } from 'commander';
import type { StoreOptions } from '../../adapters/store/store.js';
import { App } from '../../app/app.js';
import type { Config } from '../../app/config/config.js';
import type { ConfigLocation } from '../../app/config/file.js';
import { awaitingTrust } from '../../operations/settings.js';
import { note } from './output.js';
import { keepHeapSmall } from './v8-flags.js';

const LARGE_SCAN_ENTRIES = 1000;

export interface GlobalOptions {
  config: ConfigLocation;
  json?: boolean;
}

export function globalOptions(command: Command): GlobalOptions {
  const { config, project, json } = command.optsWithGlobals<{ config?: string; project?: string; json?: boolean }>();
  return { config: config ?? { project }, json };
}

interface AppOptions extends StoreOptions {
  /** Whether `work` itself says which settings wait for trust. */
  reportsTrust?: boolean;
}

/** Opens the catalog, runs `work`, and closes the catalog again. */
export async function withApp<Result>(
  config: Config,
  work: (app: App) => Promise<Result>,
  { mayBlock = true, reportsTrust = false }: AppOptions = {},
): Promise<Result> {
  // An untrusted source explains itself when it is used. A restriction that was loosened without trust just stays in
  // force, so tell the user why.
  const hasHeldRestriction = config.waiting.some((key) => !config.parts.has(key));
  if (hasHeldRestriction && !reportsTrust) note(awaitingTrust(config) ?? '');
  const app = await App.open(config, { mayBlock });
  app.sync.on('progress', function onLargeScan({ planned }) {
    if (planned <= LARGE_SCAN_ENTRIES) return;
    app.sync.off('progress', onLargeScan);
    void keepHeapSmall();
  });
  try {
    return await work(app);
  } finally {
    await app.close();
  }
}
