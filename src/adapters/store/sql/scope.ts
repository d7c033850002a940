import type { EntrySummary, Trust } from '../../../model/entry.js';
import type { Kind } from '../../../model/kinds.js';
import { inSlices, pause } from '../../../support/pause.js';
import type { EntryFilter } from '../filter.js';
import type { Database, Sql, SqlParameters } from './database.js';
import { type CacheSubject, ReadCache } from './read-cache.js';

/** The condition that the reader may see `entries e`. The `+` keeps SQLite from choosing the index on sources over a better one. */
export const VISIBLE = '(+e.source IN :sources OR +e.path IN :singleEntries)';

/**
 * Like `VISIBLE`, but for finding entries. A project's table is left out if it is attached to a table of a source that the
 * reader sees, so that each table shows once.
 */
export const FINDABLE = `${VISIBLE} AND (e.family IS NULL OR NOT EXISTS
  (SELECT 1 FROM table_pages attached WHERE attached.id = e.id AND substr(attached.target, 1, instr(attached.target, '/') - 1) IN :sources))`;

/** The condition that the reader may use what the document with this alias says of a table. */
export function permitted(alias: string): string {
  return `(+${alias}.source IN :permitted OR +${alias}.path IN :permittedEntries)`;
}

/** A source's name has no `/`. */
const isPath = (name: string): boolean => name.includes('/');

const PATHS_AT_ONCE = 60;

const caches = new WeakMap<object, Record<CacheSubject, ReadCache>>();

/** Runs queries with the parameters `:sources` and `:permitted` bound to the arguments of `Store.reader`. */
export class ScopedReader {
  /** The sources that the reader sees whole. */
  readonly sources: readonly string[];
  /** The paths that it sees in other sources. */
  readonly singleEntries: readonly string[];
  readonly sql: Sql;
  private readonly bound: SqlParameters;

  constructor(
    private readonly database: Pick<Database, 'sql' | 'read'>,
    private readonly visible: readonly string[],
    private readonly permitted: readonly string[],
    private readonly transaction?: Sql,
  ) {
    this.sql = transaction ?? database.sql;
    this.sources = visible.filter((name) => !isPath(name));
    this.singleEntries = visible.filter(isPath);
    this.bound = {
      sources: this.sources,
      singleEntries: this.singleEntries,
      permitted: permitted.filter((name) => !isPath(name)),
      permittedEntries: permitted.filter(isPath),
    };
  }

  /** Runs `read` in one transaction, so that all of its queries see the same state of the catalog. */
  inSnapshot<Result>(read: (scope: ScopedReader) => Promise<Result>): Promise<Result> {
    return this.database.read((sql) => read(new ScopedReader(this.database, this.visible, this.permitted, sql)));
  }

  async all<Row>(query: string, parameters?: SqlParameters): Promise<Row[]> {
    await this.giveWay();
    return this.sql.all(query, { ...this.bound, ...parameters });
  }

  async column<Value>(query: string, parameters?: SqlParameters): Promise<Value[]> {
    await this.giveWay();
    return this.sql.column(query, { ...this.bound, ...parameters });
  }

  async one<Row>(query: string, parameters?: SqlParameters): Promise<Row | undefined> {
    return (await this.all<Row>(query, parameters))[0];
  }

  async value<Value>(query: string, parameters?: SqlParameters): Promise<Value | undefined> {
    return (await this.column<Value>(query, parameters))[0];
  }

  /** Reads many paths a few at a time, so that other requests get a turn in between. */
  inSlices<Row>(paths: string[], read: (paths: string[]) => Promise<Row[]>): Promise<Row[]> {
    return this.transaction ? read(paths) : inSlices(paths, PATHS_AT_ONCE, read);
  }

  /** Shares the value among readers of the same scope, until the entries of its subject change. */
  cached<Value>(
    subject: CacheSubject,
    [name, filter = {}]: [name: string, filter?: EntryFilter],
    read: () => Promise<Value>,
  ): Promise<Value> {
    // Time alone makes an entry stale.
    if (filter.stale !== undefined) return read();
    const own = caches.get(this.database) ?? { documents: new ReadCache('documents'), tables: new ReadCache('tables') };
    caches.set(this.database, own);
    return own[subject].get(this.sql, JSON.stringify([name, filter, this.visible]), read);
  }

  /** Whether the reader sees every source. A query over many rows can then skip the join that checks visibility. */
  async isWholeCatalog(): Promise<boolean> {
    return (await this.value('SELECT 1 FROM sources WHERE name NOT IN :sources')) === undefined;
  }

  /** SQLite answers synchronously. Its readers share a connection, so no other may run inside one's transaction. */
  private giveWay(): Promise<void> | undefined {
    return this.transaction ? undefined : pause();
  }
}

/** The SQL condition that `text` starts with `prefix`, written as a range so that an index can serve it. */
export function startsWith(text: string, prefix: string): string {
  return `${text} >= ${prefix} AND ${text} < ${prefix} || '\u{10FFFF}'`;
}

export const UNDER_PREFIX = startsWith('e.path', ':prefix');

/** A tag as it is stored in `tag_keys`. The line break and the quotes keep it from matching inside another tag. */
export function tagKey(tag: string): string {
  return `\n${JSON.stringify(tag.toLowerCase())}`;
}

/** Makes a parameter of each value, named by its index: `tag0`, `tag1` and so on. */
export function numbered(name: string, values: unknown[]): SqlParameters {
  return Object.fromEntries(values.map((value, at) => [name + at, value]));
}

/** The conditions on `entries e` for a filter. Each starts with `AND`. */
export function filterConditions(filter: EntryFilter): { conditions: string; parameters: SqlParameters } {
  const lower = (values?: string[]): string[] | undefined => values?.map((value) => value.toLowerCase());
  const { tags = [] } = filter;
  const conditions = [
    filter.kinds?.length && 'e.kind IN :kinds',
    filter.pathPrefix && UNDER_PREFIX,
    filter.types?.length && 'e.type_key IN :types',
    ...tags.map((_, at) => `instr(e.tag_keys, :tag${at}) > 0`),
    filter.statuses?.length && 'e.status IN :statuses',
    filter.trust?.length && 'e.trust IN :trust',
    filter.stale !== undefined && `coalesce(e.stale_after <= :now, false) = ${filter.stale}`,
  ];
  return {
    conditions: conditions.map((condition) => (condition ? ` AND ${condition}` : '')).join(''),
    parameters: {
      kinds: filter.kinds,
      prefix: filter.pathPrefix,
      types: lower(filter.types),
      ...numbered('tag', tags.map(tagKey)),
      statuses: lower(filter.statuses),
      trust: filter.trust,
      now: Date.now(),
    },
  };
}

export const SUMMARY_COLUMNS = `e.path, e.kind, o.title, e.type, o.description, e.tags, e.status, e.trust, e.stale_after,
  EXISTS (SELECT 1 FROM drift WHERE drift.id = e.id AND drift.source IN :permitted) AS is_drifted`;

export interface SummaryRow {
  path: string;
  kind: Kind;
  title: string;
  type: string | null;
  description: string | null;
  tags: string;
  status: string | null;
  trust: Trust | null;
  stale_after: number | null;
  is_drifted: number;
}

export function toSummary(row: SummaryRow): EntrySummary {
  return {
    path: row.path,
    kind: row.kind,
    title: row.title,
    type: row.type ?? undefined,
    description: row.description ?? undefined,
    tags: JSON.parse(row.tags),
    status: row.status ?? undefined,
    trust: row.trust ?? undefined,
    staleAfter: row.stale_after ?? undefined,
    isDrifted: row.is_drifted === 1 || undefined,
  };
}

/** Drops the fields that are NULL, for a row whose type has them as optional. */
export function withoutNulls<Row extends object>(row: Row): Row {
  return Object.fromEntries(Object.entries(row).filter(([, value]) => value !== null)) as Row;
}
