// The contract of a source type, such as `postgres` or `markdown`: its settings, and how to open a source of that type.
import type { z } from 'zod';
import type { DenyList } from '../model/access.js';
import type { Database } from '../model/database.js';
import type { Kind } from '../model/kinds.js';
import type { SourceFacts } from '../model/mentions.js';
import type { ProfileMode } from '../model/profile.js';
import type { Globs, Source, SourceContext } from '../model/source.js';
import type { ToolPolicy } from '../model/tool.js';
import type { Dialect } from '../sql/dialect.js';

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
  /** The kinds of its entries, the main one first. */
  kinds: [Kind, ...Kind[]];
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
  kinds: [Kind, ...Kind[]];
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
