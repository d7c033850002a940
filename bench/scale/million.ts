import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { rowsAt } from '../databases.js';
import { configure, median, run, serve } from '../measure.js';
import { figure, printRow } from '../report.js';
import { databaseFile } from './databases.js';
import { QUESTIONS } from './questions.js';
import { copiesOf, type Setting, withStore } from './setting.js';

/** With one database, these make a tenth of a million entries. */
const COPIES = 6;
const TABLES = 14_000;

type Measures = Map<string, [value: number, unit: string]>;

export async function millionInSqlite(setting: Setting): Promise<void> {
  compare('SQLite', await measure(setting, 10), await measure(setting, 1));
}

export async function millionInPostgres(setting: Setting): Promise<void> {
  const inStore = (tenths: number): Promise<Measures> => withStore(setting, (url) => measure(setting, tenths, url));
  compare('PostgreSQL', await inStore(10), await inStore(1));
}

async function measure({ corpus, folder, queries, now }: Setting, tenths: number, store?: string): Promise<Measures> {
  const database = { type: 'sqlite', path: await databaseFile(folder, 'sqlite', TABLES), profile: false };
  const databases = Object.fromEntries(Array.from({ length: tenths }, (_, at) => [`db${at}`, database]));
  const program = now('million');
  configure(program, { docs: { type: 'markdown', path: copiesOf(corpus, COPIES * tenths) }, ...databases }, { store });
  const first = run(program, 'scan', '--json', '--config', 'pinax.yaml');
  const next = run(program, 'scan', '--config', 'pinax.yaml');

  const server = await serve(program, 'serve', '--config', 'pinax.yaml');
  const [searches, contexts]: [number[], number[]] = [[], []];
  try {
    await server.call('scan', {});
    for (const query of queries) searches.push((await server.call('search', { query })).ms);
    for (const question of QUESTIONS) contexts.push((await server.call('get_context', { question })).ms);
  } finally {
    await server.close();
  }
  const bytes = store ? await settledSize(store) : statSync(join(program.home, '.pinax/catalog.db')).size;
  rmSync(program.home, { recursive: true });
  return new Map([
    ['entries', [JSON.parse(first.output).total, '']],
    ['first scan', [first.seconds, 's']],
    ['its peak memory', [first.peakMiB, 'MiB']],
    ['size on disk', [bytes / 2 ** 20, 'MiB']],
    ['a scan with no change', [next.seconds, 's']],
    ['`search`, p50', [median(searches), 'ms']],
    ['`search`, the slowest', [Math.max(...searches), 'ms']],
    ['`get_context`, p50', [median(contexts), 'ms']],
  ]);
}

/** Autovacuum would settle the database within minutes. The times are taken before, as a user would meet them. */
async function settledSize(url: string): Promise<number> {
  await rowsAt(url, 'VACUUM ANALYZE');
  const [row] = await rowsAt<{ bytes: string }>(url, 'SELECT pg_database_size(current_database()) AS bytes');
  return Number(row?.bytes);
}

function compare(store: string, large: Measures, small: Measures): void {
  for (const [name, [many, unit]] of large) {
    const [few = 0] = small.get(name) ?? [];
    printRow(`${store}: ${name}`, `${figure(many)} ${unit}`, `${figure(few)} ${unit}`, `${figure(many / few)}×`, '');
  }
}
