import { chmodSync, copyFileSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import Sqlite from 'better-sqlite3';
import { Command, Option } from 'commander';
import { loadScripts, rowsAt, withDatabase } from '../databases.js';
import { configure, jsonLines, PINAX_SCRIPT, type Program, run, type Server, serve } from '../measure.js';
import { figure, printHeader, printRow } from '../report.js';
import { generatedSums } from './generated.js';
import { CURATION, MISTAKES, OLD_COPIES } from './mistakes.js';
import { addedTime } from './time.js';

const PARTS = ['mistakes', 'gold', 'time'];

const { data, only, before } = new Command('npm run bench:warnings --')
  .description('Measures the warnings on queries. Run it under .ci/servers.')
  .requiredOption('--data <folder>', 'The folder of data sets that docs/benchmarks.md describes')
  .addOption(new Option('--only <parts...>').choices(PARTS).default(PARTS))
  .option('--before <file>', 'For `time`: dist/bin/main.js of a build without the check')
  .parse()
  .opts<{ data: string; only: string[]; before?: string }>();

const work = mkdtempSync(join(tmpdir(), 'pinax-warnings-'));
const pinax: Program = {
  script: PINAX_SCRIPT,
  home: join(work, 'pinax'),
};

async function scannedServer(sources: object): Promise<Server> {
  configure(pinax, sources);
  run(pinax, 'scan', '--config', 'pinax.yaml');
  return serve(pinax, 'serve', '--config', 'pinax.yaml');
}

/** The rows in sorted order, and the warnings, as a model reads them. */
async function answer(server: Server, source: string, sql: string): Promise<{ rows: string; warnings: string[] }> {
  const lines = (await server.call('run_query', { source, sql, max_rows: 10_000 })).text.split('\n');
  const end = lines.findLastIndex((line) => /^\[[\d,]+ rows? from /.test(line));
  const warnings = lines.slice(end).filter((line) => /^Warning \((?:fan_out|missing_filter|deprecated)\)/.test(line));
  return { rows: lines.slice(1, end).sort().join('\n'), warnings };
}

async function mistakes(url: string): Promise<void> {
  const [file, pages] = [join(work, 'chinook.sqlite'), join(work, 'pages')];
  copyFileSync(join(data, 'chinook/chinook.sqlite'), file);
  chmodSync(file, 0o600);
  new Sqlite(file).exec(OLD_COPIES.chinook).close();
  loadScripts(
    url,
    ['schema', 'insert-data-using-copy'].map((part) => join(data, `sakila/postgres-sakila-${part}.sql`)),
  );
  await rowsAt(url, `${OLD_COPIES.sakila}; ANALYZE`);
  mkdirSync(pages);
  writeFileSync(join(pages, 'tables.md'), `---\npinax: ${JSON.stringify(CURATION)}\n---\n# Tables\n`);
  const server = await scannedServer({
    chinook: { type: 'sqlite', path: file },
    sakila: { type: 'postgres', url: `${url}?sslmode=disable` },
    pages: { type: 'markdown', path: pages },
  });

  const tally = { proved: 0, caught: 0, falseAlarms: 0 };
  for (const { question, source, code, ...queries } of MISTAKES) {
    const [wrong, right] = [await answer(server, source, queries.wrong), await answer(server, source, queries.right)];
    const isProved = wrong.rows !== right.rows;
    const warning = wrong.warnings.find((line) => line.startsWith(`Warning (${code})`));
    tally.proved += Number(isProved);
    tally.caught += Number(isProved && warning !== undefined);
    tally.falseAlarms += Number(right.warnings.length > 0);
    console.error(`${question}\n  ${isProved ? (warning ?? 'MISSED') : 'NOT WRONG'}`);
    for (const line of right.warnings) console.error(`  ON THE RIGHT QUERY: ${line}`);
  }
  await server.close();
  const { proved, caught, falseAlarms } = tally;
  printRow(
    'Wrong queries whose result differs',
    `${proved}`,
    '',
    '',
    `all ${MISTAKES.length}`,
    proved === MISTAKES.length,
  );
  printRow('Of those, caught', `${caught}`, '', '', 'at least 27', caught >= 27);
  printRow('Right queries with a warning', `${falseAlarms}`, '', '', 'none', falseAlarms === 0);
}

/** Lists each query that gets a warning, since only its data can tell whether the warning is false. */
async function goldQueries(): Promise<void> {
  const all = jsonLines<{ id: string; db: string; sql: string }>(join(data, 'retrieval/ask/queries.jsonl'));
  const databases = readdirSync(join(data, 'retrieval/ask/databases')).map((file) => basename(file, '.sqlite'));
  const fileOf = (db: string): string => resolve(data, `retrieval/ask/databases/${db}.sqlite`);
  const server = await scannedServer(
    Object.fromEntries(databases.map((db) => [db, { type: 'sqlite', path: fileOf(db) }])),
  );
  let warned = 0;
  for (const { id, db, sql } of all) {
    const { warnings } = await answer(server, db, sql);
    if (warnings.length === 0) continue;
    warned++;
    console.error([`${id} on ${db}: ${sql}`, ...warnings].join('\n  '));
  }
  const sums = { multiplied: 0, caught: 0, sound: 0, warned: 0 };
  for (const db of databases)
    for (const { sql, isMultiplied } of generatedSums(fileOf(db))) {
      const isWarned = (await answer(server, db, sql)).warnings.length > 0;
      sums[isMultiplied ? 'multiplied' : 'sound']++;
      sums[isMultiplied ? 'caught' : 'warned'] += Number(isWarned);
      if (isWarned !== isMultiplied) console.error(`${isWarned ? 'Not multiplied' : 'Missed'} on ${db}: ${sql}`);
    }
  await server.close();
  const share = `${figure((100 * warned) / all.length)}%`;
  printRow(
    "Spider's gold queries with a warning, true or false",
    `${warned} of ${all.length}`,
    '',
    share,
    'under 1% false',
  );
  printRow('Generated sums that the rows multiply, with a warning', `${sums.caught} of ${sums.multiplied}`, '', '', '');
  printRow('Those that they do not, with a warning', `${sums.warned} of ${sums.sound}`, '', '', '');
}

try {
  printHeader();
  if (only.includes('mistakes')) {
    const { PINAX_TEST_POSTGRES: postgres } = process.env;
    if (!postgres) throw new Error('Run this under .ci/servers.');
    await withDatabase(postgres, mistakes);
  }
  if (only.includes('gold')) await goldQueries();
  if (only.includes('time') && before)
    await addedTime(
      pinax,
      { script: resolve(before), home: join(work, 'before') },
      resolve(data, 'chinook/chinook.sqlite'),
    );
} finally {
  rmSync(work, { recursive: true, force: true });
}
