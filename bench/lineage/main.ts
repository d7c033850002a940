// Measures column lineage on real dbt projects. docs/benchmarks.md says what each figure means.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { Command } from 'commander';
import { changeValues, dropColumns } from './breakage.js';
import { measureProject } from './coverage.js';
import { measureGrowth } from './growth.js';

const options = new Command('npm run bench:lineage --')
  .option('--projects <folders...>', 'Each has a manifest.json with compiled SQL, and its catalog.json', [])
  .option('--python <program>', 'A Python with sqlglot, to compare a sample of columns with')
  .option(
    '--built <folder>',
    'A project that dbt has built on DuckDB, with its profiles.yml, target/ and database file',
  )
  .option('--dbt <program>', 'With it, columns of the built project are dropped in turn')
  .option('--seeded <count>', 'How many columns of seeds to drop', Number, 20)
  .option('--staged <count>', 'How many columns of views to drop', Number, 10)
  .option('--models <counts...>', 'Times impact and get on generated chains and fans of this many models', [])
  .parse()
  .opts<{
    projects: string[];
    models: string[];
    python?: string;
    built?: string;
    dbt?: string;
    seeded: number;
    staged: number;
  }>();

const work = mkdtempSync(join(tmpdir(), 'pinax-bench-'));
try {
  for (const folder of options.projects) await measureProject(resolve(folder), work, options.python);
  for (const count of options.models) await measureGrowth(Number(count), work);
  if (options.built) await changeValues(resolve(options.built), work);
  if (options.built && options.dbt) await dropColumns(resolve(options.built), work, { ...options, dbt: options.dbt });
} finally {
  rmSync(work, { recursive: true, force: true });
}
