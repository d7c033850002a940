import type { z } from 'zod';
import type { DenyList } from './access.js';
import type { Database, Dialect } from './database.js';
import type { Column, Kind } from './entry.js';
import type { SourceFacts } from './mentions.js';
import type { PackedEntry } from './packed-entry.js';
import type { ProfileMode, Sample } from './profile.js';
import type { Name } from './references.js';
import type { LiveTool, ToolPolicy } from './tool.js';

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

/** Before a source sees them, `path`, `cwd` and the files in `tls` are made absolute, and a password in `url` moves to `password`. */
export type Settings = Record<string, unknown>;

/** In the settings that a source type proposes: a value that must stay out of the configuration. */
export class Secret {
  constructor(
    readonly label: string,
    readonly value: string,
  ) {}
}

/** What a user gave to `pinax add` after the target. */
export interface Launch {
  args: string[];
  env: Record<string, string>;
  headers: Record<string, string>;
}

export interface Imported {
  /** The names are as someone typed them. */
  sources: { name: string; settings: Settings }[];
  /** What was skipped, or is left for the user to do. */
  notes: string[];
}

export interface SourceType<Shape extends z.ZodRawShape = z.ZodRawShape> {
  name: string;
  /** Raise it when the same input reads differently, so that stored entries are read again. */
  version: number;
  holds: Kind;
  /** A server is contacted only from a trusted configuration. */
  isServer?: boolean;
  /** How a URI names one of its tables. Without `pathsHaveDatabase`, a source is the one database of its `url`. */
  uris?: { schemes: string[]; port: number; pathsHaveDatabase?: boolean };
  /** Its own keys in the configuration. */
  settings: Shape;
  /** Those of its keys that may hold secrets. */
  secretKeys?: string[];
  /** What `pinax add` takes for this type, as in "a folder". */
  takes: string;
  /** The settings for what a user gave to `pinax add`, or nothing if it is not of this type. */
  recognize(target: string): Promise<Settings | undefined>;
  /** As `recognize`, for a target that may stand for several sources or hold secrets. */
  import?(target: string, launch: Launch, folder: string): Promise<Imported | undefined>;
  /** Contacts nothing yet. Drivers are imported from here, so that they load on first use. */
  open(settings: z.output<z.ZodObject<Shape>>, context: SourceContext): Promise<Source>;
  /** A type that can be queried has both of these. */
  dialect?: Dialect;
  openDatabase?(settings: z.output<z.ZodObject<Shape>>): Promise<Database>;
}

export function defineSourceType<Shape extends z.ZodRawShape>(type: SourceType<Shape>): SourceType {
  return type;
}

/** A source as one process has configured it. */
export interface ConfiguredSource {
  name: string;
  type: string;
  holds: Kind;
  /** How its tables are sampled. */
  profile: ProfileMode;
  /** Whether it has `include` or `exclude`. */
  hasExclusions: boolean;
  globs(): Promise<Globs>;
  /** Whether it waits for `pinax trust`. */
  isUntrusted: boolean;
  /** Equal in processes that have configured the source alike. */
  fingerprint: string;
  /** Changes with its secrets too, so it is never stored. */
  revision: string;
  dialect?: Dialect;
  /** Whether its rows may be read. */
  isQueryable: boolean;
  deny: DenyList;
  /** A source of documents has none. */
  facts?: SourceFacts;
  /** Only a source of tools has one. */
  tools?: ToolPolicy;
  open(): Promise<Source>;
  openDatabase(): Promise<Database>;
}
