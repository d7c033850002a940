// The library's public API. `openCatalog` opens a catalog in this process, and `createClient` talks to a server. Both
// have one method for each operation in operations/.
import * as z from 'zod';
import type { Change } from './adapters/store/writer.js';
import { App } from './app/app.js';
import { loadConfig } from './app/config/file.js';
import { configForTargets } from './app/config/targets.js';
import { LOCAL_USER } from './model/caller.js';
import { PinaxError } from './model/errors.js';
import { withBigInts } from './model/formats/exact-json.js';
import type { CallOptions } from './model/tool.js';
import { type Methods, methodsFor } from './operations/methods.js';
import { parseInput } from './operations/parse-input.js';
import type { InputOf, ResultOf } from './operations/registry.js';

export { type Client, createClient } from './interfaces/http/client.js';
export { type ErrorCode, PinaxError } from './model/errors.js';
export type { Change, InputOf, ResultOf };

/** An open catalog. Each operation is a method, which rejects with a `PinaxError` if it fails. */
export interface Catalog extends Methods<CallOptions> {
  /** Scans in the background, and keeps the catalog current until it is closed. */
  watch(): Promise<void>;
  /** Calls the listener for each change that this process commits. Returns a function that unsubscribes it. */
  onChange(listener: (change: Change) => void): () => void;
  close(): Promise<void>;
}

export type CatalogOptions =
  | {
      /** The configuration file. By default, the nearest `pinax.yaml` from the working folder upward. */
      config?: string;
    }
  | {
      /** Folders, database files and URLs to catalog without a configuration, in the user's cache folder. */
      targets: string[];
    };

const optionsSchema = z.strictObject({ config: z.string().optional(), targets: z.array(z.string()).min(1).optional() });

/** Opens a catalog as it is stored. Call `scan` or `watch` to bring it up to date. */
export async function openCatalog(options: CatalogOptions = {}): Promise<Catalog> {
  const { config, targets } = parseInput({ input: optionsSchema }, options);
  if (config !== undefined && targets)
    throw new PinaxError('invalid_input', 'Give either `targets` or `config`, not both.');
  const app = await App.open(targets ? await configForTargets(targets) : loadConfig(config));
  return {
    ...methodsFor<CallOptions>((name, input, call) => app.run(name, input, LOCAL_USER, call).then(withBigInts)),
    watch: () => app.keepCurrent(),
    onChange(listener) {
      // Call the listener in a microtask, so that an exception in it can't stop the scan.
      const notify = (change: Change): void => queueMicrotask(() => listener(change));
      app.sync.on('change', notify);
      return () => void app.sync.off('change', notify);
    },
    close: () => app.close(),
  };
}
