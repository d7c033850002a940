import type { EntryOutline, EntrySummary, ParseError, Passage } from '../../model/entry.js';
import type { Kind } from '../../model/kinds.js';
import type { Profile } from '../../model/profile.js';
import type { StoredState } from '../../model/source.js';
import type { BreadcrumbReader } from './breadcrumbs.js';
import type { DescriptionReader, Generated } from './descriptions.js';
import type { EntryFilter } from './filter.js';
import type { StoredLink } from './links.js';
import type { MentionReader, StoredNote } from './mentions.js';
import type { ShapeReader } from './field-index.js';
import type { VectorReader } from './vectors.js';
import type { AuditRecord, Change, JobState, Priority, Task } from './writer.js';

export interface StoredEntry extends EntryOutline {
  body?: string;
  rows?: number;
  profile?: Profile;
  generated?: Generated;
  notes?: StoredNote[];
  /** Milliseconds since 1970. */
  readAt: number;
  modifiedAt?: number;
}

/** A document matches if it has every phrase and, where there is no phrase, any term or prefix. The store stems them. */
export interface TermQuery {
  terms: string[];
  prefixes: string[];
  phrases: string[][];
}

export interface Candidate extends EntrySummary {
  /** BM25; higher is better. */
  score: number;
}

export interface SourceRecord {
  name: string;
  /** When it was last listed in full, in milliseconds since 1970. */
  surveyedAt?: number;
  canWrite: boolean;
  warning?: string;
  error?: string;
}

export interface SourceCount {
  source: string;
  kind: Kind;
  entries: number;
  parseFailures: number;
}

export interface JobRecord {
  id: number;
  source: string;
  task: Task;
  path: string;
  priority: Priority;
  state: JobState;
  failures: number;
  error?: string;
}

export interface ChangeRange {
  afterSeq?: number;
  beforeSeq?: number;
  /** Milliseconds since 1970. */
  from?: number;
  pathPrefix?: string;
  /** Of a table or tool, in place of the prefix. */
  path?: string;
}

export interface AuditRange {
  beforeId?: number;
  /** Milliseconds since 1970. */
  from: number;
  source?: string;
  outcome?: string;
}

export interface Page {
  /** The path that the previous page ended with. */
  after?: string;
  limit: number;
}

/** Reads a catalog as far as one caller may see it. It never writes and contacts no source. */
export interface CatalogReader
  extends EntryReader,
    LinkReader,
    MentionReader,
    SearchReader,
    ShapeReader,
    VectorReader,
    DescriptionReader,
    ProgressReader,
    EventReader,
    BreadcrumbReader {}

export interface EntryReader {
  entry(path: string): Promise<StoredEntry | undefined>;
  /** In order of path. */
  entries(page: Page, options?: { filter?: EntryFilter; bodies?: boolean }): Promise<StoredEntry[]>;
  /** In the order asked for, without the unknown ones. */
  summaries(paths: string[]): Promise<EntrySummary[]>;
  paths(prefix: string): Promise<string[]>;
  /** See `leafOf`. */
  pathsWithLeaves(leaves: string[]): Promise<string[]>;
  leaves(): Promise<string[]>;
}

export interface LinkReader {
  /** In order of their entry's path, then as written. */
  linksFrom(paths: string[]): Promise<StoredLink[]>;
  linksTo(paths: string[]): Promise<StoredLink[]>;
}

export interface SearchReader {
  /** The documents that match best, those of `alsoPaths` that match too, and the number of all that do. */
  candidates(
    query: TermQuery,
    filter: EntryFilter,
    limit: number,
    alsoPaths?: string[],
  ): Promise<{ best: Candidate[]; also: Candidate[]; total: number }>;
  /** Those of the terms that no document has. */
  unknownTerms(terms: string[]): Promise<string[]>;
  passages(paths: string[]): Promise<Map<string, Passage[]>>;
}

export interface ProgressReader {
  sources(): Promise<SourceRecord[]>;
  entryCounts(): Promise<SourceCount[]>;
  linkCounts(): Promise<{ total: number; broken: number }>;
  parseProblems(limit: number): Promise<{ path: string; errors: ParseError[] }[]>;
  /** Of a source's entries and queued reads, or of some paths. Versions from another fingerprint are left out. */
  storedStates(source: string, fingerprint: string, paths?: string[]): Promise<Map<string, StoredState>>;
  /** The sources that have unfinished jobs with one of these fingerprints. LOW ones count only with `derived`. */
  busySources(fingerprints: string[], derived?: boolean): Promise<string[]>;
  leaseOwners(): Promise<string[]>;
  jobCounts(): Promise<Record<JobState, number>>;
  job(id: number): Promise<JobRecord | undefined>;
  /** The job for a task on the whole catalog, unless it has completed. */
  openJob(task: Task, path: string): Promise<JobRecord | undefined>;
  failedReads(limit: number): Promise<JobRecord[]>;
  /** Newest first. */
  changes(range: ChangeRange, limit: number): Promise<Change[]>;
  lastSeq(): Promise<number>;
  /** Newest first. It is for administrators, and so has the records of removed sources too. */
  auditLog(range: AuditRange, limit: number): Promise<(AuditRecord & { id: number })[]>;
  /** How many paths each kind of change has touched after `seq`. */
  changeCounts(seq: number): Promise<Record<Change['change'], number>>;
}

export interface StoredEvent {
  id: number;
  /** Milliseconds since 1970. */
  at: number;
  type: string;
  data: Record<string, unknown>;
}

export interface EventReader {
  /** The ids of the oldest event that is still kept, and of the newest. */
  eventRange(): Promise<{ first: number; last: number }>;
  /** Oldest first. */
  events(after: number, upTo: number): Promise<StoredEvent[]>;
}

const PAGE_SIZE = 500;

/** Every entry that passes the filter, a page at a time. */
export async function* entryPages(
  reader: EntryReader,
  options?: Parameters<EntryReader['entries']>[1],
): AsyncGenerator<StoredEntry[]> {
  let page = await reader.entries({ limit: PAGE_SIZE }, options);
  while (page.length > 0) {
    yield page;
    // A local store answers at once, and would otherwise keep a server from its other requests.
    await new Promise(setImmediate);
    page = await reader.entries({ after: page.at(-1)?.path, limit: PAGE_SIZE }, options);
  }
}
