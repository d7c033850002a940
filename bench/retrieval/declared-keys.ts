// What a PostgreSQL database's foreign keys say is true. The server is asked, so that no rule of Pinax takes part.
import pg from 'pg';
import { rowsAt } from '../databases.js';

/** Each column as `schema.table.column`, with the same column of the parent if its table inherits from one. */
const COLUMNS = `SELECT attrelid || '.' || attnum AS id, concat_ws('.', nspname, c.relname, attname) AS name,
    concat_ws('.', nspname, coalesce(parent.relname, c.relname), attname) AS inherited
  FROM pg_attribute JOIN pg_class c ON c.oid = attrelid JOIN pg_namespace n ON n.oid = relnamespace
  LEFT JOIN pg_inherits ON inhrelid = c.oid LEFT JOIN pg_class parent ON parent.oid = inhparent
  WHERE attnum > 0 AND c.oid >= 16384`;
const KEYS = `SELECT conrelid || '.' || own AS source, confrelid || '.' || other AS target
  FROM pg_constraint, unnest(conkey, confkey) pair (own, other) WHERE contype = 'f'`;
const VIEWS = `SELECT oid, pg_get_viewdef(oid) AS sql FROM pg_class WHERE relkind IN ('v', 'm') AND oid >= 16384`;

export type Pair = [source: string, target: string];

export interface DeclaredKeys {
  /** The pairs of columns in foreign keys. */
  pairs: Pair[];
  /** A child table's column counts as its parent's. */
  nameOf(column: string): string;
  /** Whether foreign keys, and views that select a column unchanged, lead from one of these columns to the other. */
  isTrue(pair: Pair): boolean;
}

export async function declaredKeys(url: string): Promise<DeclaredKeys> {
  const columns = await rowsAt<{ id: string; name: string; inherited: string }>(url, COLUMNS);
  const names = new Map(columns.flatMap(({ id, name, inherited }) => [id, name].map((key) => [key, inherited])));
  const nameOf = (column: string): string => names.get(column) ?? column;
  const keys = await rowsAt<{ source: string; target: string }>(url, KEYS);
  const named = keys.map(({ source, target }): Pair => [nameOf(source), nameOf(target)]);
  const pairs = [...new Map(named.map((pair) => [pair.join(), pair])).values()];
  const steps = [...pairs, ...(await viewColumns(url)).map((pair) => pair.map(nameOf))];

  const leads = (from: string, to: string): boolean => {
    const reached = new Set<string | undefined>([from]);
    for (const column of reached) for (const [source, target] of steps) if (source === column) reached.add(target);
    return reached.has(to);
  };
  return { pairs, nameOf, isTrue: ([a, b]) => leads(a, b) || leads(b, a) };
}

/** Pairs each column of a view with the column that it selects, as the server reports it for the view's query. */
async function viewColumns(url: string): Promise<Pair[]> {
  const client = new pg.Client(url);
  await client.connect();
  try {
    const pairs: Pair[] = [];
    for (const { oid, sql } of (await client.query(VIEWS)).rows) {
      const { fields } = await client.query(`SELECT * FROM (${sql.replace(/;$/, '')}) definition LIMIT 0`);
      for (const [at, { tableID, columnID }] of fields.entries())
        if (tableID !== 0) pairs.push([`${oid}.${at + 1}`, `${tableID}.${columnID}`]);
    }
    return pairs;
  } finally {
    await client.end();
  }
}
