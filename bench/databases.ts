import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import pg from 'pg';

export async function rowsAt<Row>(url: string, sql: string): Promise<Row[]> {
  // A lost connection also fails the query.
  const client = new pg.Client(url).on('error', () => {});
  await client.connect();
  return (await client.query(sql).finally(() => client.end())).rows;
}

/** Lends the URL of an empty database. `server` is a superuser's URL without one. */
export async function withDatabase<Result>(server: string, work: (url: string) => Promise<Result>): Promise<Result> {
  const name = `pinax_${randomUUID().slice(0, 8)}`;
  await rowsAt(`${server}/postgres`, `CREATE DATABASE ${name}`);
  try {
    return await work(`${server}/${name}`);
  } finally {
    await rowsAt(`${server}/postgres`, `DROP DATABASE ${name} WITH (FORCE)`);
  }
}

/** Runs these files in psql, without its own commands and those on whole databases. A statement that fails is skipped. */
export function loadScripts(url: string, files: string[], rewrite = (sql: string): string => sql): void {
  for (const file of files) {
    const input = rewrite(readFileSync(file, 'utf8')).replace(/^(?:\\[a-z]|(?:CREATE|DROP) DATABASE ).*/gm, '');
    const { error, status, stderr } = spawnSync('psql', ['-q', url], { input, encoding: 'utf8' });
    if (error || status !== 0) throw error ?? new Error(stderr);
  }
}
