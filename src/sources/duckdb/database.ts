import type { DuckDBConnection } from '@duckdb/node-api';
import { openDatabase, withFile } from '../../adapters/duckdb/connection.js';
import { DUCKDB } from '../../adapters/duckdb/dialect.js';
import { extractedRows } from '../../adapters/duckdb/extract.js';
import { checkOn, parseRead } from '../../adapters/duckdb/guard.js';
import { rowsOf } from '../../adapters/duckdb/rows.js';
import { tablesNamed } from '../../adapters/duckdb/tables.js';
import { expressionIn } from '../../adapters/duckdb/values.js';
import {
  type Cursor,
  cursorOf,
  type Database,
  type LiveObject,
  type RunLimits,
  type SqlStatement,
} from '../../model/database.js';
import type { Extract } from '../../model/extract.js';
import { type Reads, tableNames } from '../../model/reads.js';
import { selectAllSql } from '../../sql/quoting.js';
import { keywordOf, standardTokens } from '../../sql/tokens.js';

const MACROS = `SELECT DISTINCT schema_name, function_name FROM duckdb_functions()
  WHERE NOT internal AND list_contains($1::JSON::VARCHAR[], lower(function_name))`;

export class DuckdbDatabase implements Database<SqlStatement> {
  selectAll(table: string[], columns?: string[]): SqlStatement {
    return { sql: selectAllSql(DUCKDB, table, columns) };
  }

  constructor(private readonly file: string) {}

  check({ sql }: SqlStatement): Promise<Reads> {
    return withFile(this.file, (connection) => checkOn(connection, sql));
  }

  run(statement: SqlStatement, { signal }: RunLimits): Cursor {
    return this.cursor((connection, columns) => rowsOf(connection, statement, signal, columns));
  }

  extract(statement: SqlStatement, { signal }: RunLimits): Extract {
    return this.cursor((connection, columns) => extractedRows(connection, statement, signal, columns));
  }

  lookUp(reads: Reads): Promise<LiveObject[]> {
    return withFile(this.file, async (connection) => {
      const objects: LiveObject[] = [];
      for (const { schema, name, columns, defaults, definition } of await tablesNamed(connection, tableNames(reads))) {
        const query = definition
          ?.slice(standardTokens(definition).find((token) => keywordOf(token) === 'AS')?.offset)
          .slice(2);
        const behind = query === undefined ? undefined : await parseRead(connection, query).catch(() => undefined);
        // In a view, a bare name may also mean a table of the view's own schema.
        const nearby = behind?.tables.filter((table) => table.name.length === 1) ?? [];
        behind?.tables.push(...nearby.map((table) => ({ ...table, name: [schema.toLowerCase(), ...table.name] })));
        objects.push({
          names: [schema, name],
          columns,
          expressions: Object.fromEntries(columns.map((column, at) => [column, expressionIn(defaults[at]) ?? ''])),
          needsSchema: schema !== 'main',
          reads: behind,
          isOpaque: query !== undefined && !behind,
        });
      }
      const macros = await connection.runAndReadAll(MACROS, [JSON.stringify(reads.functions)]);
      return [
        ...objects,
        ...macros.getRows().map((names) => ({ names: names.map(String), isOpaque: true, isRoutine: true })),
      ];
    });
  }

  async close(): Promise<void> {}

  private cursor(produce: (connection: DuckDBConnection, columns: Cursor['columns']) => Cursor['rows']): Cursor {
    const { file } = this;
    return cursorOf(async function* (columns) {
      const { connection, close } = await openDatabase(file);
      try {
        yield* produce(connection, columns);
      } finally {
        close();
      }
    });
  }
}
