import { addressOf, type ServerSettings } from '../../adapters/servers/server.js';
import type { Column } from '../../model/entry.js';
import { compareText } from '../../model/paths.js';
import { SAMPLE_CHARS } from '../../model/profile.js';
import { groupBy } from '../../support/records.js';
import {
  type Engine,
  labelsIn,
  type Relation,
  type RelationListing,
  type RelationName,
  relationKey,
  type UnreadRelation,
} from '../shared/relational.js';
import { sampleQuery } from '../shared/sample-query.js';
import { Mysql } from './connection.js';
import { MYSQL } from './dialect.js';
import { literal } from './values.js';

/** What is read of each view of `information_schema`, under our names. The version is a checksum of the same. */
const VIEWS = {
  TABLES: { type: 'table_type', comment: 'table_comment' },
  VIEWS: { definition: 'view_definition' },
  COLUMNS: {
    place: 'ordinal_position',
    field: 'column_name',
    type: 'column_type',
    nullable: 'is_nullable',
    initial: 'column_default',
    extra: 'extra',
    expression: 'generation_expression',
    comment: 'column_comment',
  },
  STATISTICS: { index: 'index_name', place: 'seq_in_index', field: 'column_name', repeats: 'non_unique' },
  KEY_COLUMN_USAGE: {
    key: 'constraint_name',
    place: 'ordinal_position',
    field: 'column_name',
    targetSchema: 'referenced_table_schema',
    target: 'referenced_table_name',
    targetField: 'referenced_column_name',
  },
};
type View = keyof typeof VIEWS;
type Row<Name extends View> = RelationName & Record<keyof (typeof VIEWS)[Name], string | null>;

/** The time of the last write counts whole seconds, so one that recent may not be the last in its second. */
const DATA_STAMP = `CAST(CONCAT_WS('|', create_time, update_time, IF(update_time >= NOW() - INTERVAL 1 SECOND, RAND(), NULL)) AS BINARY)`;

const VITESS =
  "This server is Vitess, which ignores the read-only setting. Only Pinax's check and the login's rights stop a write.";

const WRITING_GRANT = /^GRANT (?:(?! ON ).)*\b(?:ALL|INSERT|UPDATE|DELETE|CREATE|DROP|ALTER|FILE|SUPER)\b.* ON /;

/** MySQL and MariaDB. A URL with a database catalogs that one, and one without catalogs all that the login can see. */
export class MysqlEngine implements Engine {
  readonly name = 'mysql';
  private readonly server: Mysql;

  constructor(private readonly settings: ServerSettings) {
    this.server = new Mysql(settings);
  }

  async list(): Promise<RelationListing> {
    const { database } = addressOf(this.settings);
    const scope = database
      ? 'table_schema = DATABASE()'
      : "table_schema NOT IN ('mysql', 'sys', 'information_schema', 'performance_schema')";
    const parts = Object.entries(VIEWS).map(
      ([view, columns]) =>
        `SELECT CAST(table_schema AS BINARY) AS s, CAST(table_name AS BINARY) AS t, ${view === 'TABLES' ? 'table_rows' : 'NULL'} AS r,
           ${view === 'TABLES' ? "table_type = 'BASE TABLE'" : '0'} AS base, ${view === 'TABLES' ? DATA_STAMP : 'NULL'} AS data,
           CRC32(CONCAT_WS('|', ${Object.values(columns).map((column) => `QUOTE(CAST(${column} AS BINARY))`)})) AS checksum
         FROM information_schema.${view} WHERE ${scope}`,
    );
    const [rows, grants, [server]] = await this.server.using(
      async (query) =>
        [
          await query<{ s: Buffer; t: Buffer; version: string; r: number | null; base: number; data: Buffer | null }>(
            `SELECT s, t, CONCAT(COUNT(*), ':', SUM(checksum)) AS version, MAX(r) AS r, MAX(base) AS base, MAX(data) AS data FROM (${parts.join(' UNION ALL ')}) parts GROUP BY s, t ORDER BY s, t`,
          ),
          await query<object>('SHOW GRANTS'),
          await query<{ version: string }>('SELECT VERSION() AS version'),
        ] as const,
    );
    const isWritable = grants.flatMap(Object.values).some((grant) => WRITING_GRANT.test(grant));
    const relations = rows.map(({ s, t, version, r, base, data }) => ({
      isWritable,
      hasSample: Number(base) === 1,
      schema: String(s),
      name: String(t),
      version,
      rows: r === null ? undefined : Number(r),
      dataVersion: data?.toString(),
    }));
    return { relations, warning: /vitess|planetscale/i.test(server?.version ?? '') ? VITESS : undefined };
  }

  describe(relations: RelationName[]): Promise<(Relation | UnreadRelation)[]> {
    const among = (part: keyof RelationName): string =>
      [...new Set(relations.map((relation) => literal(relation[part])))].join();
    return this.server.using(async (query) => {
      const read = async <Name extends View>(view: Name): Promise<Map<string, Row<Name>[]>> => {
        const columns = Object.entries(VIEWS[view]).map(([name, column]) => `CAST(${column} AS CHAR) AS \`${name}\``);
        const rows = await query<Row<Name> & { place?: string }>(
          `SELECT table_schema AS \`schema\`, table_name AS name, ${columns} FROM information_schema.${view}
           WHERE table_schema IN (${among('schema')}) AND table_name IN (${among('name')})`,
        );
        return groupBy(
          rows.sort((a, b) => Number(a.place ?? 0) - Number(b.place ?? 0)),
          relationKey,
        );
      };
      const [tables, views, columns, indexes, keys] = [
        await read('TABLES'),
        await read('VIEWS'),
        await read('COLUMNS'),
        await read('STATISTICS'),
        await read('KEY_COLUMN_USAGE'),
      ];
      return [...tables.values()].flat().map((table) => {
        const key = relationKey(table);
        const isView = table.type === 'VIEW';
        if (isView && !columns.has(key))
          return { schema: table.schema, name: table.name, error: 'The view names a table or column that is gone.' };
        return {
          schema: table.schema,
          name: table.name,
          type: isView ? 'view' : 'table',
          description: (!isView && table.comment) || undefined,
          columns: (columns.get(key) ?? []).map(toColumn),
          ...toIndexes(indexes.get(key) ?? []),
          foreign_keys: toForeignKeys(keys.get(key) ?? []),
          definition: views.get(key)?.[0]?.definition || undefined,
        };
      });
    });
  }

  async sample({ schema, name }: RelationName, columns: Column[]): Promise<unknown[][]> {
    const sql = sampleQuery(
      MYSQL,
      [schema, name],
      columns,
      (column) => `LEFT(CAST(${column} AS CHAR), ${SAMPLE_CHARS})`,
    );
    return (await this.server.using((query) => query<object>(sql))).map(Object.values);
  }

  async close(): Promise<void> {
    this.server.close();
  }
}

function toColumn({
  field,
  type,
  nullable,
  initial,
  extra,
  expression,
  comment,
}: Row<'COLUMNS'>): Relation['columns'][number] {
  return {
    name: field ?? '',
    type: type ?? '',
    nullable: nullable === 'YES',
    // MariaDB writes the word for a column without a default.
    default: initial === null || initial === 'NULL' ? undefined : initial,
    generated: /auto_increment|(?:VIRTUAL|STORED) GENERATED/i.test(extra ?? '') || undefined,
    expression: expression || undefined,
    labels: labelsIn(type ?? ''),
    description: comment || undefined,
  };
}

function toIndexes(rows: Row<'STATISTICS'>[]): Pick<Relation, 'primary_key' | 'indexes'> {
  const all = byName(rows, (row) => row.index).map(([name, parts]) => ({
    name,
    columns: parts.map((part) => part.field ?? '(expression)'),
    unique: parts[0]?.repeats === '0',
  }));
  return {
    primary_key: all.find(({ name }) => name === 'PRIMARY')?.columns ?? [],
    indexes: all.filter(({ name }) => name !== 'PRIMARY'),
  };
}

function toForeignKeys(rows: Row<'KEY_COLUMN_USAGE'>[]): Relation['foreign_keys'] {
  return byName(
    rows.filter((row) => row.target !== null),
    (row) => row.key,
  ).map(([, parts]) => ({
    columns: parts.map((part) => part.field ?? ''),
    target: { schema: parts[0]?.targetSchema ?? '', name: parts[0]?.target ?? '' },
    target_columns: parts.map((part) => part.targetField ?? ''),
  }));
}

function byName<Part>(parts: Part[], nameOf: (part: Part) => string | null): [string, Part[]][] {
  return [...groupBy(parts, (part) => nameOf(part) ?? '')].sort(([a], [b]) => compareText(a, b));
}
