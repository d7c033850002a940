import Database from 'better-sqlite3';
import { createConnection } from 'mysql2/promise';
import pg from 'pg';
import { onTestFinished } from 'vitest';
import { App } from '../../src/app/app.js';
import { loadConfig } from '../../src/app/config/file.js';
import { LOCAL_USER } from '../../src/model/caller.js';
import type { Project } from './project.js';

/** One connection that lasts for the test. MariaDB has no digest for the later parts of a text with several statements. */
export async function session(url: string): Promise<(sql: string) => Promise<Record<string, unknown>[]>> {
  if (url.startsWith('postgres')) {
    const client = new pg.Client(url).on('error', () => {});
    await client.connect();
    onTestFinished(() => client.end());
    return async (sql) => (await client.query(sql)).rows;
  }
  const connection = await createConnection({ uri: url, ssl: { rejectUnauthorized: false } }).catch(() =>
    createConnection(url),
  );
  onTestFinished(() => connection.end());
  return async (sql) => (await connection.query(sql))[0] as never;
}

/** Opens the catalog anew with these sources, scans it, and returns its known queries. */
export async function scanned(project: Project, sources: object) {
  project.write({ 'pinax.yaml': JSON.stringify({ sources }) });
  const app = await App.open(loadConfig(project.path('pinax.yaml')));
  onTestFinished(() => app.close());
  const names = Object.keys(sources);
  const scan = await app.run('scan', {}, LOCAL_USER);
  await app.sync.settled(names, true);
  const known = async () => {
    const reader = app.store.reader(names);
    const paths = (await reader.entries({ limit: 1000 })).map(({ path }) => path);
    return reader.knownQueries(paths, { limit: 1000 });
  };
  return { app, scan, known, queries: await known() };
}

/** Every cell of a SQLite catalog, one to a line. */
export function dumpOf(project: Project): string {
  const store = new Database(project.path('.pinax/catalog.db'), { readonly: true });
  const tables = store.prepare(`SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage > 0`).pluck().all();
  const rows = tables.map((name) => store.prepare(`SELECT * FROM "${name}"`).raw().all());
  store.close();
  return rows.flat(2).map(String).join('\n');
}
