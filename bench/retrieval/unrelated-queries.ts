// Makes the queries that other people run on the same database: any tables, any columns, and joins where keys allow.
import Database from 'better-sqlite3';
import fc from 'fast-check';

const SEED = 1;
const KEY_NAME = /.+_(?:key|id|code)$/i;

interface Table {
  name: string;
  columns: string[];
  joins: { column: string; target: string; targetColumn: string }[];
}

/** The same arguments give the same queries. Each reads up to three tables. */
export function unrelatedQueries(file: string, count: number): string[] {
  if (count === 0) return [];
  const tables = tablesIn(file);
  const numbers = fc.sample(fc.nat(), { seed: SEED, numRuns: count * 30, unbiased: true });
  const upTo = (most: number): number => (numbers.pop() ?? 0) % (most + 1);
  const oneOf = <Item>(items: Item[]): Item | undefined => items[upTo(items.length - 1)];

  return Array.from({ length: count }, () => {
    const read = [oneOf(tables) as Table];
    let from = `"${read[0]?.name}" t0`;
    for (let left = upTo(2); left > 0; left--) {
      const join = oneOf(read.at(-1)?.joins ?? []);
      const target = tables.find(({ name }) => name === join?.target);
      if (!join || !target || read.includes(target)) break;
      from += ` JOIN "${target.name}" t${read.length} ON t${read.length - 1}."${join.column}" = t${read.length}."${join.targetColumn}"`;
      read.push(target);
    }
    const columns = read.flatMap((table, at) => table.columns.map((column) => `t${at}."${column}"`));
    const selected = new Set(Array.from({ length: 2 + upTo(4) }, () => oneOf(columns)));
    return `SELECT ${[...selected].join(', ')} FROM ${from} WHERE ${oneOf(columns)} = 1`;
  });
}

/** Where a database declares no keys, tables join on key columns of the same name. */
function tablesIn(file: string): Table[] {
  const database = new Database(file, { readonly: true });
  const column = (sql: string, ...values: string[]): string[] => database.prepare(sql).pluck().all(values) as string[];
  const tables = column("SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY name").map((name) => ({
    name,
    columns: column('SELECT name FROM pragma_table_info(?)', name),
    joins: database
      .prepare('SELECT "from" AS "column", "table" AS target, "to" AS targetColumn FROM pragma_foreign_key_list(?)')
      .all(name) as Table['joins'],
  }));
  database.close();
  if (tables.some(({ joins }) => joins.length > 0)) return tables;
  return tables.map((table) => ({
    ...table,
    joins: table.columns
      .filter((name) => KEY_NAME.test(name))
      .flatMap((name) =>
        tables
          .filter((other) => other !== table && other.columns.includes(name))
          .map((other) => ({ column: name, target: other.name, targetColumn: name })),
      ),
  }));
}
