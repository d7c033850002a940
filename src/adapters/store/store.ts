import type { CatalogReader } from './reader.js';
import type { CatalogWriter } from './writer.js';

/** Where a catalog is kept. Calls are async and coarse, so that a database server can stand behind them too. */
export interface Store {
  /** A view that holds these sources and nothing else. Their notes and drift may also rest on the other `permitted` ones. */
  reader(sources: readonly string[], permitted?: readonly string[]): CatalogReader;
  /** The same of the catalog as it is now, whatever is written meanwhile. It has a connection of its own until it is closed. */
  snapshot(sources: readonly string[], permitted?: readonly string[]): Promise<Snapshot>;
  writer: CatalogWriter;
  /** Calls the listener whenever there may be new events, of any process. Returns the function that stops that. */
  watchEvents(listener: () => void): () => void;
  close(): Promise<void>;
}

export interface Snapshot {
  reader: CatalogReader;
  close(): Promise<void>;
}

export interface StoreOptions {
  /** For a process that answers nobody meanwhile. Its writes then run in the main thread, which spares starting another. */
  mayBlock?: boolean;
}

/** A SQLite file, or a PostgreSQL database whose URL is without its password. */
export type StoreLocation = { file: string } | { url: string; password?: string };
