// What can be read from a catalog. `CatalogReader` is the sum of narrow interfaces, each for one group of users.
import type { Curation } from '../../model/curation.js';
import type { EntryOutline, EntrySummary, ParseError, Passage } from '../../model/entry.js';
import type { Kind, Trait } from '../../model/kinds.js';
import type { NoteOnTable } from '../../model/notes.js';
import type { Profile } from '../../model/profile.js';
import type { StoredState } from '../../model/source.js';
import type { BreadcrumbReader } from './breadcrumbs.js';
import type { DescriptionReader, GeneratedText } from './descriptions.js';
import type { FamilyReader, FieldIndexReader, JoinReader, SchemaReader } from './field-index.js';
import type { EntryFilter } from './filter.js';
import type { ForeignWordReader } from './foreign-words.js';
import type { JoinCheckReader } from './joins.js';
import type { StoredLink } from './links.js';
import type { MentionReader, StoredTablePage } from './mentions.js';
import type { ProgressReader, UsageReader } from './usage.js';
import type { EmbeddingJobReader, VectorReader } from './vectors.js';
import type { AuditRecord, Change, JobState, Priority, Task } from './writer.js';

export interface StoredEntry extends EntryOutline {
  body?: string;
  rows?: number;
  profile?: Profile;
  generated?: GeneratedText;
  /** The pages whose `resource` this table is. */
  pages?: StoredTablePage[];
  /** The notes about this table, in the order of `compareNotes`. */
  notes?: NoteOnTable[];
  curation?: Curation;
  /** On a project's table: the live table that it is attached to, if the reader may see that. */
  liveTable?: string;
  /** On a live table: the project's table that is attached to it. `model` then has what the project says. */
  modelPath?: string;
  /** Milliseconds since 1970. */
  readAt: number;
  modifiedAt?: number;
}

/** A document matches if it has every phrase. Without phrases, any term or prefix is enough. The store does the stemming. */
export interface TermQuery {
  terms: string[];
  prefixes: string[];
  phrases: string[][];
  /** Each group counts as one more term. A document scores by the best one that it has, times its weight. */
  alternatives?: { term: string; weight: number }[][];
}

export interface DocumentMatch extends EntrySummary {
  /** BM25; higher is better. */
  score: number;
}

export interface SourceRecord {
  name: string;
  /** When the source was last listed in full, in milliseconds since 1970. */
  surveyedAt?: number;
  canWrite: boolean;
  warning?: string;
  /** Why the engine's history could not be read, or not all of it. */
  historyProblem?: string;
  error?: string;
}

export interface SourceCount {
  source: string;
  kind: Kind;
  entries: number;
  /** Without a project's tables that are attached to live ones. */
  findable: number;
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
  /** The exact path of a table or tool. It replaces `pathPrefix`. */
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

/**
 * Reads a catalog as far as one caller may see it. It never writes and contacts no source.
 * A function should take only the parts that it uses.
 */
export interface CatalogReader
  extends BrowsingReader,
    RetrievalReader,
    BackgroundReader,
    MonitoringReader,
    BreadcrumbReader {}

/** For the operations that show entries and what links them, and for checks and queries. */
interface BrowsingReader extends EntryReader, PassageReader, LinkReader, MentionReader {}

/** For `search` and `get_context`, which also read entries. */
interface RetrievalReader
  extends DocumentIndexReader,
    ForeignWordReader,
    FieldIndexReader,
    JoinReader,
    FamilyReader,
    SchemaReader,
    UsageReader,
    ProgressReader,
    VectorReader {}

/** For the sync loop and the jobs that call models. */
interface BackgroundReader extends SyncReader, JoinCheckReader, EmbeddingJobReader, DescriptionReader {}

/** For the operations that report on the catalog itself, and for the event feed. */
interface MonitoringReader extends StatusReader, ChangeReader, AuditReader, EventReader {}

export interface EntryReader {
  /** The entry with its body. */
  entry(path: string): Promise<StoredEntry | undefined>;
  /** Several entries at once, in the order asked for. Unknown paths are left out. */
  entriesAt(paths: string[], options?: { bodies?: boolean }): Promise<StoredEntry[]>;
  /** One page of entries, in order of path. */
  entries(page: Page, options?: { filter?: EntryFilter; bodies?: boolean }): Promise<StoredEntry[]>;
  /** In the order asked for. Unknown paths are left out. */
  summaries(paths: string[]): Promise<EntrySummary[]>;
  paths(prefix: string): Promise<string[]>;
  /** The paths whose last part, as `leafOf` gives it, is one of these. Attached tables of a project come only on request. */
  pathsWithLeaves(leaves: string[], options?: { withAttached?: boolean }): Promise<string[]>;
  /** Those of all entries, or of the kinds with this trait. */
  leaves(trait?: Trait): Promise<string[]>;
}

export interface PassageReader {
  /** The plain text of each entry, by path. A table's includes what its pages and notes say, and its model-written description. */
  passages(paths: string[]): Promise<Map<string, Passage[]>>;
}

export interface LinkReader {
  /** Ordered by the path of the entry that has the link, and then as they were written. */
  linksFrom(paths: string[]): Promise<StoredLink[]>;
  linksTo(paths: string[]): Promise<StoredLink[]>;
}

/** For searching the full-text index of documents. */
export interface DocumentIndexReader {
  /** The `limit` documents that match best, the other matches among `alsoPaths`, and the number of all matches. */
  matchDocuments(
    query: TermQuery,
    filter: EntryFilter,
    limit: number,
    alsoPaths?: string[],
  ): Promise<{ best: DocumentMatch[]; also: DocumentMatch[]; total: number }>;
  /** Returns the terms that no document has. */
  unknownTerms(terms: string[]): Promise<string[]>;
}

/** For the sync loop, which plans reads and waits for jobs. */
export interface SyncReader {
  /**
   * The state of a source's entries and queued reads, or only of these paths. A version that was stored under another
   * fingerprint is left out.
   */
  storedStates(source: string, fingerprint: string, paths?: string[]): Promise<Map<string, StoredState>>;
  /** The sources that have unfinished jobs with one of these fingerprints. Jobs of LOW priority count only with `derived`. */
  busySources(fingerprints: string[], derived?: boolean): Promise<string[]>;
  /** The sources that have entries waiting to be read under one of these fingerprints. */
  sourcesToRead(fingerprints: string[]): Promise<string[]>;
  /** The processes that hold a lease which has not run out. */
  leaseOwners(): Promise<string[]>;
  job(id: number): Promise<JobRecord | undefined>;
}

/** For the catalog's status, the report of a scan, and notices. */
export interface StatusReader {
  sources(): Promise<SourceRecord[]>;
  entryCounts(): Promise<SourceCount[]>;
  linkCounts(): Promise<{ total: number; broken: number }>;
  parseProblems(limit: number): Promise<{ path: string; errors: ParseError[] }[]>;
  jobCounts(): Promise<Record<JobState, number>>;
  /** The job for a task on the whole catalog, unless it has completed. */
  openJob(task: Task, path: string): Promise<JobRecord | undefined>;
  failedReads(limit: number): Promise<JobRecord[]>;
}

/** For the change log. */
export interface ChangeReader {
  /** Newest first. */
  changes(range: ChangeRange, limit: number): Promise<Change[]>;
  lastSeq(): Promise<number>;
  /** The oldest change of any source that is still kept. Its `seq` is 1 unless some have been dropped. */
  oldestChange(): Promise<{ seq: number; at: number } | undefined>;
  /** How many paths have been added, modified and deleted after `seq`. */
  changeCounts(seq: number): Promise<Record<Change['change'], number>>;
}

/** For the audit log. */
export interface AuditReader {
  /** Newest first. The log is for administrators, so it includes the records of removed sources. */
  auditLog(range: AuditRange, limit: number): Promise<(AuditRecord & { id: number })[]>;
}

export interface StoredEvent {
  id: number;
  /** Milliseconds since 1970. */
  at: number;
  type: string;
  data: Record<string, unknown>;
}

/** For the event feed. */
export interface EventReader {
  /** The ids of the oldest event that is still kept, and of the newest. */
  eventRange(): Promise<{ first: number; last: number }>;
  /** Oldest first. */
  events(after: number, upTo: number): Promise<StoredEvent[]>;
}

const PAGE_SIZE = 500;

/** Every entry that passes the filter, a page at a time. */
export async function* entryPages(
  reader: Pick<EntryReader, 'entries'>,
  options?: Parameters<EntryReader['entries']>[1],
): AsyncGenerator<StoredEntry[]> {
  let page = await reader.entries({ limit: PAGE_SIZE }, options);
  while (page.length > 0) {
    yield page;
    // SQLite answers synchronously, so yield to the event loop to let a server handle its other requests.
    await new Promise(setImmediate);
    page = await reader.entries({ after: page.at(-1)?.path, limit: PAGE_SIZE }, options);
  }
}
