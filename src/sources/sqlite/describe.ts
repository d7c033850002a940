import type { Database } from 'better-sqlite3';
import type { Column, Entry, ForeignKey, Index, TableShape } from '../../model/entry.js';
import { codeOf, messageOf } from '../../model/errors.js';
import { withOrigins } from '../../model/generated-columns.js';
import { compareText, pathOfNames } from '../../model/paths.js';
import { groupBy } from '../../support/records.js';
import { tableEntry } from '../shared/table-entry.js';
import { ddlComments, generatedExpressions, indexParts, viewComment } from './ddl.js';
import type { Schema, SchemaObject } from './schema.js';
import { foldName } from './tokens.js';

const HIDDEN_COLUMN = 1;

interface ColumnRow {
  name: string;
  type: string;
  notnull: number;
  dflt_value: string | null;
  pk: number;
  hidden: number;
}

export function tablePath(source: string, name: string): string {
  return pathOfNames(source, 'main', name);
}

export class Describer {
  constructor(
    private readonly db: Database,
    private readonly schema: Schema,
    private readonly source: string,
  ) {}

  entry(object: SchemaObject): Entry {
    const { name, type, sql } = object;
    const comments =
      type === 'view' ? { table: viewComment(sql), columns: new Map<string, string>() } : ddlComments(sql);
    const table: TableShape = { columns: [], primary_key: [], foreign_keys: [], indexes: [] };
    let problem: string | undefined;
    try {
      table.primary_key = this.primaryKey(name);
      table.columns = this.columns(object, table.primary_key, comments.columns);
      table.foreign_keys = this.foreignKeys(name);
      table.indexes = this.indexes(object);
    } catch (error) {
      // A view of a table that is gone, or a virtual table whose extension isn't loaded.
      if (codeOf(error) !== 'SQLITE_ERROR') throw error;
      problem = `SQLite can't describe it: ${messageOf(error)}.`;
    }
    if (type !== 'table') table.definition = sql;
    return tableEntry({
      path: tablePath(this.source, name),
      name,
      type: type === 'virtual' ? 'virtual table' : type,
      description: comments.table,
      metadata: { engine: 'sqlite', schema: 'main' },
      table,
      problem,
    });
  }

  private pragma<Row>(pragma: string, name: string): Row[] {
    return this.db.prepare<[string], Row>(`SELECT * FROM pragma_${pragma}(?)`).all(name);
  }

  private primaryKey(table: string): string[] {
    const keyColumns = this.pragma<ColumnRow>('table_info', table).filter((column) => column.pk > 0);
    return keyColumns.sort((a, b) => a.pk - b.pk).map((column) => column.name);
  }

  private columns({ name: table, sql }: SchemaObject, primaryKey: string[], comments: Map<string, string>): Column[] {
    const rows = this.pragma<ColumnRow>('table_xinfo', table).filter((row) => row.hidden !== HIDDEN_COLUMN);
    const expressions = rows.some((row) => row.hidden > HIDDEN_COLUMN) ? generatedExpressions(sql) : undefined;
    const columns = rows.map((row) => ({
      name: row.name,
      expression: expressions?.get(foldName(row.name)),
      type: row.type,
      // A lone INTEGER key is the row id, which is never null. Other keys may be, in SQLite.
      nullable: !row.notnull && !(row.pk > 0 && primaryKey.length === 1 && row.type === 'INTEGER'),
      default: row.dflt_value ?? undefined,
      generated: row.hidden > HIDDEN_COLUMN || undefined,
      description: comments.get(foldName(row.name)) || undefined,
    }));
    return withOrigins(columns);
  }

  private foreignKeys(table: string): ForeignKey[] {
    const rows = this.pragma<{ id: number; table: string; from: string; to: string | null }>('foreign_key_list', table);
    // SQLite lists them last to first.
    return [...groupBy(rows, (row) => row.id).values()].reverse().map((parts) => {
      const written = parts[0]?.table ?? '';
      const target = this.schema.get(foldName(written))?.name ?? written;
      const named = parts.flatMap((part) => part.to ?? []);
      return {
        columns: parts.map((part) => part.from),
        target: tablePath(this.source, target),
        target_columns: named.length > 0 ? named : this.primaryKey(target),
      };
    });
  }

  private indexes(object: SchemaObject): Index[] {
    const rows = this.pragma<{ name: string; unique: number; origin: string }>('index_list', object.name);
    return rows
      .filter((row) => row.origin !== 'pk')
      .sort((a, b) => compareText(a.name, b.name))
      .map(({ name, unique }) => {
        const { terms, where } = indexParts(object.indexes.get(name) ?? '');
        const columns = this.pragma<{ name: string | null }>('index_info', name).map(
          (column, at) => column.name ?? terms[at] ?? '',
        );
        return { name, columns, unique: Boolean(unique), where };
      });
  }
}
