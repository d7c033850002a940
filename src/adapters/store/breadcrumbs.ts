/** What its writer gives of a breadcrumb. Times are milliseconds since 1970. */
export interface BreadcrumbFields {
  title: string;
  tags: string[];
  schemaName?: string;
  /** As JSON. */
  context: string;
  /** What the store only keeps, as JSON. */
  extras: string;
  expiresAt?: number;
  /** The store allows only one breadcrumb for each. */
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
  /** Queued with it. */
  request?: Pick<ToolRequest, 'source' | 'payload'>;
}

export interface BreadcrumbUpdate extends BreadcrumbFields {
  id: string;
  /** The version that it replaces. */
  version: number;
  by: string;
  versionsKept?: number;
}

/** For `duplicate` and `taken`, `id` is the breadcrumb that was there first. */
export type WriteOutcome =
  { result: 'written' | 'missing' | 'outdated' } | { result: 'duplicate' | 'taken'; id: string };

export interface ToolRequest {
  /** That of its breadcrumb. */
  id: string;
  source: string;
  payload: string;
  createdAt: number;
  /** Who runs it, or began to. It never gets another. */
  owner?: string;
  leaseUntil?: number;
}

/** `isKnown` tells whether any process has scanned its source. */
export type OpenRequest = Omit<ToolRequest, 'payload'> & { isKnown: boolean };

export interface BreadcrumbFilter {
  tag?: string;
  schemaName?: string;
}

/** An expired breadcrumb counts as deleted. */
export interface BreadcrumbReader {
  /** Names this catalog, in all its processes. */
  catalogId(): Promise<string>;
  breadcrumb(id: string): Promise<StoredBreadcrumb | undefined>;
  breadcrumbWithKey(uniqueKey: string): Promise<StoredBreadcrumb | undefined>;
  /** Last updated first. */
  breadcrumbIds(filter: BreadcrumbFilter, offset: number, limit: number): Promise<string[]>;
  /** Newest first. */
  breadcrumbVersions(id: string, offset: number, limit: number): Promise<number[]>;
  breadcrumbVersion(id: string, version: number): Promise<BreadcrumbVersion | undefined>;
  /** Those without a response, oldest first. */
  openRequests(): Promise<OpenRequest[]>;
  requestPayload(id: string): Promise<string | undefined>;
}

/** Each call checks and writes in one transaction, with its event. */
export interface BreadcrumbWriter {
  createBreadcrumb(breadcrumb: NewBreadcrumb): Promise<WriteOutcome>;
  updateBreadcrumb(update: BreadcrumbUpdate): Promise<WriteOutcome>;
  /** A request that nobody has begun goes with it. */
  deleteBreadcrumb(id: string, version?: number): Promise<WriteOutcome>;
  /** Deletes some of what has expired, and of the keys and the breadcrumbs of these schemas from before `keptFrom`. Returns how many. */
  pruneBreadcrumbs(schemaNames: string[], keptFrom: number): Promise<number>;
  /** Returns those that nobody else had begun, and renews the owner's other leases. */
  claimRequests(ids: string[], owner: string, leaseMs: number): Promise<string[]>;
  /** Does nothing if the request has been answered, or has another owner than the one given. */
  answerRequest(id: string, owner: string | undefined, response: NewBreadcrumb): Promise<void>;
}
