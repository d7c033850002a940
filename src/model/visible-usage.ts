// A stored query may be older than a rule or a migration, so it is trimmed to what the caller may see now.
import { ALL_COLUMNS } from './mentions.js';
import type { KnownQuery, TableUse } from './usage.js';

export interface VisibleTable {
  columns: ReadonlySet<string>;
  denied: ReadonlySet<string>;
}

/** Returns nothing if the caller sees none of the query's tables. */
export function visiblePartOf(query: KnownQuery, visible: ReadonlyMap<string, VisibleTable>): KnownQuery | undefined {
  const isUsable = (path: string, column: string): boolean => {
    const { columns, denied } = visible.get(path) ?? {};
    return columns?.has(column) === true && !denied?.has(column);
  };
  let namesHidden = false;
  let isOutdated = false;

  const tables = query.tables.flatMap(({ path, columns, meantColumns, filters }): TableUse | [] => {
    const table = visible.get(path);
    if (!table) {
      namesHidden = true;
      return [];
    }
    namesHidden ||= columns.some((column) =>
      column === ALL_COLUMNS ? table.denied.size > 0 : table.denied.has(column),
    );
    isOutdated ||= columns.some((column) => column !== ALL_COLUMNS && !table.columns.has(column));
    const isAllowed = (column: string): boolean => !table.denied.has(column);
    return {
      path,
      columns: columns.filter(isAllowed),
      meantColumns: meantColumns?.filter(isAllowed),
      filters: filters?.filter(({ column }) => isUsable(path, column)),
    };
  });
  if (tables.length === 0) return undefined;
  const joins = query.joins.filter(
    ({ source, columns, target, target_columns }) =>
      columns.every((column) => isUsable(source, column)) && target_columns.every((column) => isUsable(target, column)),
  );
  return { ...query, sql: namesHidden ? undefined : query.sql, tables, joins, isOutdated };
}
