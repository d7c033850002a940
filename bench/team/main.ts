import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Command, Option } from 'commander';
import { printHeader } from '../report.js';
import { failover } from './failover.js';
import { latency } from './latency.js';
import { startPostgres } from './postgres.js';

const PARTS = ['failover', 'latency'];

const { data, binaries, copies, only } = new Command('npm run bench:team --')
  .description('Measures several servers on a PostgreSQL of its own.')
  .requiredOption('--data <folder>', 'The folder of data sets that docs/benchmarks.md describes')
  .option('--binaries <folder>', 'With initdb and pg_ctl. `.ci/servers` installs the default', '.cache/store/bin')
  .option('--copies <number>', 'Of the documents, for the latency', Number, 10)
  .addOption(new Option('--only <parts...>').choices(PARTS).default(PARTS))
  .parse()
  .opts<{ data: string; binaries: string; copies: number; only: string[] }>();

const work = mkdtempSync(join(tmpdir(), 'pinax-team-'));
const pinax = { script: fileURLToPath(new URL('../../dist/bin/main.js', import.meta.url)), home: join(work, 'pinax') };
const corpus = join(work, 'driver-docs');
const queries = Object.values<string[]>(
  JSON.parse(readFileSync(join(data, 'driver-docs-queries.json'), 'utf8')),
).flat();
execFileSync('tar', ['xf', resolve(data, 'driver-docs.tar.xz'), '-C', work]);
const postgres = await startPostgres(resolve(binaries));
try {
  console.log(`Node ${process.version}, ${availableParallelism()} cores\n`);
  printHeader();
  const sources = {
    docs: { type: 'markdown', path: corpus },
    music: { type: 'sqlite', path: resolve(data, 'chinook/chinook.sqlite') },
  };
  if (only.includes('failover')) await failover({ pinax, postgres, sources, queries });
  if (only.includes('latency')) await latency(pinax, postgres.url, corpus, copies, queries);
} finally {
  await postgres.stop();
  rmSync(work, { recursive: true, force: true });
}
