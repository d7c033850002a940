// The contract for reading an engine's own record of statements. The engine keeps a count of calls for each statement,
// so a reader lists the counts, and then fetches the texts of those that have risen.
import * as z from 'zod';
import { offIsStricter } from './restrictions.js';
import { withTraits } from './setting-traits.js';

/** A source type whose `Source` has a `history` spreads this into its settings. */
export const historySettings = {
  history: withTraits(z.boolean().default(false).describe("Whether to learn from the engine's own record of queries"), {
    stricter: offIsStricter,
  }),
};

/** A longer statement is passed over, which bounds the size of a page of texts. */
export const MAX_HISTORY_SQL_CHARS = 20_000;

export interface StatementCount {
  id: string;
  /** How often it has succeeded. */
  calls: number;
  /** Changes when the engine starts to count this statement from zero again. Absent if the engine can't tell. */
  since?: string;
  /** When it last ran, in milliseconds since 1970, if the engine can tell. */
  ranAt?: number;
}

export interface HistoryAccess {
  /** Whether other people's statements can be read, only those of Pinax's own login, or none. */
  readable: 'all' | 'own' | 'none';
  /** The grant or setting that is missing, and how to add it. */
  problem?: string;
}

export interface History {
  /** Must be called first. Throws only if the server can't be reached. */
  access(): Promise<HistoryAccess>;
  /** The next statements in order of id. `after` is empty for the first page. */
  counts(after: string, limit: number): Promise<StatementCount[]>;
  /** The SQL for these ids, which may still hold values. Leaves out what has been evicted, cut short or is too long. */
  texts(ids: string[]): Promise<Map<string, string>>;
}
