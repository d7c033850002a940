import { hash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { codeOf, PinaxError } from '../../model/errors.js';
import { type PostgresDatabase, SCHEMA } from './postgres/database.js';
import { openDatabase } from './postgres/postgres-store.js';
import { type PostgresSql, storable } from './postgres/sql.js';
import { LOCKS, type Row } from './sql/database.js';
import { SqliteDatabase } from './sqlite/database.js';
import { explainSqliteError } from './sqlite/faults.js';
import { openSqliteStore } from './sqlite/sqlite-store.js';

const ROWS_AT_ONCE = 500;

/**
 * Copies a SQLite catalog to PostgreSQL, and returns the number of rows in each table. No other process may have the
 * file open. The copy is committed only if every table reads back the same.
 */
export async function copyCatalog(
  file: string,
  to: { url: string; password?: string },
): Promise<Record<string, number>> {
  if (!existsSync(file))
    throw new PinaxError('not_found', `There is no catalog at ${file}.`, 'Set `store` to the URL, and scan.');
  await (await openSqliteStore(file, { mayBlock: true })).close();
  const source = new SqliteDatabase(file);
  try {
    lockExclusively(source);
    return await copyTo(source, await openDatabase(to));
  } finally {
    source.db.close();
  }
}

/**
 * Keeps servers out of the file. Their later writes would be lost, and a waiting tool request would run in both
 * catalogs.
 */
function lockExclusively({ db, file }: SqliteDatabase): void {
  try {
    db.exec('PRAGMA busy_timeout = 1000; PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT');
  } catch (error) {
    if (!codeOf(error).startsWith('SQLITE_BUSY')) throw explainSqliteError(error, file);
    throw new PinaxError(
      'conflict',
      `The catalog ${file} is in use.`,
      'Stop each `pinax serve` and `pinax watch` on it, also those that editors have started.',
    );
  }
}

async function copyTo(source: SqliteDatabase, target: PostgresDatabase): Promise<Record<string, number>> {
  try {
    const tables = await source.column<string>(
      `SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB 'sqlite_*'`,
    );
    const counts = await source.read(() =>
      target.write(LOCKS[0], async (sql) => {
        for (const lock of LOCKS) await sql.lock(lock);
        await requireEmpty(sql, tables, target.name);
        await sql.run('DELETE FROM catalog');
        if ((await source.column('SELECT 1 FROM vectors LIMIT 1')).length > 0)
          await sql.dialect.prepareVectors(sql, 'write');
        const copied: Record<string, number> = {};
        for (const table of tables) copied[table] = await copyTable(source, sql, table);
        await advanceSequences(sql);
        return copied;
      }),
    );
    await target.runLong(`ANALYZE ${tables}`);
    return counts;
  } finally {
    await target.close();
  }
}

async function requireEmpty(sql: PostgresSql, tables: string[], name: string): Promise<void> {
  const hasRows = tables.filter((table) => table !== 'catalog').map((table) => `EXISTS (SELECT FROM ${table})`);
  const [isUsed] = await sql.column(`SELECT ${hasRows.join(' OR ')}`);
  if (isUsed)
    throw new PinaxError(
      'conflict',
      `There is a catalog at ${name} already.`,
      `Choose another database, or drop its schema ${SCHEMA}.`,
    );
}

async function copyTable(source: SqliteDatabase, sql: PostgresSql, table: string): Promise<number> {
  const written = new Checksum();
  const read = new Checksum();
  for (const page of pagesOf<Row>(source, `SELECT * FROM ${table}`)) {
    const rows = page.map((row) =>
      Buffer.isBuffer(row.vector) ? { ...row, vector: sql.dialect.vectorValue(Int8Array.from(row.vector)) } : row,
    );
    written.add(rows);
    await sql.insert(table, rows);
  }
  await sql.run(`DECLARE copied CURSOR FOR SELECT * FROM ${table}`);
  let fetched: Row[];
  do {
    fetched = await sql.all(`FETCH ${ROWS_AT_ONCE} FROM copied`);
    read.add(fetched);
  } while (fetched.length > 0);
  await sql.run('CLOSE copied');
  if (read.sum !== written.sum) throw mismatchError(table);
  return read.rows;
}

/** Sets each identity column's sequence past the copied ids. */
async function advanceSequences(sql: PostgresSql): Promise<void> {
  const numbered = await sql.all<{ table_name: string; column_name: string }>(
    `SELECT table_name, column_name FROM information_schema.columns WHERE table_schema = '${SCHEMA}' AND is_identity = 'YES'`,
  );
  for (const { table_name: table, column_name: column } of numbered)
    await sql.run(`SELECT setval(pg_get_serial_sequence('${table}', '${column}'), max(${column})) FROM ${table}`);
}

function* pagesOf<Item>({ db }: SqliteDatabase, query: string): Generator<Item[]> {
  let page: Item[] = [];
  for (const row of db.prepare(query).iterate()) {
    page.push(row as Item);
    if (page.length < ROWS_AT_ONCE) continue;
    yield page;
    page = [];
  }
  yield page;
}

function mismatchError(part: string): PinaxError {
  return new PinaxError('store_unavailable', `The copy of ${part} differs from the original, so nothing was kept.`);
}

/** A checksum of rows that does not depend on their order. */
class Checksum {
  rows = 0;
  sum = 0n;

  add(rows: Row[]): void {
    for (const row of rows) {
      const json = JSON.stringify(Object.values(row).map(storable));
      this.sum += BigInt(`0x${hash('sha256', json)}`);
    }
    this.rows += rows.length;
  }
}
