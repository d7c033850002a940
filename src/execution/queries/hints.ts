import type { CatalogReader, EntryReader, StoredEntry } from '../../adapters/store/reader.js';
import { explainRemoval } from '../../catalog/lineage/explain.js';
import { PinaxError } from '../../model/errors.js';
import { leafOf, namesOfPath, pathOfNames, sourceOf } from '../../model/paths.js';
import { type Reads, tableNames } from '../../model/reads.js';
import { type Dialect, isSql, type SqlDialect } from '../../sql/dialect.js';
import { quoteNames } from '../../sql/quoting.js';
import { nearest } from '../../support/nearest.js';
import { listed } from '../../support/wording.js';

type Spelling = Pick<SqlDialect, 'identifierQuote' | 'bareName'>;

const COLUMNS_NAMED = 40;
const READABLE_NAMED = 100;
const TABLES_READ = 20;
const TABLES_NAMED = 3;

/** To an engine's error about a missing or unreadable table or column, adds the names that the catalog has in its place. */
export async function withHint(
  error: unknown,
  dialect: Dialect,
  reads: Reads,
  reader: CatalogReader,
): Promise<unknown> {
  if (!(error instanceof PinaxError) || error.code !== 'query_failed') return error;
  const table = dialect.missing?.table.exec(error.message)?.[1]?.split('.');
  const column = dialect.missing?.column?.exec(error.message)?.[1]?.split('.').at(-1);
  const spelling = isSql(dialect) ? dialect : undefined;
  const unreadable = dialect.unreadable?.exec(error.message)?.[1];
  const hint =
    (table && (await nearestTables(table, reader, false, spelling))) ||
    (column && (await nearestColumns(column, reads, reader, spelling))) ||
    (unreadable && (await readableColumns(unreadable, reads, reader, spelling)));
  return hint ? new PinaxError(error.code, error.message, hint) : error;
}

export async function nearestTables(
  parts: string[],
  reader: EntryReader,
  withSource: boolean,
  spelling?: Spelling,
): Promise<string | undefined> {
  const leaves = nearest(leafOf(pathOfNames('', ...parts)), await reader.leaves('hasRows'), 3);
  const paths = (await reader.pathsWithLeaves(leaves)).sort(
    (a, b) => leaves.indexOf(leafOf(a)) - leaves.indexOf(leafOf(b)),
  );
  const names = paths.map((path) => asTyped([...(withSource ? [sourceOf(path)] : []), ...namesOfPath(path)], spelling));
  return names.length > 0 ? `Did you mean: ${listed(names)}` : undefined;
}

async function nearestColumns(
  typed: string,
  reads: Reads,
  reader: CatalogReader,
  spelling?: Spelling,
): Promise<string | undefined> {
  const entries = await tablesNamed(tableNames(reads), reader);
  const columns = entries.flatMap(
    ({ title, table }) => table?.columns.map(({ name }) => ({ table: title, name })) ?? [],
  );
  const owners = columns.filter(({ name }) => name === typed);
  if (owners.length > 0 && owners.length === entries.length)
    return `At the last scan, ${owners[0]?.table} had that column. Check its qualifier, and that no subquery leaves it out. If the table has changed since, a scan will tell how.`;
  // After a rename, the nearest name is often another column, which runs and gives a wrong answer.
  const removals = owners.length > 0 ? [] : await Promise.all(entries.map((one) => explainRemoval(reader, one, typed)));
  const removal = removals.find(Boolean);
  if (removal) return removal;
  const near = nearest(typed, new Set(columns.map(({ name }) => name)), 3);
  const shown = near.length > 0 ? near.flatMap((name) => columns.filter((column) => column.name === name)) : columns;
  const names = [...new Set(shown.map(({ table, name }) => asTyped([table, name], spelling)))];
  if (names.length === 0) return undefined;
  return `${near.length > 0 ? 'Did you mean' : 'The columns are'}: ${listed(names, COLUMNS_NAMED)}`;
}

/** The error may name no schema, so the statement's own names tell which table it is. */
async function readableColumns(
  table: string,
  reads: Reads,
  reader: EntryReader,
  spelling?: Spelling,
): Promise<string | undefined> {
  const written = reads.tables.filter(({ name }) => name.at(-1) === table.toLowerCase());
  const entries = await tablesNamed([table], reader, (path) =>
    written.some(({ name }) => name.length === 1 || name.at(-2) === namesOfPath(path).at(-2)?.toLowerCase()),
  );
  const hints = entries.slice(0, TABLES_NAMED).flatMap((entry) => {
    if (!entry.table) return [];
    const name = asTyped(namesOfPath(entry.path), spelling);
    if (entry.metadata.readable === false) return `At the last scan, the login could read no column of ${name}.`;
    const columns = entry.table.columns.flatMap((column) =>
      column.readable === false ? [] : asTyped([column.name], spelling),
    );
    return `At the last scan, the login could read these columns of ${name}: ${listed(columns, READABLE_NAMED)}. Name them, without \`*\`.`;
  });
  return hints.join('\n') || undefined;
}

async function tablesNamed(
  names: string[],
  reader: EntryReader,
  isMeant = (_path: string): boolean => true,
): Promise<StoredEntry[]> {
  const paths = await reader.pathsWithLeaves(names.map((name) => leafOf(pathOfNames('', name))));
  return reader.entriesAt(paths.filter(isMeant).slice(0, TABLES_READ));
}

/** Quotes the names that an engine might not read as they stand. */
function asTyped(
  names: string[],
  { identifierQuote = '"', bareName = /^[a-z_][a-z\d_]*$/ }: Partial<Spelling> = {},
): string {
  return names.map((name) => (bareName.test(name) ? name : quoteNames([name], identifierQuote))).join('.');
}
