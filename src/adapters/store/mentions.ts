import type { TableShape } from '../../model/entry.js';
import type { Kind } from '../../model/kinds.js';
import type { Drift, Memory, Mention, Note, Resolution, SourceFacts } from '../../model/mentions.js';
import type { StoredLink } from './links.js';

export interface Mentioner {
  path: string;
  kind: Kind;
  status?: string;
  mentions: Mention[];
  memory: Memory;
  /** Changes whenever it falls due again. */
  turn: number;
}

export interface MentionTarget {
  path: string;
  table?: TableShape;
  /** A part of it could not be read. */
  isPartial: boolean;
}

/** Some entries whose mentions are due, with all that resolving them needs. */
export interface DueMentions {
  entries: Mentioner[];
  /** The tables and tools whose names they have. */
  targets: MentionTarget[];
  sources: (SourceFacts & { name: string })[];
  /** Those that hold tables or tools. */
  folders: string[];
  /** Tables and tools that exist, but wait to be read or have failed to be. */
  unread: string[];
}

export interface StoredNote extends Note {
  /** The document that says it. */
  path: string;
}

export interface MentionReader {
  /** In the whole catalog, whatever the reader's sources. */
  dueMentions(limit: number): Promise<DueMentions>;
  /** Of these documents, in order of path and line. */
  drift(paths: string[]): Promise<(Drift & { path: string })[]>;
  /** The links that lead to these paths, or did before those went away. Their `target` is that path. */
  dependents(paths: string[]): Promise<StoredLink[]>;
}

export interface MentionWriter {
  /** Skips an entry that has fallen due again meanwhile. */
  putResolutions(resolutions: (Resolution & Pick<Mentioner, 'path' | 'turn'>)[]): Promise<void>;
}
