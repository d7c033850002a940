import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { createClient } from '../../src/index.js';
import { byTurns, median, serveHttp } from '../measure.js';
import { figure, printRatio, printRow } from '../report.js';
import { databaseFile, tableName } from './databases.js';
import { firstScan, type Setting } from './setting.js';

const CHANGES = 9;

export async function tableGrowth({ folder, now }: Setting, type: 'sqlite' | 'duckdb', tables: number): Promise<void> {
  const scanOf = async (count: number): Promise<() => number> => {
    const path = await databaseFile(folder, type, count);
    return () => firstScan(now(`${type}-${count}`), { db: { type, path } });
  };
  const [small, large] = [await scanOf(tables), await scanOf(10 * tables)];
  const [first, many, last] = [small(), large(), small()];
  const measure = `First scan of ${figure(10 * tables)} tables in a ${type} file`;
  printRatio(measure, 's', many, [`${figure(tables)} tables`, (first + last) / 2], 10);
}

export async function values({ folder, now }: Setting): Promise<void> {
  const path = await databaseFile(folder, 'sqlite', 2000);
  const scanWith = (profile?: false) => (): number =>
    firstScan(now('values'), { db: { type: 'sqlite', path, profile } });
  const [withValues = 0, without = 0] = await byTurns(3, [scanWith(), scanWith(false)]);
  printRatio('2,000 tables with their values', 's', withValues, ['Without', without], 3);
}

/**
 * What a changed table adds to a scan. Listing the tables takes longer the more there are, so the time is that between two of
 * the server's events: the end of the survey, and the end of the last job. Any write to a file makes all its profiles due, so
 * there are none.
 */
export async function changedTable(setting: Setting): Promise<void> {
  const [few, many] = [await changeTimes(setting, 2000), await changeTimes(setting, 20_000)];
  printRatio('A new column among 20,000 tables', 'ms', many.column, ['2,000 tables', few.column], 1);
  printRatio('A new table among them', 'ms', many.table, ['2,000 tables', few.table], 1);
  printRow(
    'The survey that finds either',
    `${figure(many.survey)} ms`,
    `2,000 tables: ${figure(few.survey)} ms`,
    `${figure(many.survey / few.survey)}×`,
    '',
  );
}

async function changeTimes(
  { folder, now }: Setting,
  tables: number,
): Promise<Record<'column' | 'table' | 'survey', number>> {
  const path = join(folder, 'changing.sqlite');
  copyFileSync(await databaseFile(folder, 'sqlite', tables), path);
  const program = now('changing');
  firstScan(program, { db: { type: 'sqlite', path, profile: false } });
  const { url, child } = await serveHttp(program);
  const client = createClient(url);
  const db = new Database(path);
  const catalog = new Database(join(program.home, '.pinax/catalog.db'), { readonly: true });
  const eventsAfter = catalog.prepare<[number], { at: number; task: string; state: string }>(
    `SELECT at, data ->> 'task' AS task, data ->> 'state' AS state FROM events WHERE id > ? AND type = 'job.updated' ORDER BY id`,
  );
  const surveys: number[] = [];
  async function timeOf(statement: string): Promise<number> {
    const lastId = catalog.prepare<[], number>('SELECT max(id) FROM events').pluck().get() ?? 0;
    db.exec(statement);
    await client.scan({});
    const events = eventsAfter.all(lastId);
    const [start, listed] = events.filter(({ task }) => task === 'survey');
    const inferred = events.findLast(({ task, state }) => task === 'infer' && state === 'completed');
    if (!start || !listed || !inferred) throw new Error(`No joins were inferred after ${statement}.`);
    surveys.push(listed.at - start.at);
    return inferred.at - listed.at;
  }

  try {
    await client.scan({});
    const [columns, added]: [number[], number[]] = [[], []];
    for (let round = 0; round < CHANGES; round++) {
      const [changed, target] = [tableName(300 + 50 * round), tableName(round)];
      columns.push(await timeOf(`ALTER TABLE ${changed} ADD ${target}_id INTEGER`));
      added.push(
        await timeOf(`CREATE TABLE ${changed}_memo (id INTEGER PRIMARY KEY, ${changed}_id INTEGER, body TEXT)`),
      );
    }
    return { column: median(columns), table: median(added), survey: median(surveys) };
  } finally {
    for (const open of [db, catalog]) open.close();
    child.kill();
  }
}
