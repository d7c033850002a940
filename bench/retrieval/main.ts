// Scores `search` and `get_context` on public data sets. `trials.ts` lists the measures and their targets, and `sets.ts`
// turns each data set into the sources of a real catalog.

import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { Command, Option } from 'commander';
import { printHeader } from '../report.js';
import { contextSpeed } from './context-speed.js';
import { defog } from './defog.js';
import { inferredJoins, warehouseJoins } from './joins.js';
import { adventureWorks, application, beaver, spider2WithPages } from './real-schemas.js';
import { shownJoins } from './shown-joins.js';
import { printTrialHeader, runTrial, TRIALS } from './trials.js';
import { beaverWithUsage } from './usage.js';
import { valueScale } from './value-scale.js';

const PARTS = [
  ...Object.keys(TRIALS),
  'beaver',
  'usage',
  'adventureworks',
  'spider2-pages',
  'applications',
  'defog',
  'joins',
  'shown-joins',
  'speed',
  'value-scale',
];

const options = new Command('npm run bench:retrieval --')
  .description('Scores `search` and `get_context` on public data sets.')
  .requiredOption('--data <folder>', 'The folder of data sets that docs/benchmarks.md describes')
  .option('--embeddings [model]', 'Also score with a local model, by default the one that Pinax chooses')
  .option('--cross-validate', 'Also score each database with the weights that suit the others best', false)
  .option('--keep <folder>', 'Keep the catalogs here, and with them what was embedded')
  .option('--store <url>', 'Score on this PostgreSQL server, in databases of its own')
  .option('--adventureworks <file>', 'Its install.sql. It is loaded into the server that `.ci/servers` starts')
  .option('--lago <file>', 'Its db/structure.sql. It is loaded into that server too')
  .option('--bikeindex <file>', 'The same for Bike Index')
  .option('--defog-data <folder>', 'A checkout of defog-ai/defog-data. It is loaded into that server too')
  .option('--sql-eval <folder>', 'A checkout of defog-ai/sql-eval, which has its questions')
  .addOption(new Option('--only <parts...>').choices(PARTS).default(PARTS))
  .parse()
  .opts<{
    data: string;
    embeddings?: string | true;
    crossValidate: boolean;
    keep?: string;
    store?: string;
    adventureworks?: string;
    lago?: string;
    bikeindex?: string;
    defogData?: string;
    sqlEval?: string;
    only: string[];
  }>();

const work = options.keep ? resolve(options.keep) : mkdtempSync(join(tmpdir(), 'pinax-retrieval-'));
const foldersOf = (name: string): [data: string, folder: string] => {
  mkdirSync(join(work, name), { recursive: true });
  return [resolve(options.data, 'retrieval', name), join(work, name)];
};

try {
  console.log(`Node ${process.version}, ${availableParallelism()} cores\n`);
  printTrialHeader();
  for (const [name, trial] of Object.entries(TRIALS))
    if (options.only.includes(name)) await runTrial(trial, ...foldersOf(name), options);
  console.log();
  printHeader();
  if (options.only.includes('beaver')) await beaver(...foldersOf('tables-beaver'));
  if (options.only.includes('usage')) await beaverWithUsage(...foldersOf('tables-beaver'));
  if (options.only.includes('adventureworks')) {
    const server = process.env.PINAX_TEST_POSTGRES;
    if (server && options.adventureworks)
      await adventureWorks(...foldersOf('tables-adventureworks'), server, options.adventureworks);
    else console.error('AdventureWorks is left out: it needs --adventureworks and `.ci/servers`.');
  }
  if (options.only.includes('spider2-pages')) {
    const [data, folder] = foldersOf('tables-spider2');
    mkdirSync(join(folder, 'with-pages'), { recursive: true });
    await spider2WithPages(data, join(folder, 'with-pages'));
  }
  for (const name of options.only.includes('applications') ? (['lago', 'bikeindex'] as const) : []) {
    const [server, script] = [process.env.PINAX_TEST_POSTGRES, options[name]];
    if (server && script) await application(name, foldersOf(name)[1], server, script);
    else console.error(`${name} is left out: it needs --${name} and \`.ci/servers\`.`);
  }
  if (options.only.includes('defog')) {
    const { defogData, sqlEval } = options;
    const server = process.env.PINAX_TEST_POSTGRES;
    if (server && defogData && sqlEval) await defog(defogData, sqlEval, server, foldersOf('defog')[1]);
    else console.error('Defog is left out: it needs --defog-data, --sql-eval and `.ci/servers`.');
  }
  if (options.only.includes('joins')) {
    for (const name of ['tables-spider', 'tables-bird']) await inferredJoins(name, ...foldersOf(name));
    await warehouseJoins(...foldersOf('tables-beaver'));
  }
  if (options.only.includes('shown-joins')) {
    const server = process.env.PINAX_TEST_POSTGRES;
    if (server) await shownJoins(options.data, foldersOf('shown-joins')[1], server, options.adventureworks);
    else console.error('The joins shown in context are left out: they need `.ci/servers`.');
  }
  if (options.only.includes('speed')) await contextSpeed(...foldersOf('tables-spider2'));
  if (options.only.includes('value-scale')) await valueScale(foldersOf('value-scale')[1]);
} finally {
  if (!options.keep) rmSync(work, { recursive: true, force: true });
}
