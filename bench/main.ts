import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Command } from 'commander';
import { growth, type Setting, scans, searches, watching } from './knowledge.js';
import { printHeader } from './report.js';

const QMD = '@tobilu/qmd@2.8.3';

const { data, peers } = new Command('npm run bench --')
  .requiredOption('--data <folder>', 'The folder with driver-docs.tar.xz and driver-docs-queries.json')
  .option('--peers <folder>', 'Where to install qmd', '.cache/peers')
  .parse()
  .opts<{ data: string; peers: string }>();
if (Number.parseInt(process.versions.node, 10) < 22) throw new Error('qmd needs Node 22 or later.');

mkdirSync(peers, { recursive: true });
execFileSync('npm', ['install', '--prefix', peers, '--save-exact', QMD], {
  stdio: ['ignore', 'ignore', 'inherit'],
  // Keyword search needs no model runtime.
  env: { ...process.env, NODE_LLAMA_CPP_SKIP_DOWNLOAD: 'true' },
});

const work = mkdtempSync(join(tmpdir(), 'pinax-bench-'));
try {
  execFileSync('tar', ['xf', resolve(data, 'driver-docs.tar.xz'), '-C', work]);
  const setting: Setting = {
    pinax: { script: fileURLToPath(new URL('../dist/bin/main.js', import.meta.url)), home: join(work, 'pinax') },
    qmd: { script: resolve(peers, 'node_modules/@tobilu/qmd/bin/qmd'), home: join(work, 'qmd') },
    corpus: join(work, 'driver-docs'),
    queries: JSON.parse(readFileSync(join(data, 'driver-docs-queries.json'), 'utf8')),
  };
  writeFileSync(join(setting.corpus, 'edited.md'), '# A page to edit\n');

  console.log(`Node ${process.version}, ${availableParallelism()} cores, ${QMD}\n`);
  printHeader();
  const firstScan = scans(setting);
  await searches(setting);
  await watching(setting);
  growth(setting, firstScan);
} finally {
  rmSync(work, { recursive: true, force: true });
}
