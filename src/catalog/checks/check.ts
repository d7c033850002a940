import type { StoredLink } from '../../adapters/store/links.js';
import type { CatalogReader, StoredEntry } from '../../adapters/store/reader.js';
import type { CheckSettings } from './settings.js';

export interface Finding {
  path: string;
  line?: number;
  message: string;
}

/** Sees each entry once, so that the catalog never has to be in memory as a whole. */
export interface Check {
  visit(entry: StoredEntry, links: StoredLink[]): Finding[] | Promise<Finding[]>;
  /** What shows only once every entry has been seen. */
  finish?(): Finding[];
}

export type CheckFactory = (settings: CheckSettings, reader: CatalogReader) => Check;
