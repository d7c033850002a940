// What models and documents say about tables. It is stored apart from the entries, and added when they are read.
import { kindsWith } from '../../../model/kinds.js';
import { compareNotes, type NoteOnTable } from '../../../model/notes.js';
import { groupBy } from '../../../support/records.js';
import type { GeneratedText } from '../descriptions.js';
import type { StoredTablePage } from '../mentions.js';
import type { StoredEntry } from '../reader.js';
import type { Sql } from './database.js';
import { permitted, type ScopedReader, SUMMARY_COLUMNS, type SummaryRow, toSummary } from './scope.js';

type Entries = { path: string; kind: string }[];

const TABLE_KINDS: ReadonlySet<string> = new Set(kindsWith('hasRows'));

export function tablesAmong(entries: Entries): string[] {
  return entries.filter(({ kind }) => TABLE_KINDS.has(kind)).map(({ path }) => path);
}

/** The model-written description of each table, by path. A description of an earlier version of the table is left out. */
export async function generatedDescriptions(sql: Sql, entries: Entries): Promise<Map<string, GeneratedText>> {
  const paths = tablesAmong(entries);
  if (paths.length === 0) return new Map();
  const rows = await sql.all<GeneratedText & { path: string }>(
    `SELECT path, text, model, hash, at FROM descriptions CROSS JOIN entries USING (path, hash) WHERE path IN :paths AND text <> ''`,
    { paths },
  );
  return new Map(rows.map(({ path, ...generated }) => [path, generated]));
}

/** The pages that describe each table, by its path. Only those that the reader may see count. */
export async function pagesFor(scope: ScopedReader, entries: Entries): Promise<Map<string, StoredTablePage[]>> {
  const paths = tablesAmong(entries);
  if (paths.length === 0) return new Map();
  const rows = await scope.all<{ target: string; path: string; page: string }>(
    `SELECT target, path, page FROM table_pages CROSS JOIN entries d USING (id) WHERE target IN :paths AND ${permitted('d')} ORDER BY +path`,
    { paths },
  );
  return byTarget(rows, (ofTable) => ofTable.map(({ path, page }) => ({ ...JSON.parse(page), path })));
}

/** For each project's table that is attached, the path of its live table. Only those that the reader may see count. */
export async function liveTablesFor(scope: ScopedReader, entries: StoredEntry[]): Promise<Map<string, string>> {
  const paths = entries.flatMap(({ path, model }) => (model ? path : []));
  if (paths.length === 0) return new Map();
  const rows = await scope.all<{ path: string; target: string }>(
    `SELECT m.path, target FROM entries m CROSS JOIN table_pages tp ON tp.id = m.id CROSS JOIN entries e ON e.path = target
     WHERE m.path IN :paths AND ${permitted('e')}`,
    { paths },
  );
  return new Map(rows.map(({ path, target }) => [path, target]));
}

/** The notes about each table, by its path. Only those that the reader may see count. */
export async function notesFor(scope: ScopedReader, paths: string[]): Promise<Map<string, NoteOnTable[]>> {
  if (paths.length === 0) return new Map();
  const rows = await scope.all<SummaryRow & { target: string; subject: string; shape: string }>(
    `SELECT a.target, a.note AS subject, o.shape, ${SUMMARY_COLUMNS}
     FROM annotations a CROSS JOIN entries e USING (id) CROSS JOIN outlines o USING (id)
     WHERE a.target IN :paths AND a.note IS NOT NULL AND ${permitted('e')}`,
    { paths },
  );
  const noteOf = (row: (typeof rows)[number]): NoteOnTable | [] => {
    const { path, trust, staleAfter, isDrifted } = toSummary(row);
    // A page that has just been edited may no longer be a note.
    const note = JSON.parse(row.shape).document?.note;
    return note ? { ...note, path, trust, staleAfter, isDrifted, ...JSON.parse(row.subject) } : [];
  };
  return byTarget(rows, (ofTable) => ofTable.flatMap(noteOf).sort(compareNotes));
}

function byTarget<Row extends { target: string }, Value>(
  rows: Row[],
  combine: (rows: Row[]) => Value,
): Map<string, Value> {
  return new Map(
    Array.from(
      groupBy(rows, ({ target }) => target),
      ([target, ofTable]) => [target, combine(ofTable)],
    ),
  );
}
