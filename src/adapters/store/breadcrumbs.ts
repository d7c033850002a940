/** The fields of a breadcrumb that its author sets. Times are milliseconds since 1970. */
export interface BreadcrumbFields {
  title: string;
  tags: string[];
  schemaName?: string;
  /** As JSON. */
  context: string;
  /** The fields that the store keeps but never reads, as JSON. */
  extras: string;
  expiresAt?: number;
  /** At most one breadcrumb can have each key. */
  uniqueKey?: string;
}

export interface StoredBreadcrumb extends BreadcrumbFields {
  id: string;
  version: number;
  createdAt: number;
  createdBy: string;
  updatedAt: number;
  updatedBy: string;
}

export type BreadcrumbVersion = Pick<StoredBreadcrumb, 'version' | 'context' | 'updatedAt' | 'updatedBy'>;

export interface NewBreadcrumb extends BreadcrumbFields {
  id: string;
  by: string;
  idempotencyKey?: string;
  /** A tool request to queue in the same transaction. */
  request?: Pick<ToolRequest, 'source' | 'payload'>;
}

export interface BreadcrumbUpdate extends BreadcrumbFields {
  id: string;
  /** The version that this update replaces. */
  version: number;
  by: string;
  versionsKept?: number;
}

/**
 * `duplicate` is a repeated idempotency key, and `taken` a unique key in use. Their `id` is that of the earlier
 * breadcrumb.
 */
export type WriteOutcome =
  { result: 'written' | 'missing' | 'outdated' } | { result: 'duplicate' | 'taken'; id: string };

export interface ToolRequest {
  /** The id of the request's breadcrumb. */
  id: string;
  source: string;
  payload: string;
  createdAt: number;
  /** The process that has claimed the request. It never changes, so that a tool runs at most once. */
  owner?: string;
  leaseUntil?: number;
}

/** A request that has no response yet. `isKnown` tells whether any process has scanned its source. */
export type OpenRequest = Omit<ToolRequest, 'payload'> & { isKnown: boolean };

export interface BreadcrumbFilter {
  tag?: string;
  schemaName?: string;
}

/** An expired breadcrumb counts as deleted. */
export interface BreadcrumbReader {
  /** The catalog's id, which is the same for all processes that share it. */
  catalogId(): Promise<string>;
  breadcrumb(id: string): Promise<StoredBreadcrumb | undefined>;
  breadcrumbWithKey(uniqueKey: string): Promise<StoredBreadcrumb | undefined>;
  /** Last updated first. */
  breadcrumbIds(filter: BreadcrumbFilter, offset: number, limit: number): Promise<string[]>;
  /** Newest first. */
  breadcrumbVersions(id: string, offset: number, limit: number): Promise<number[]>;
  breadcrumbVersion(id: string, version: number): Promise<BreadcrumbVersion | undefined>;
  /** Oldest first. */
  openRequests(): Promise<OpenRequest[]>;
  requestPayload(id: string): Promise<string | undefined>;
}

/** Each call checks and writes in one transaction, with its event. */
export interface BreadcrumbWriter {
  createBreadcrumb(breadcrumb: NewBreadcrumb): Promise<WriteOutcome>;
  updateBreadcrumb(update: BreadcrumbUpdate): Promise<WriteOutcome>;
  /** Also deletes the breadcrumb's tool request, unless a process has claimed it. */
  deleteBreadcrumb(id: string, version?: number): Promise<WriteOutcome>;
  /**
   * Deletes one batch of the breadcrumbs that have expired, or that have one of these schemas and are older than
   * `keptFrom`, and returns its size. Also deletes the idempotency keys that are older than `keptFrom`.
   */
  pruneBreadcrumbs(schemaNames: string[], keptFrom: number): Promise<number>;
  /** Claims the requests that have no owner yet, and returns their ids. Also renews the owner's other leases. */
  claimRequests(ids: string[], owner: string, leaseMs: number): Promise<string[]>;
  /** Does nothing if the request has been answered, or has another owner than the one given. */
  answerRequest(id: string, owner: string | undefined, response: NewBreadcrumb): Promise<void>;
}
