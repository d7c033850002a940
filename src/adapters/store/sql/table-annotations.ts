// What models and documents say about tables. It is stored apart from the entries, and added when they are read.
import { kindsWith } from '../../../model/kinds.js';
import { groupBy } from '../../../support/records.js';
import type { GeneratedText } from '../descriptions.js';
import type { StoredNote } from '../mentions.js';
import type { Sql } from './database.js';
import type { ScopedReader } from './scope.js';

type Entries = { path: string; kind: string }[];

const TABLE_KINDS: ReadonlySet<string> = new Set(kindsWith('hasRows'));

function tablesAmong(entries: Entries): string[] {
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

/** The notes on each table, by path. Only documents in the permitted sources count. */
export async function notesFor(scope: ScopedReader, entries: Entries): Promise<Map<string, StoredNote[]>> {
  const paths = tablesAmong(entries);
  if (paths.length === 0) return new Map();
  const rows = await scope.all<{ target: string; path: string; note: string }>(
    `SELECT target, path, note FROM notes CROSS JOIN entries USING (id) WHERE target IN :paths AND +source IN :permitted ORDER BY +path`,
    { paths },
  );
  const notes = new Map<string, StoredNote[]>();
  for (const [table, ofTable] of groupBy(rows, ({ target }) => target))
    notes.set(
      table,
      ofTable.map(({ path, note }) => ({ ...JSON.parse(note), path })),
    );
  return notes;
}
