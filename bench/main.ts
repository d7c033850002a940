import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { Command, Option } from 'commander';
import { withDatabase } from './databases.js';
import { drift } from './drift.js';
import { growth, type Setting, scans, searches, watching } from './knowledge.js';
import { PINAX_SCRIPT } from './measure.js';
import { goldQueries, serverQueries } from './queries.js';
import { printHeader } from './report.js';
import { schemas } from './schemas.js';
import { searchesUnderLoad, toolCatalog } from './tools.js';

const PEERS = ['@tobilu/qmd@2.8.3', '@bytebase/dbhub@2.1.0'];

const PARTS = ['documents', 'schemas', 'queries', 'tools', 'drift'];

const { data, peers, only } = new Command('npm run bench --')
  .description('Measures Pinax beside its peers. Run it under .ci/servers.')
  .requiredOption('--data <folder>', 'The folder of data sets that docs/benchmarks.md describes')
  .option('--peers <folder>', 'Where to install qmd and DBHub', '.cache/peers')
  .addOption(new Option('--only <parts...>').choices(PARTS).default(PARTS))
  .parse()
  .opts<{ data: string; peers: string; only: string[] }>();
const { PINAX_TEST_POSTGRES: postgres = '', PINAX_TEST_MYSQL: mysql = '' } = process.env;
if (!postgres && ['schemas', 'queries', 'drift'].some((part) => only.includes(part)))
  throw new Error('Run this under .ci/servers.');
if (Number.parseInt(process.versions.node, 10) < 22) throw new Error('The peers need Node 22 or later.');

mkdirSync(peers, { recursive: true });
execFileSync('npm', ['install', '--prefix', peers, '--save-exact', ...PEERS], {
  stdio: ['ignore', 'ignore', 'inherit'],
  // Keyword search needs no model runtime.
  env: { ...process.env, NODE_LLAMA_CPP_SKIP_DOWNLOAD: 'true' },
});

const work = mkdtempSync(join(tmpdir(), 'pinax-bench-'));
const pinax = { script: PINAX_SCRIPT, home: join(work, 'pinax') };

function unpackDocuments(): Setting {
  execFileSync('tar', ['xf', resolve(data, 'driver-docs.tar.xz'), '-C', work]);
  return {
    pinax,
    qmd: { script: resolve(peers, 'node_modules/@tobilu/qmd/bin/qmd'), home: join(work, 'qmd') },
    corpus: join(work, 'driver-docs'),
    queries: JSON.parse(readFileSync(join(data, 'driver-docs-queries.json'), 'utf8')),
  };
}

async function documents(setting: Setting): Promise<void> {
  writeFileSync(join(setting.corpus, 'edited.md'), '# A page to edit\n');
  const firstScan = scans(setting);
  await searches(setting);
  await watching(setting);
  growth(setting, firstScan);
}

try {
  console.log(`Node ${process.version}, ${availableParallelism()} cores, ${PEERS.join(', ')}\n`);
  printHeader();
  if (only.includes('documents')) await documents(unpackDocuments());
  const dbhub = { script: resolve(peers, 'node_modules/@bytebase/dbhub/dist/index.js'), home: join(work, 'dbhub') };
  if (only.includes('schemas')) await withDatabase(postgres, (url) => schemas(pinax, dbhub, url));
  if (only.includes('queries')) {
    await goldQueries(pinax, data);
    await withDatabase(postgres, (url) => serverQueries(pinax, dbhub, data, { postgres: url, mysqlServer: mysql }));
  }
  if (only.includes('tools')) {
    await toolCatalog(pinax, data);
    const { corpus, queries } = unpackDocuments();
    await searchesUnderLoad(pinax, corpus, Object.values(queries).flat());
  }
  if (only.includes('drift')) await withDatabase(postgres, (url) => drift(pinax, data, unpackDocuments().corpus, url));
} finally {
  rmSync(work, { recursive: true, force: true });
}
