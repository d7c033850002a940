import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { Command, Option } from 'commander';
import { PINAX_SCRIPT } from '../measure.js';
import { printHeader } from '../report.js';
import { intoPostgres, manyClients, searchGrowth } from './documents.js';
import { millionInPostgres, millionInSqlite } from './million.js';
import { contextSpeed, eventLoop } from './questions.js';
import type { Setting } from './setting.js';
import { changedTable, tableGrowth, values } from './tables.js';
import { embedding, vectorRecall } from './vectors.js';

const PARTS: Record<string, (setting: Setting) => Promise<void>> = {
  sqlite: (setting) => tableGrowth(setting, 'sqlite', 2000),
  duckdb: (setting) => tableGrowth(setting, 'duckdb', 200),
  values,
  change: changedTable,
  context: contextSpeed,
  'event-loop': eventLoop,
  search: searchGrowth,
  clients: manyClients,
  postgres: intoPostgres,
  embedding,
  recall: vectorRecall,
  'million-sqlite': millionInSqlite,
  'million-postgres': millionInPostgres,
};

const { data, before, binaries, keep, only } = new Command('npm run bench:scale --')
  .description('Measures how Pinax grows with its work, and compares it with an earlier build.')
  .requiredOption('--data <folder>', 'The folder of data sets that docs/benchmarks.md describes')
  .requiredOption('--before <folder>', 'A checkout of the first release, installed and built')
  .option('--binaries <folder>', 'With initdb and pg_ctl. `.ci/servers` installs the default', '.cache/store/bin')
  .option('--keep <folder>', 'Keep the generated databases here, for the next run')
  .addOption(new Option('--only <parts...>').choices(Object.keys(PARTS)).default(Object.keys(PARTS)))
  .parse()
  .opts<{ data: string; before: string; binaries: string; keep?: string; only: string[] }>();

const folder = keep ? resolve(keep) : mkdtempSync(join(tmpdir(), 'pinax-scale-'));
mkdirSync(folder, { recursive: true });
const corpus = join(folder, 'driver-docs');
if (!existsSync(corpus)) execFileSync('tar', ['xf', resolve(data, 'driver-docs.tar.xz'), '-C', folder]);
const setting: Setting = {
  data,
  folder,
  corpus,
  queries: Object.values<string[]>(JSON.parse(readFileSync(join(data, 'driver-docs-queries.json'), 'utf8'))).flat(),
  binaries: resolve(binaries),
  now: (name) => ({ script: PINAX_SCRIPT, home: join(folder, name) }),
  before: (name) => ({ script: resolve(before, 'dist/bin/main.js'), home: join(folder, `${name}-before`) }),
};
try {
  console.log(`Node ${process.version}, ${availableParallelism()} cores\n`);
  printHeader();
  for (const part of only) await PARTS[part]?.(setting);
} finally {
  if (!keep) rmSync(folder, { recursive: true, force: true });
}
