import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { rowsAt, withDatabase } from '../databases.js';
import { configure, median, type Program, run, serve } from '../measure.js';
import { figure, printRow } from '../report.js';

const ROUNDS = 3;

/** Searches the same copies of a folder on both stores, by turns. */
export function latency(
  pinax: Program,
  server: string,
  corpus: string,
  copies: number,
  queries: string[],
): Promise<void> {
  const path = `${corpus}-large`;
  for (let copy = 0; copy < copies; copy++) cpSync(corpus, join(path, `copy${copy}`), { recursive: true });
  return withDatabase(server, async (store) => {
    const programs = [{ store }, {}].map((rest, at) => {
      const program = { ...pinax, home: `${pinax.home}-${at}` };
      configure(program, { docs: { type: 'markdown', path } }, rest);
      return program;
    });
    const scans = programs.map((program) => run(program, 'scan', '--json', '--config', 'pinax.yaml'));
    const documents = JSON.parse(scans[0]?.output ?? '{}').total.toLocaleString('en-US');
    compare(
      `First scan of ${documents} documents`,
      's',
      scans.map(({ seconds }) => seconds),
    );
    // Autovacuum would do this within minutes.
    await rowsAt(store, 'VACUUM ANALYZE');

    const servers = await Promise.all(programs.map((program) => serve(program, 'serve', '--config', 'pinax.yaml')));
    const times = servers.map((): number[] => []);
    for (const one of servers) await one.call('scan', {});
    for (let round = 0; round < ROUNDS; round++)
      for (const query of queries)
        for (const [at, one] of servers.entries()) times[at]?.push((await one.call('search', { query })).ms);
    await Promise.all(servers.map((one) => one.close()));
    compare('A search over MCP, p50', 'ms', times.map(median));
    compare(
      'The same, p95',
      'ms',
      times.map((all) => all.toSorted((a, b) => a - b)[Math.floor(all.length * 0.95)] ?? 0),
    );
  });
}

function compare(measure: string, unit: string, [postgres = 0, sqlite = 0]: number[]): void {
  printRow(
    measure,
    `PostgreSQL: ${figure(postgres)} ${unit}`,
    `SQLite: ${figure(sqlite)} ${unit}`,
    `${figure(postgres / sqlite)}×`,
    '',
  );
}
