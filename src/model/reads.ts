/** What a statement could read, in lower case, as a guard reports it. In doubt it names too much, never too little. */
export interface Reads {
  tables: TableRead[];
  /** Dotted names that may be columns. One that ends in `*` is all of them. */
  references: string[][];
  functions: string[];
  /** Tables of which it shows only the columns, as DESCRIBE does. */
  described?: TableRead[];
}

export interface TableRead {
  name: string[];
  /** `ANY_ALIAS` where it can't be told. */
  alias?: string;
  /** It may read any column, as through `*`. */
  isWhole?: boolean;
}

export const ANY_ALIAS = '\0';

export function noReads(): Reads {
  return { tables: [], references: [], functions: [] };
}

/** The names that a statement may use as columns of this table. `undefined` means that it may read all of them. */
export function columnsRead(table: TableRead, { references }: Reads): Set<string> | undefined {
  if (table.isWhole) return undefined;
  const columns = new Set<string>();
  for (const parts of references) {
    parts.forEach((part, at) => {
      const qualifier = parts[at - 1];
      if (
        qualifier === undefined ||
        [qualifier, ANY_ALIAS].includes(table.alias ?? '') ||
        qualifier === table.name.at(-1)
      )
        columns.add(part);
    });
  }
  return columns.has('*') ? undefined : columns;
}

/** For dialects in which a table's name or alias is also a value: its whole row. */
export function withRowValues(reads: Reads): Reads {
  const labelOf = ({ alias, name }: TableRead): string | undefined => alias ?? name.at(-1);
  const labels = new Set(reads.tables.map(labelOf));
  const values = new Set(
    reads.references.flatMap((parts) => (parts.length > 1 && labels.has(parts.at(-2)) ? [] : parts.slice(-1))),
  );
  return {
    ...reads,
    tables: reads.tables.map((table) => (values.has(labelOf(table) ?? '') ? { ...table, isWhole: true } : table)),
  };
}

/** The last part of each table's name, which is how a database is asked about them. */
export function tableNames({ tables }: Reads): string[] {
  return [...new Set(tables.flatMap(({ name }) => name.slice(-1)))];
}
