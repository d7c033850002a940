import type pg from 'pg';
import {
  LOCKS,
  type Lock,
  type Row,
  type SqlParameters,
  type StoreDialect,
  type Transaction,
} from '../sql/database.js';
import { vectorDialect } from './vectors.js';

export const EVENT_CHANNEL = 'pinax_events';
/** "PNAX": the first half of each advisory lock's key. */
const LOCK_CLASS = 0x504e4158;
const ROWS_AT_ONCE = 5000;
/** Much quicker than the pattern below. */
const MAY_BE_UNSTORABLE = /[\0\ud800-\udfff]/;
const UNSTORABLE = /[\0\p{Surrogate}]/gu;

export type Send = (text: string, values?: unknown[]) => Promise<pg.QueryResult>;

/** Translates the store's shared SQL for PostgreSQL, and sends it through `send`. */
export class PostgresSql implements Transaction {
  readonly dialect: StoreDialect = vectorDialect;

  constructor(readonly send: Send) {}

  async all<Result>(query: string, parameters?: SqlParameters): Promise<Result[]> {
    return (await this.send(...translate(query, parameters))).rows;
  }

  async column<Value>(query: string, parameters?: SqlParameters): Promise<Value[]> {
    const { rows, fields } = await this.send(...translate(query, parameters));
    return rows.map((row) => row[fields[0]?.name ?? '']);
  }

  async run(query: string, parameters?: SqlParameters): Promise<number> {
    return (await this.send(...translate(query, parameters))).rowCount ?? 0;
  }

  insert<Result>(table: string, rows: Row[], ending = ''): Promise<Result[]> {
    const columns = Object.keys(rows[0] ?? {});
    return this.sendRows(
      `INSERT INTO ${table} (${columns}) SELECT ${columns} FROM ${givenRows(table)} ${ending}`,
      rows,
    );
  }

  async update(table: string, rows: (Row & { id: number })[]): Promise<void> {
    const columns = Object.keys(rows[0] ?? {}).filter((column) => column !== 'id');
    const settings = columns.map((column) => `${column} = given.${column}`);
    await this.sendRows(
      `UPDATE ${table} SET ${settings} FROM ${givenRows(table)} given WHERE ${table}.id = given.id`,
      rows,
    );
  }

  async analyze(table: string): Promise<void> {
    await this.send(`ANALYZE ${table}`);
  }

  async lock(name: Lock): Promise<void> {
    await this.send(`SELECT pg_advisory_xact_lock(${LOCK_CLASS}, ${LOCKS.indexOf(name)})`);
  }

  async announce(): Promise<void> {
    await this.send(`NOTIFY ${EVENT_CHANNEL}`);
  }

  private async sendRows<Result>(text: string, rows: Row[]): Promise<Result[]> {
    const results: Result[][] = [];
    for (let from = 0; from < rows.length; from += ROWS_AT_ONCE) {
      const json = JSON.stringify(rows.slice(from, from + ROWS_AT_ONCE).map(storableRow));
      results.push((await this.send(text, [json])).rows);
    }
    return results.flat();
  }
}

function givenRows(table: string): string {
  return `json_populate_recordset(NULL::${table}, $1)`;
}

/** PostgreSQL's text can hold neither NUL nor half of a surrogate pair, and JSON can't hold bytes. */
export function storable(value: unknown): unknown {
  if (value instanceof Uint8Array) return `\\x${Buffer.from(value).toString('hex')}`;
  return typeof value === 'string' && MAY_BE_UNSTORABLE.test(value) ? value.replace(UNSTORABLE, '\ufffd') : value;
}

function storableRow(row: Row): Row {
  const stored = { ...row };
  for (const column in stored) stored[column] = storable(stored[column]);
  return stored;
}

/** Rewrites the additions that `Sql` describes, drops SQLite's planner hints, and numbers the parameters. */
function translate(query: string, parameters: SqlParameters = {}): [text: string, values: unknown[]] {
  const names: string[] = [];
  const text = query
    .replace(/\bNOT IN (:\w+)/g, '<> ALL($1)')
    .replace(/\bIN (:\w+)/g, '= ANY($1)')
    .replace(/\bEACH (:\w+) (\w+)/g, 'unnest($1::text[]) $2 (value)')
    .replace(/\bCROSS (?=JOIN)|\bINDEXED BY \w+|(?<=[\s(])\+(?=[a-z])/g, '')
    .replace(/(?<!:):(\w+)/g, (_, name: string) => {
      if (!names.includes(name)) names.push(name);
      return `$${names.indexOf(name) + 1}`;
    });
  const values = names.map((name) => parameters[name]);
  return [text, values.map((value) => (Array.isArray(value) ? value.map(storable) : storable(value)))];
}
