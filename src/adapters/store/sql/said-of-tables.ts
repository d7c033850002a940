import { groupBy } from '../../../support/records.js';
import type { Generated } from '../descriptions.js';
import type { StoredNote } from '../mentions.js';
import type { Sql } from './database.js';
import type { ScopedReader } from './scope.js';

type Entries = { path: string; kind: string }[];

function tablesAmong(entries: Entries): string[] {
  return entries.flatMap(({ path, kind }) => (kind === 'table' ? path : []));
}

/** By path: what a model wrote for each table as it is now. */
export async function generatedFor(sql: Sql, entries: Entries): Promise<Map<string, Generated>> {
  const paths = tablesAmong(entries);
  if (paths.length === 0) return new Map();
  const rows = await sql.all<Generated & { path: string }>(
    `SELECT path, text, model, hash, at FROM descriptions CROSS JOIN entries USING (path, hash) WHERE path IN :paths AND text <> ''`,
    { paths },
  );
  return new Map(rows.map(({ path, ...generated }) => [path, generated]));
}

/** By path: what the permitted documents say of each table. */
export async function notesFor(scope: ScopedReader, entries: Entries): Promise<Map<string, StoredNote[]>> {
  const paths = tablesAmong(entries);
  if (paths.length === 0) return new Map();
  const rows = await scope.all<{ target: string; path: string; note: string }>(
    `SELECT target, path, note FROM notes CROSS JOIN entries USING (id) WHERE target IN :paths AND +source IN :permitted ORDER BY +path`,
    { paths },
  );
  return new Map(
    [...groupBy(rows, ({ target }) => target)].map(([target, own]) => [
      target,
      own.map(({ path, note }) => ({ ...JSON.parse(note), path })),
    ]),
  );
}
