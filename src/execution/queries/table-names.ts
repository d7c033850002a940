import type { EntryReader } from '../../adapters/store/reader.js';
import { leafOf, namesOfPath, pathOfNames, sourceOf } from '../../model/paths.js';
import { namesIn, type SqlName } from '../../sql/names.js';
import { type Token, withoutComments } from '../../sql/tokens.js';

/** One thing that a name in a query may mean. */
export interface TableCandidate {
  path: string;
  /** The name starts with its source's, which no engine knows. */
  isQualified: boolean;
}

export interface NamedTable {
  parts: string[];
  candidates: TableCandidate[];
}

export interface Named {
  names: SqlName[];
  tables: NamedTable[];
}

const NO_TABLES = ['lateral', 'only', 'select', 'with', 'values', 'from', 'table', 'dual'];

export function dotted(parts: string[]): string {
  return parts.join('.').normalize('NFC').toLowerCase();
}

/** The tables that a query names, each with what the catalog has of that name. `given` are its inputs. */
export async function namedTables(tokens: Token[], reader: EntryReader, given: string[]): Promise<Named> {
  const names = namesIn(withoutComments(tokens));
  const defined = new Set(names.flatMap(({ parts, isDefinition }) => (isDefinition ? dotted(parts) : [])));
  const skipped = new Set([...NO_TABLES, ...given.map((name) => dotted([name]))]);
  const all = new Map(
    names.flatMap(({ parts, table, isCall }) =>
      table && !isCall && !skipped.has(dotted(parts)) ? [[dotted(parts), parts] as const] : [],
    ),
  );
  const undefinedHere = [...all].filter(([key]) => !defined.has(key));
  // A common table expression may bear the name of the table that it reads.
  const wanted = (undefinedHere.length > 0 || given.length > 0 ? undefinedHere : [...all]).map(([, parts]) => parts);
  const paths = await reader.pathsWithLeaves(wanted.map((parts) => leafOf(pathOfNames('', ...parts))));
  const tables = wanted.map((parts) => ({ parts, candidates: readingsOf(parts, paths) }));
  return {
    names,
    tables: tables.filter(({ parts, candidates }) => candidates.length > 0 || !defined.has(dotted(parts))),
  };
}

function readingsOf(parts: string[], paths: string[]): TableCandidate[] {
  const fitting = (same: (a: string, b: string) => boolean): TableCandidate[] =>
    paths.flatMap((path) => {
      const names = namesOfPath(path);
      const endsWith = (ending: string[]): boolean =>
        ending.length > 0 &&
        ending.length <= names.length &&
        names.slice(-ending.length).every((name, at) => same(name, ending[at] ?? ''));
      if (endsWith(parts)) return { path, isQualified: false };
      return dotted([sourceOf(path)]) === dotted(parts.slice(0, 1)) && endsWith(parts.slice(1))
        ? { path, isQualified: true }
        : [];
    });
  const exact = fitting((a, b) => a === b);
  // Spelling decides only within a source, since another's engine may ignore case.
  return fitting((a, b) => dotted([a]) === dotted([b])).filter(
    ({ path }) =>
      exact.some((reading) => reading.path === path) ||
      !exact.some((reading) => sourceOf(reading.path) === sourceOf(path)),
  );
}

/** Puts new text for these tables' names, also where one is the start of a column's. */
export function renamed(sql: string, names: SqlName[], texts: Map<string, string>): string {
  let [result, done] = ['', 0];
  for (const { parts, offsets, table } of names) {
    const length = table ? parts.length : parts.length - 1;
    const text = length > 1 ? texts.get(dotted(parts.slice(0, length))) : undefined;
    if (text === undefined) continue;
    result += `${sql.slice(done, offsets[0])}${text}${table ? '' : '.'}`;
    done = offsets[length] ?? done;
  }
  return result + sql.slice(done);
}
