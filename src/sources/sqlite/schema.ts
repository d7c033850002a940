import type { Database } from 'better-sqlite3';
import { hashOf } from '../../support/hash.js';
import { groupBy } from '../../support/records.js';
import { foldName, nameKey, tokenize } from './tokens.js';

export interface SchemaObject {
  name: string;
  type: 'table' | 'view' | 'virtual';
  sql: string;
  /** The SQL of its named indexes, by name. */
  indexes: Map<string, string>;
}

/** A database's tables and views by `foldName`, without SQLite's own and those behind virtual tables. */
export type Schema = Map<string, SchemaObject>;

interface SchemaRow {
  type: string;
  name: string;
  tbl_name: string;
  sql: string;
}

export function readSchema(db: Database): Schema {
  const rows = db
    .prepare<[], SchemaRow>('SELECT type, name, tbl_name, sql FROM sqlite_schema WHERE sql IS NOT NULL ORDER BY name')
    .all();
  const shadows = new Set(db.prepare(`SELECT name FROM pragma_table_list WHERE type = 'shadow'`).pluck().all());
  const indexes = groupBy(
    rows.filter((row) => row.type === 'index'),
    (row) => foldName(row.tbl_name),
  );
  const schema: Schema = new Map();
  for (const { type, name, sql } of rows) {
    if ((type !== 'table' && type !== 'view') || /^sqlite_/i.test(name) || shadows.has(name)) continue;
    schema.set(foldName(name), {
      name,
      type: sql.startsWith('CREATE VIRTUAL') ? 'virtual' : type,
      sql,
      indexes: new Map(indexes.get(foldName(name))?.map((index) => [index.name, index.sql])),
    });
  }
  return schema;
}

/** Changes with an object's own DDL and with that of the objects it names, which give a view its columns and a key its target. */
export function ddlVersion(object: SchemaObject, schema: Schema): string {
  const involved = new Set([object]);
  for (const next of involved) {
    if (next !== object && next.type !== 'view') continue;
    for (const token of tokenize(next.sql)) {
      const named = schema.get(nameKey(token));
      if (named) involved.add(named);
    }
  }
  return hashOf([...object.indexes.values(), ...Array.from(involved, ({ sql }) => sql)].join('\0'));
}
