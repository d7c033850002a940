// Turns a query whose tables have been found in the catalog into evidence: its columns, filters and joins by table.
import type { TableSchema } from '../../model/entry.js';
import { ALL_COLUMNS, type QueryColumn, type QueryMention } from '../../model/mentions.js';
import { compareText } from '../../model/paths.js';
import type { ObservedJoin, QueryUses, TableUse } from '../../model/usage.js';
import { groupBy } from '../../support/records.js';

/** A query that selects this share of a table's columns has not chosen them. */
const NEARLY_ALL = { share: 0.8, minColumns: 6 };

/** A column of the table at one position in the query. A self-join has the same path at two positions. */
export interface BoundColumn {
  position: number;
  path: string;
  name: string;
}

export type MentionedUsage = NonNullable<QueryMention['usage']> & {
  /** The position in the query's `tables` of the one that it fills, as in `CREATE TABLE … AS`. */
  filledAt?: number;
};

export interface BoundQuery {
  /** For each position in the query's `tables`, the table that the catalog has there. */
  tables: ({ path: string; table?: TableSchema } | undefined)[];
  /** The columns that a name may mean. */
  columnsOf(column: QueryColumn): BoundColumn[];
}

/** Returns nothing for a query that does not count as usage, or that reads none of the catalog's tables. */
export function usesOf(
  { usage, columns }: { usage?: MentionedUsage; columns: QueryColumn[] },
  bound: BoundQuery,
): QueryUses | undefined {
  const read = bound.tables.filter((_, at) => at !== usage?.filledAt);
  const schemas = new Map(read.flatMap((found) => (found?.table ? [[found.path, found.table] as const] : [])));
  if (!usage || schemas.size === 0) return undefined;
  const only = (column: QueryColumn): BoundColumn | undefined => {
    const [first, second] = bound.columnsOf(column);
    return second ? undefined : first;
  };
  const namesByPath = (used: QueryColumn[]): ((path: string) => string[]) => {
    const byPath = groupBy(used.flatMap(bound.columnsOf), ({ path }) => path);
    return (path) => [...new Set(byPath.get(path)?.map(({ name }) => name))];
  };
  const allOf = namesByPath(columns);
  const unselectedOf = namesByPath(usage.unselected);
  const joined = usage.joins.flat().flatMap(bound.columnsOf);
  // Only an outer join that found no match leaves a null in a joined or a NOT NULL column.
  const isNeverNull = ({ position, path, name }: BoundColumn): boolean =>
    joined.some((other) => other.position === position && other.name === name) ||
    schemas.get(path)?.columns.find((column) => column.name === name)?.nullable === false;
  const filters = usage.filters.flatMap(({ column, ...limit }) => {
    const found = only(column);
    if (!found || (limit.condition.endsWith(' NULL') && isNeverNull(found))) return [];
    return { path: found.path, filter: { column: found.name, ...limit } };
  });

  const tables = [...schemas].map(([path, table]): TableUse => {
    const own = filters.filter((found) => found.path === path && !isUnique(table, [found.filter.column]));
    return {
      path,
      columns: allOf(path),
      meantColumns: isNearlyAll(allOf(path), table) ? unselectedOf(path) : undefined,
      filters: own.length > 0 ? own.map(({ filter }) => filter) : undefined,
    };
  });
  const pairs = usage.joins.flatMap(([left, right]): [BoundColumn, BoundColumn][] => {
    const [a, b] = [only(left), only(right)];
    if (!a || !b || a.position === b.position) return [];
    // Totals by a label, such as a department's name, may be joined on it. The tables themselves would multiply their rows.
    if ((left.isGrouped || right.isGrouped) && ![a, b].some((column) => isKey(column, schemas))) return [];
    return [a.position < b.position ? [a, b] : [b, a]];
  });
  const isWhole = read.every((found) => found?.table);
  return {
    key: usage.key,
    sql: isWhole ? usage.sql : undefined,
    line: usage.line,
    fills: bound.tables[usage.filledAt ?? -1]?.path,
    tables,
    joins: joinsOf(pairs, schemas),
  };
}

function isNearlyAll(used: string[], { columns }: TableSchema): boolean {
  const count = used.filter((name) => name !== ALL_COLUMNS).length;
  return count >= NEARLY_ALL.minColumns && count >= NEARLY_ALL.share * columns.length;
}

/** The equal columns of two positions make one join, as those of a composite key do. */
function joinsOf(pairs: [BoundColumn, BoundColumn][], schemas: ReadonlyMap<string, TableSchema>): ObservedJoin[] {
  const joins = [...groupBy(pairs, ([a, b]) => `${a.position} ${b.position}`).values()].flatMap((equal) => {
    const distinct = [...new Map(equal.map((pair) => [`${pair[0].name}\0${pair[1].name}`, pair])).values()];
    const ways = [distinct, distinct.map(([a, b]): [BoundColumn, BoundColumn] => [b, a])].map((way) =>
      joinOf(way, schemas),
    );
    ways.sort(
      (a, b) =>
        Number(b.isToKey) - Number(a.isToKey) ||
        compareText(a.source, b.source) ||
        compareText(a.columns.join(), b.columns.join()),
    );
    // A table that is compared with its own totals is not joined to anything.
    return ways
      .slice(0, 1)
      .filter((join) => join.source !== join.target || join.columns.join() !== join.target_columns.join());
  });
  return [...new Map(joins.map((join) => [JSON.stringify(join), join])).values()];
}

function joinOf(pairs: [BoundColumn, BoundColumn][], schemas: ReadonlyMap<string, TableSchema>): ObservedJoin {
  const sorted = pairs.toSorted(([a], [b]) => compareText(a.name, b.name));
  const target = sorted[0]?.[1].path ?? '';
  const target_columns = sorted.map(([, { name }]) => name);
  return {
    source: sorted[0]?.[0].path ?? '',
    columns: sorted.map(([{ name }]) => name),
    target,
    target_columns,
    isToKey: isUnique(schemas.get(target), target_columns),
  };
}

function isKey({ path, name }: BoundColumn, schemas: ReadonlyMap<string, TableSchema>): boolean {
  return isUnique(schemas.get(path), [name]) || /(?:id|key|code)$/i.test(name);
}

function isUnique(table: TableSchema | undefined, columns: string[]): boolean {
  const uniqueIndexes = table?.indexes.filter(({ unique }) => unique).map((index) => index.columns) ?? [];
  const keys = [table?.primary_key ?? [], ...uniqueIndexes];
  return keys.some((key) => key.length > 0 && key.every((name) => columns.includes(name)));
}
