import type { Column } from './entry.js';
import type { PackedEntry } from './packed-entry.js';
import type { Sample } from './profile.js';
import type { Name } from './references.js';
import type { LiveTool } from './tool.js';

/** What the catalog remembers of a path. The version is absent when the path must be read again in any case. */
export interface StoredState {
  version?: string;
  rows?: number;
  /** What the source asked to be reminded of. Only `read` gets it. */
  memo?: string;
  profiled?: { at: number; rows?: number; dataVersion?: string };
}

/** One path that a survey found. It is read if its version differs from the stored one. */
export interface ListedItem {
  path: string;
  version: string;
  /** How the source finds it again, where the path doesn't tell. */
  locator?: string;
  /** Keeps a batch of large files small. */
  bytes?: number;
  /** Makes its read a job of its own, so that several run at once. */
  isSlow?: boolean;
  /** Whether `sample` can read it: a base table that the login may read. */
  hasSample?: boolean;
  /** A table's estimated rows. It is stored at every survey, and is no part of the content. */
  rows?: number;
  /** Changes when a table's rows do, where the engine can tell. */
  dataVersion?: string;
}

/** Something that links may point at, but that is no entry: an image, a folder. */
export interface Attachment {
  path: string;
  names: Name[];
}

export interface Survey {
  items: ListedItem[];
  attachments?: Attachment[];
  /** Prefixes that are skipped on purpose. Links into them are not judged. */
  unlisted?: string[];
  /** Prefixes that could not be listed. Their entries stay, and the source counts as stale. */
  gaps?: { prefix: string; cause: string }[];
  /** Whether the login has rights beyond reading. */
  canWrite?: boolean;
  /** What its user should know, though it could be read. */
  warning?: string;
}

export interface Read {
  entry: PackedEntry;
  /** Without it, the entry is read again after the next survey. */
  version?: string;
  memo?: string;
  /** When it was last written, where the source can tell. Milliseconds since 1970. */
  modifiedAt?: number;
  /** The entry is only better known than before, so a difference is no change. */
  isRefinement?: boolean;
}

export type ReadResult = { path: string } & (Read | { error: string });

export interface Source {
  /** Lists every path cheaply. Throws if the source can't be read. */
  survey(stored: ReadonlyMap<string, StoredState>): Promise<Survey>;
  /** Reads a batch, and leaves out what has vanished since the survey. */
  read(items: ListedItem[], stored: ReadonlyMap<string, StoredState>): Promise<ReadResult[]>;
  /** A bounded sample of these columns, for a profile. */
  sample?(item: ListedItem, columns: Column[]): Promise<Sample>;
  /** Starts its server if need be. Nothing, if there is no such tool or it is excluded. */
  tool?(path: string): Promise<LiveTool | undefined>;
  /** Calls `changed` whenever a survey is worthwhile. Resolves to the function that stops watching. */
  watch?(changed: () => void, failed: (error: unknown) => void): Promise<() => Promise<void>>;
  close?(): Promise<void>;
}

/** What a source's `include`, `exclude` and `hide` say of a path. */
export interface Globs {
  /** Whether it belongs in the catalog. */
  includes(path: string): boolean;
  /** Whether a query or a call may name it. A hidden one may be named. */
  allows(path: string): boolean;
  /** Whether `exclude` names it. */
  excludes(path: string): boolean;
  /** Whether nothing under this folder can belong in the catalog. */
  skips(folder: string): boolean;
}

export interface SourceContext extends Globs {
  name: string;
  /** The values of its variables, which no message may repeat. */
  secrets?: string[];
}
