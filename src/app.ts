import { unwatchFile, watchFile } from 'node:fs';
import type { Config } from './config/config.js';
import { loadConfigFile } from './config/file.js';
import type { Caller } from './core/caller.js';
import { messageOf, PinaxError } from './core/errors.js';
import type { Context, Operation } from './operations/operation.js';
import { OPERATIONS, type OperationName, parseInput, type ResultOf } from './operations/registry.js';
import { openSqliteStore } from './store/sqlite/sqlite-store.js';
import type { Store, StoreOptions } from './store/store.js';
import { OpenSources } from './sync/open-sources.js';
import { Sync } from './sync/sync.js';
import { Watcher } from './sync/watcher.js';
import { suggest } from './text/nearest.js';

/** One running catalog. Opening it contacts no source and starts no thread. */
export class App {
  readonly sync: Sync;
  private watcher?: Watcher;
  private closing?: Promise<void>;

  private constructor(
    private config: Config,
    private readonly store: Store,
  ) {
    this.sync = new Sync(store, new OpenSources(config.sources), config.sync);
  }

  static async open(config: Config, options?: StoreOptions): Promise<App> {
    return new App(config, await openSqliteStore(config.store, options));
  }

  async run<Name extends OperationName>(name: Name, input: unknown, caller: Caller): Promise<ResultOf<Name>> {
    const operation = OPERATIONS[name] as Operation;
    if (operation.writes && caller.role !== 'admin')
      throw new PinaxError('forbidden', `${caller.name} may not run ${name}.`);
    return (await operation.run(this.context(caller), parseInput(operation, input))) as ResultOf<Name>;
  }

  context(caller: Caller): Context {
    if (this.closing !== undefined) throw new PinaxError('conflict', 'The catalog is closed.');
    const { config, store, sync } = this;
    const visible = config.sources.map(({ name }) => name).filter((name) => caller.sources?.includes(name) ?? true);
    const sources = (named?: readonly string[]): readonly string[] => {
      const unknown = named?.find((name) => !visible.includes(name));
      if (unknown !== undefined)
        throw new PinaxError('not_found', `There is no source "${unknown}".`, suggest(unknown, visible));
      return named?.length ? named : visible;
    };
    return { caller, config, sync, sources, reader: (named) => store.reader(sources(named)) };
  }

  /** Scans in the background, and from then on follows the sources and the configuration file. */
  async keepCurrent(): Promise<void> {
    if (this.watcher || this.closing) return;
    this.watcher = new Watcher(this.sync, this.config.sync.reconcile_secs, this.config.sync.refresh_secs);
    if (this.config.file) watchFile(this.config.file, { interval: 500 }, this.reloadConfig);
    await this.watcher.reconcile();
  }

  /** Returns the number of entries deleted, or nothing if the catalog never knew the source. */
  async forgetSource(name: string): Promise<number | undefined> {
    if ((await this.store.reader([name]).sources()).length === 0) return undefined;
    const entries = await this.store.writer.removeSource(name);
    await this.sync.settled([]);
    return entries;
  }

  close(): Promise<void> {
    this.closing ??= this.shutDown();
    return this.closing;
  }

  private async shutDown(): Promise<void> {
    if (this.config.file) unwatchFile(this.config.file, this.reloadConfig);
    await this.watcher?.close();
    await this.sync.close();
    await this.store.close();
  }

  /** Otherwise a running server would not see `pinax add`, and would bring back what `pinax remove` took away. */
  private readonly reloadConfig = (): void => {
    const reload = async (): Promise<void> => {
      const { sources, validate } = loadConfigFile(this.config.file ?? '', this.config.isNamed);
      this.config = { ...this.config, sources, validate };
      await this.sync.sources.replace(sources);
      await this.watcher?.reconcile();
    };
    reload().catch((error) =>
      this.sync.emit('warning', `The last good configuration stays in use. ${messageOf(error)}`),
    );
  };
}
