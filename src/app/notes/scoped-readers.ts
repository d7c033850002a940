import type { CatalogReader } from '../../adapters/store/reader.js';
import type { Store } from '../../adapters/store/store.js';

export type Readers = Pick<Store, 'reader' | 'snapshot'>;

type Scope = [sources: readonly string[], permitted: readonly string[]];
type Method = (...args: unknown[]) => Promise<unknown>;

/** Readers whose scope is first passed through `narrow`. That may read the store, so it waits for a reader's first use. */
export function withScope(readers: Readers, narrow: (...scope: Scope) => Promise<Scope>): Readers {
  return {
    snapshot: async (sources, permitted = sources) => readers.snapshot(...(await narrow(sources, permitted))),
    reader(sources, permitted = sources) {
      let opened: Promise<CatalogReader> | undefined;
      const methods = (Object.keys(readers.reader([])) as (keyof CatalogReader)[]).map((name) => {
        const method: Method = async (...args) => {
          opened ??= narrow(sources, permitted).then((scope) => readers.reader(...scope));
          return ((await opened)[name] as Method)(...args);
        };
        return [name, method];
      });
      return Object.fromEntries(methods);
    },
  };
}
