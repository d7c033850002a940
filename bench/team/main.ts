import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { Command } from 'commander';
import { PINAX_SCRIPT } from '../measure.js';
import { startPostgres } from '../postgres.js';
import { printHeader } from '../report.js';
import { failover } from './failover.js';

const { data, binaries } = new Command('npm run bench:team --')
  .description('Measures several servers on a PostgreSQL of its own.')
  .requiredOption('--data <folder>', 'The folder of data sets that docs/benchmarks.md describes')
  .option('--binaries <folder>', 'With initdb and pg_ctl. `.ci/servers` installs the default', '.cache/store/bin')
  .parse()
  .opts<{ data: string; binaries: string }>();

const work = mkdtempSync(join(tmpdir(), 'pinax-team-'));
const pinax = { script: PINAX_SCRIPT, home: join(work, 'pinax') };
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
  await failover({ pinax, postgres, sources, queries });
} finally {
  await postgres.stop();
  rmSync(work, { recursive: true, force: true });
}
