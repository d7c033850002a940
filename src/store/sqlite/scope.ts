import type { EntrySummary, Kind, Trust } from '../../core/entry.js';
import type { EntryFilter } from '../filter.js';
import { type Connection, explainFault } from './connection.js';

type Parameters = Record<string, unknown>;

/** SQL for "is one of the list in this parameter". */
export function among(parameter: string): string {
  return `IN (SELECT value FROM json_each(:${parameter}))`;
}

/** The `+` keeps SQLite from choosing the index on sources over a better one. */
export const VISIBLE = `+e.source ${among('sources')}`;

/** Runs queries with `:sources` and `:permitted` bound as `Store.reader` got them, and every list bound as JSON. */
export class Scope {
  constructor(
    private readonly sql: Connection,
    readonly sources: readonly string[],
    private readonly permitted: readonly string[],
  ) {}

  /** Its queries see the catalog at one moment. */
  atOnce<Result>(read: () => Result): Result {
    return this.sql.db.transaction(read)();
  }

  all<Row>(query: string, parameters?: Parameters): Row[] {
    return this.explained(() => this.sql.all(query, this.bound(parameters)));
  }

  column<Value>(query: string, parameters?: Parameters): Value[] {
    return this.explained(() => this.sql.column(query, this.bound(parameters)));
  }

  loadVectorFunctions(): Promise<void> {
    return this.sql.loadVectorFunctions();
  }

  /** Whether nothing is hidden, which spares queries over many rows a join. */
  isWholeCatalog(): boolean {
    return this.column(`SELECT 1 FROM sources WHERE name NOT ${among('sources')}`).length === 0;
  }

  private bound(parameters?: Parameters): Parameters {
    const named = Object.entries({ sources: this.sources, permitted: this.permitted, ...parameters });
    return Object.fromEntries(
      named.map(([name, value]) => [name, Array.isArray(value) ? JSON.stringify(value) : value]),
    );
  }

  private explained<Result>(query: () => Result): Result {
    try {
      return query();
    } catch (error) {
      throw explainFault(error, this.sql.file);
    }
  }
}

/** The paths that start with `:prefix`, as a range that the index can serve. */
export const UNDER_PREFIX = 'e.path >= :prefix AND e.path < :prefix || char(1114111)';

/** The conditions on `entries e` for a filter. Each comes with `AND` before it. */
export function filterConditions(filter: EntryFilter): { conditions: string; parameters: Parameters } {
  const lower = (values?: string[]): string[] | undefined => values?.map((value) => value.toLowerCase());
  const conditions = [
    filter.kinds?.length && `e.kind ${among('kinds')}`,
    filter.pathPrefix && UNDER_PREFIX,
    filter.types?.length && `lowercase(e.type) ${among('types')}`,
    filter.tags?.length &&
      'NOT EXISTS (SELECT value FROM json_each(:tags) EXCEPT SELECT lowercase(value) FROM json_each(e.tags))',
    filter.statuses?.length && `e.status ${among('statuses')}`,
    filter.trust?.length && `e.trust ${among('trust')}`,
    filter.stale !== undefined && 'coalesce(e.stale_after <= :now, 0) = :stale',
  ];
  return {
    conditions: conditions.map((condition) => (condition ? ` AND ${condition}` : '')).join(''),
    parameters: {
      kinds: filter.kinds,
      prefix: filter.pathPrefix,
      types: lower(filter.types),
      tags: lower(filter.tags),
      statuses: lower(filter.statuses),
      trust: filter.trust,
      stale: Number(filter.stale),
      now: Date.now(),
    },
  };
}

/** The description that a model wrote for `entries e` as it is now, as JSON. */
export const GENERATED = `(SELECT json_object('text', text, 'model', model, 'hash', d.hash, 'at', at) FROM descriptions d
  WHERE e.kind = 'table' AND d.path = e.path AND d.hash = e.hash AND text <> '')`;

/** What the permitted documents say of `entries e`, as a JSON list. */
export const NOTES = `iif(e.kind = 'table', (SELECT json_group_array(json_set(note, '$.path', d.path) ORDER BY d.path)
  FROM notes CROSS JOIN entries d USING (id) WHERE target = e.path AND +d.source ${among('permitted')}), '[]')`;

export const SUMMARY_COLUMNS = `e.path, e.kind, o.title, e.type, o.description, e.tags, e.status, e.trust, e.stale_after,
  EXISTS (SELECT 1 FROM drift WHERE drift.id = e.id AND drift.source ${among('permitted')}) AS is_drifted`;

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

/** For a row whose type has optional fields where its table has NULL. */
export function withoutNulls<Row extends object>(row: Row): Row {
  return Object.fromEntries(Object.entries(row).filter(([, value]) => value !== null)) as Row;
}
