import type { ColumnChange } from '../../model/column-changes.js';
import type { Kind } from '../../model/kinds.js';
import type { SourceFacts } from '../../model/mentions.js';
import type { Profile } from '../../model/profile.js';
import type { Attachment, ListedItem, Read } from '../../model/source.js';
import type { BreadcrumbWriter } from './breadcrumbs.js';
import type { DescriptionWriter } from './descriptions.js';
import type { MentionWriter } from './mentions.js';
import type { VectorWriter } from './vectors.js';

export const PRIORITIES = ['HIGH', 'NORMAL', 'LOW'] as const;
export type Priority = (typeof PRIORITIES)[number];

export const JOB_STATES = ['pending', 'in_progress', 'retrying', 'completed', 'failed'] as const;
export type JobState = (typeof JOB_STATES)[number];

export type Task = 'survey' | 'read' | 'refresh' | 'profile' | 'resolve' | 'infer' | 'embed' | 'describe';

/** The source and fingerprint of work that any process may do. */
export const ANY_SOURCE = '';

/** Requests for the same source, task and path merge into one job. */
export interface JobRequest {
  source: string;
  fingerprint: string;
  task: Task;
  /** Empty for work on a whole source. For a refresh, it may be the ending of a path. */
  path: string;
  priority: Priority;
  /** For a survey: ignore the stored versions. */
  full?: boolean;
  /** For a survey: if it finds nothing, the entries are deleted. */
  mayEmpty?: boolean;
  /** For a read: what the survey saw. Without it, the entry is deleted. */
  item?: ListedItem;
}

export interface Job extends JobRequest {
  id: number;
  /** How often it has failed so far. */
  failures: number;
}

/** Jobs of one source, task and priority, and the token of their lease. */
export interface Batch {
  lease: string;
  jobs: [Job, ...Job[]];
}

export interface Claim {
  /** Names this process to others. */
  owner: string;
  fingerprints: string[];
  leaseMs: number;
  maxJobs: number;
  maxBytes: number;
}

export interface Plan {
  reads: JobRequest[];
  profiles: JobRequest[];
  /** The estimates that have moved. */
  rowCounts: { path: string; rows?: number }[];
  attachments: Attachment[];
  unlisted: string[];
  /** Prefixes under which nothing may be deleted. */
  kept: string[];
  canWrite?: boolean;
  warning?: string;
  facts?: SourceFacts;
  /** Why the source counts as stale. */
  error?: string;
}

export type Outcome =
  | ({ result: 'read'; rows?: number /** Queued once the entry is written. */; followUp?: JobRequest } & Read)
  | { result: 'profiled'; hash: string; profile: Profile }
  | { result: 'deleted' }
  | { result: 'done' }
  /** Without `retryAt`, it has failed for good. */
  | { result: 'failed'; error: string; retryAt?: number };

export interface Change {
  seq: number;
  at: string;
  path: string;
  kind: Kind;
  change: 'added' | 'modified' | 'deleted';
  details: ColumnChange[];
}

export interface AuditRecord {
  /** Of a record that has been written. */
  id?: number;
  /** Milliseconds since 1970. */
  at: number;
  caller: string;
  operation: string;
  /** Empty if it was refused before they were known. */
  sources: string[];
  statement: string;
  /** As JSON. */
  params?: string;
  /** `ok`, an error's code, or `started` while it runs. */
  outcome: string;
  error?: string;
  rows?: number;
  durationMs: number;
}

/** Each call is one short transaction. A call that is given a lease does nothing for jobs that have lost it. */
export interface CatalogWriter extends BreadcrumbWriter, VectorWriter, DescriptionWriter, MentionWriter {
  /** Returns the jobs' ids, in no fixed order. */
  enqueue(requests: JobRequest[]): Promise<number[]>;
  /** For work that several processes ask for by their own timers: queues each request at most once in a period. */
  enqueueOnce(requests: JobRequest[], periodMs: number): Promise<number[]>;
  /** Leases the most urgent jobs that are due, including those whose lease has run out. */
  claim(claim: Claim): Promise<Batch | undefined>;
  renewLeases(owner: string, leaseMs: number): Promise<void>;
  /** Puts an owner's running jobs back in the queue. */
  release(owner: string): Promise<void>;
  /** Completes a survey job, and queues the reads that it found due and the `next` jobs. */
  commitPlan(lease: string, job: Job, plan: Plan, next?: JobRequest[]): Promise<void>;
  /** Writes entries, search rows and the change log, ends the jobs, and queues resolving and the `next` jobs. */
  commit(lease: string, outcomes: [Job, Outcome][], next?: JobRequest[]): Promise<Change[]>;
  /** Binds up to `limit` references that are due, and returns how many there were. */
  resolveLinks(limit: number): Promise<number>;
  /** Brings the links for joins that nobody declared up to date, in the whole catalog. */
  inferJoins(): Promise<void>;
  /** Deletes a source with its entries and jobs, and returns the number of entries. */
  removeSource(name: string): Promise<number>;
  /** Adds the records, or replaces those with an id. Returns the ids of the added ones. Also deletes some from before `keptFrom`. */
  audit(records: AuditRecord[], keptFrom: number): Promise<number[]>;
}
