import type { ParseStatus } from '../../../model/entry.js';
import { withAttachedModel } from '../attached-model.js';
import type { EntryReader, StoredEntry } from '../reader.js';
import { kindHas } from './kind-condition.js';
import { annotationsFor } from './read-annotations.js';
import {
  FINDABLE,
  filterConditions,
  type ScopedReader,
  SUMMARY_COLUMNS,
  type SummaryRow,
  toSummary,
  UNDER_PREFIX,
  VISIBLE,
} from './scope.js';
import { generatedDescriptions, liveTablesFor, pagesFor } from './table-annotations.js';

interface EntryRow extends SummaryRow {
  family: string | null;
  hash: string;
  parse_status: ParseStatus;
  parse_errors: string;
  metadata: string;
  shape: string;
  read_at: number;
  modified_at: number | null;
  row_count: number | null;
  profile: string | null;
  body: string | null;
}

function selectEntries(bodies: boolean): string {
  const body = bodies ? '(SELECT body FROM texts WHERE texts.id = e.id)' : 'NULL';
  return `SELECT ${SUMMARY_COLUMNS}, e.family, e.hash, e.parse_status, e.read_at, e.modified_at, e.row_count, o.parse_errors, o.metadata, o.shape, o.profile,
            ${body} AS body
          FROM entries e JOIN outlines o USING (id) WHERE ${VISIBLE}`;
}

export function entryReader(scope: ScopedReader): EntryReader {
  const toEntries = async (rows: EntryRow[]): Promise<StoredEntry[]> => {
    const entries = rows.map(toEntry);
    const [generated, pages, annotations, liveTables] = await Promise.all([
      generatedDescriptions(scope.sql, rows),
      pagesFor(scope, rows),
      annotationsFor(scope, rows),
      liveTablesFor(scope, entries),
    ]);
    return entries.map((entry) => ({
      ...withAttachedModel(entry, pages.get(entry.path)),
      liveTable: liveTables.get(entry.path),
      generated: generated.get(entry.path),
      pages: pages.get(entry.path),
      ...annotations.get(entry.path),
    }));
  };
  return {
    entry: async (path) => (await toEntries(await scope.all(`${selectEntries(true)} AND e.path = :path`, { path })))[0],

    entriesAt: (all, { bodies = false } = {}) =>
      scope.inSlices(all, async (paths) => {
        const rows = await scope.all<EntryRow>(`${selectEntries(bodies)} AND e.path IN :paths`, { paths });
        return toEntries(inOrderOf(paths, rows));
      }),

    async entries({ after = '', limit }, { filter = {}, bodies = false } = {}) {
      const { conditions, parameters } = filterConditions(filter);
      // SQLite would start at an empty `after`, and not at the filter's prefix.
      const query = `${selectEntries(bodies)} ${after && 'AND e.path > :after'} ${conditions} ORDER BY e.path LIMIT :limit`;
      return toEntries(await scope.all(query, { ...parameters, after, limit }));
    },

    async summaries(paths) {
      const rows = await scope.all<SummaryRow>(
        `SELECT ${SUMMARY_COLUMNS} FROM entries e CROSS JOIN outlines o USING (id) WHERE e.path IN :paths AND ${VISIBLE}`,
        { paths },
      );
      return inOrderOf(paths, rows).map(toSummary);
    },

    paths: (prefix) =>
      scope.column(`SELECT path FROM entries e WHERE ${UNDER_PREFIX} AND ${VISIBLE} ORDER BY path`, { prefix }),

    pathsWithLeaves: (leaves, { withAttached = false } = {}) =>
      scope.column(
        `SELECT path FROM entries e WHERE leaf IN :leaves AND ${withAttached ? VISIBLE : FINDABLE} ORDER BY +path`,
        { leaves },
      ),

    leaves: (trait) =>
      scope.column(
        `SELECT DISTINCT leaf FROM entries e WHERE ${trait ? `source IN :sources AND ${kindHas(trait)}` : VISIBLE} ORDER BY leaf`,
      ),
  };
}

function inOrderOf<Row extends { path: string }>(paths: string[], rows: Row[]): Row[] {
  const byPath = new Map(rows.map((row) => [row.path, row]));
  return paths.flatMap((path) => byPath.get(path) ?? []);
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
    rows: row.row_count ?? undefined,
  };
}
