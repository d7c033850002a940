import { lookUp } from '../../catalog/lookup/paths.js';
import { type LocatedQuery, locateQuery } from '../../execution/compile/locate-query.js';
import { PinaxError } from '../../model/errors.js';
import type { OperationContext } from '../../operations/operation.js';
import { configuredSources, databases } from '../../operations/visible-sources.js';
import type { ColumnRef } from '../../sql/analysis.js';
import { analyze } from '../../sql/analyze.js';
import type { TeamQuestion } from './questions-file.js';

export interface TableColumn {
  path: string;
  column: string;
}

/** What a context must have for a question to be answered from it. */
export interface Needs {
  tables: string[];
  columns: TableColumn[];
  joins: [TableColumn, TableColumn][];
  query?: LocatedQuery;
  /** Says what could not be checked. */
  notice?: string;
}

/** Works from the catalog alone. Throws if the reference names something that the catalog lacks. */
export async function needsOf(context: OperationContext, { sql, tables = [], source }: TeamQuestion): Promise<Needs> {
  const reader = context.reader(databases(context, source === undefined ? undefined : [source]));
  const listed: string[] = [];
  for (const typed of tables) listed.push(await lookUp(reader, typed));
  const needs = sql === undefined ? { tables: [], columns: [], joins: [] } : await needsOfQuery(context, sql, source);
  const all = [...new Set([...listed, ...needs.tables])];
  if (all.length === 0) throw new PinaxError('invalid_input', 'Its SQL reads no table.');
  return { ...needs, tables: all };
}

async function needsOfQuery(context: OperationContext, sql: string, source?: string): Promise<Needs> {
  const query = await locateQuery({ sql, source }, configuredSources(context), (names) => context.reader(names));
  const keyOf = (names: string[]): string => names.join('.').toLowerCase();
  const paths = new Map<string, string>();
  for (const { names, path } of query.tables) {
    if (path === undefined) throw new PinaxError('not_found', `The catalog has no table ${names.join('.')}.`);
    paths.set(keyOf(names), path);
  }
  const tables = [...paths.values()];
  const analysis = await analyze(query.sql, [query.dialect]);
  if (!analysis)
    return {
      tables,
      columns: [],
      joins: [],
      query,
      notice: "The parser can't read its SQL, so only its tables count.",
    };

  const entries = await context.reader().entriesAt(tables);
  const named = analysis.tables.map(({ names }) => entries.find(({ path }) => path === paths.get(keyOf(names))));
  const resolve = ({ name, holders, isDoubtful, mayBeAlias }: ColumnRef): TableColumn | undefined => {
    const candidates = holders.flat().map((at) => named[at]);
    for (const entry of candidates) {
      const column = entry?.table?.columns.find((known) => known.name.toLowerCase() === name.toLowerCase());
      if (entry && column) return { path: entry.path, column: column.name };
    }
    const isSurelyWrong =
      name !== '*' && !isDoubtful && !mayBeAlias && candidates.length > 0 && candidates.every(Boolean);
    if (isSurelyWrong) throw new PinaxError('not_found', `No table in its SQL has a column ${name}.`);
    return undefined;
  };
  const joins = analysis.joins.flatMap((pair): Needs['joins'] => {
    const [left, right] = pair.map(resolve);
    // No context needs to say that a column equals itself.
    const isJoin = left && right && (left.path !== right.path || left.column !== right.column);
    return isJoin ? [[left, right]] : [];
  });
  return { tables, columns: analysis.columns.flatMap((column) => resolve(column) ?? []), joins, query };
}
