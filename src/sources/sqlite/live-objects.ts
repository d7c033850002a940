import type { Database } from 'better-sqlite3';
import type { LiveObject } from '../../model/database.js';
import { noReads, type Reads, tableNames } from '../../model/reads.js';
import { namesIn, readsOf } from '../../sql/names.js';
import { withoutComments } from '../../sql/tokens.js';
import { fullName, readColumns, readObjects, type SchemaObject } from './schema.js';
import { nameKey, tokenize } from './tokens.js';

/** Looks up the tables and views that a statement names, including those that the catalog leaves out. */
export function liveObjects(reads: Reads, db: Database): LiveObject[] {
  const wanted = new Set(tableNames(reads));
  return readObjects(db)
    .filter(({ name }) => wanted.has(name.toLowerCase()))
    .map((object) => {
      const columns = readColumns(db, object);
      return {
        names: fullName(object.name),
        columns: columns.map(({ name }) => name),
        expressions: Object.fromEntries(columns.map(({ name, expression = '' }) => [name, expression])),
        parents: object.type === 'shadow' ? [fullName(ownerOfShadow(object.name))] : [],
        reads: underlyingReads(object),
      };
    });
}

function underlyingReads({ name, type, sql }: SchemaObject): Reads | undefined {
  const tokens = withoutComments(tokenize(sql));
  if (type === 'view') return readsOf(namesIn(tokens));
  // A full-text table can reveal any column of its own and of its content table. Its shadow tables hold the same text.
  if (type === 'virtual') return wholeTables(tokens.map(nameKey));
  return type === 'shadow' ? wholeTables([ownerOfShadow(name)]) : undefined;
}

function ownerOfShadow(name: string): string {
  return name.replace(/_[^_]*$/, '');
}

function wholeTables(names: string[]): Reads {
  return { ...noReads(), tables: names.map((name) => ({ name: [name.toLowerCase()], isWhole: true })) };
}
