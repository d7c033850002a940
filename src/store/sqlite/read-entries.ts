import type { ParseStatus } from '../../core/entry.js';
import type { EntryReader, StoredEntry } from '../reader.js';
import {
  among,
  filterConditions,
  GENERATED,
  NOTES,
  type Scope,
  SUMMARY_COLUMNS,
  type SummaryRow,
  toSummary,
  UNDER_PREFIX,
  VISIBLE,
} from './scope.js';

interface EntryRow extends SummaryRow {
  hash: string;
  parse_status: ParseStatus;
  parse_errors: string;
  metadata: string;
  shape: string;
  read_at: number;
  modified_at: number | null;
  row_count: number | null;
  profile: string | null;
  generated: string | null;
  notes: string;
  body: string | null;
}

function selectEntries(bodies: boolean): string {
  const body = bodies ? '(SELECT body FROM texts WHERE texts.id = e.id)' : 'NULL';
  return `SELECT ${SUMMARY_COLUMNS}, e.hash, e.parse_status, e.read_at, e.modified_at, e.row_count, o.parse_errors, o.metadata, o.shape, o.profile,
            ${GENERATED} AS generated, ${NOTES} AS notes, ${body} AS body
          FROM entries e JOIN outlines o USING (id) WHERE ${VISIBLE}`;
}

export function entryReader(scope: Scope): EntryReader {
  return {
    entry: async (path) => scope.all<EntryRow>(`${selectEntries(true)} AND e.path = :path`, { path }).map(toEntry)[0],

    async entries({ after = '', limit }, { filter = {}, bodies = false } = {}) {
      const { conditions, parameters } = filterConditions(filter);
      const query = `${selectEntries(bodies)} AND e.path > :after ${conditions} ORDER BY e.path LIMIT :limit`;
      return scope.all<EntryRow>(query, { ...parameters, after, limit }).map(toEntry);
    },

    summaries: async (paths) =>
      scope
        .all<SummaryRow>(
          `SELECT ${SUMMARY_COLUMNS} FROM json_each(:paths) wanted CROSS JOIN entries e ON e.path = wanted.value
           JOIN outlines o ON o.id = e.id WHERE ${VISIBLE} ORDER BY wanted.key`,
          { paths },
        )
        .map(toSummary),

    paths: async (prefix) =>
      scope.column(`SELECT path FROM entries e WHERE ${UNDER_PREFIX} AND ${VISIBLE} ORDER BY path`, { prefix }),

    pathsWithLeaves: async (leaves) =>
      scope.column(`SELECT path FROM entries e WHERE leaf ${among('leaves')} AND ${VISIBLE} ORDER BY +path`, {
        leaves,
      }),

    leaves: async () => scope.column(`SELECT DISTINCT leaf FROM entries e WHERE ${VISIBLE}`),
  };
}

function toEntry(row: EntryRow): StoredEntry {
  return {
    ...toSummary(row),
    ...JSON.parse(row.shape),
    hash: row.hash,
    parseStatus: row.parse_status,
    parseErrors: JSON.parse(row.parse_errors),
    metadata: JSON.parse(row.metadata),
    body: row.body ?? undefined,
    readAt: row.read_at,
    modifiedAt: row.modified_at ?? undefined,
    profile: row.profile === null ? undefined : JSON.parse(row.profile),
    generated: row.generated === null ? undefined : JSON.parse(row.generated),
    notes: row.notes === '[]' ? undefined : JSON.parse(row.notes),
    rows: row.row_count ?? undefined,
  };
}
