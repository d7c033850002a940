import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { Command } from 'commander';
import { parse } from 'yaml';
import { PINAX_SCRIPT, type Program, run } from '../measure.js';
import { seedBreaks } from './seeds.js';

const BREAKS = 20;
/** Where a checkout has its published pages. The first that exists is added, or else the checkout itself. */
const PAGE_FOLDERS = ['docs/content', 'content', 'docs'];

const command = new Command('npm run bench:sites --')
  .description('Counts the links that are reported broken on real sites, and the seeded breaks that are found.')
  .argument('<folder>', 'A folder with one checked-out repository for each site. It is not changed')
  .option('--only <names...>', 'Only these sites')
  .option('--seed <text>', 'Picks other links to break', '1')
  .option('--list', 'Print each reported link, to judge it against a build of the site, and each unchecked one')
  .option('--program <file>', 'dist/bin/main.js of another build')
  .parse();
const options = command.opts<{ only?: string[]; seed: string; list?: boolean; program?: string }>();
const [folder = ''] = command.args;
const script = resolve(options.program ?? PINAX_SCRIPT);

interface Catalog {
  entries: { path: string }[];
  links: { source: string; line?: number; target: string; anchor?: string; state: string }[];
}

function brokenLinks(pinax: Program): string[] {
  const { issues }: { issues: { path: string; line?: number; message: string }[] } = JSON.parse(
    run(pinax, 'validate', '--check', 'broken_link', '--limit', '100000', '--json').output,
  );
  return issues.map(({ path, line, message }) => `${path}:${line ?? ''} ${message}`);
}

function measure(name: string, work: string): string[] {
  const site = join(work, 'site');
  cpSync(join(folder, name), site, {
    recursive: true,
    verbatimSymlinks: true,
    filter: (path) => !path.endsWith('/.git'),
  });
  const files = readdirSync(site, { recursive: true, encoding: 'utf8' });
  const pages = join(site, PAGE_FOLDERS.find((candidate) => files.includes(candidate)) ?? '.');
  const pinax: Program = { script, home: join(work, 'home'), mayFail: true };
  mkdirSync(pinax.home);
  run(pinax, 'add', pages, '--type', 'markdown', '--name', 'site');
  const { format = 'plain' } = parse(readFileSync(join(pinax.home, 'pinax.yaml'), 'utf8')).sources.site;
  const { entries, links }: Catalog = JSON.parse(run(pinax, 'export', '--format', 'json').output);
  const count = (...states: string[]): number => links.filter(({ state }) => states.includes(state)).length;
  if (options.list) {
    for (const link of brokenLinks(pinax)) console.error(`${name} broken ${link}`);
    for (const { source, line, target, anchor, state } of links)
      if (state === 'unchecked') console.error(`${name} unchecked ${source}:${line} ${target} ${anchor ?? ''}`);
  }

  const seeds = seedBreaks(
    entries.map(({ path }) => join(pages, path.slice('site/'.length))),
    BREAKS,
    options.seed,
  );
  run(pinax, 'scan');
  const reported = brokenLinks(pinax).join('\n');
  const missed = seeds.filter(({ word }) => !reported.includes(word));
  for (const { file, form, target } of missed)
    console.error(`${name} missed ${form}: ${target} in ${file.slice(site.length)}`);
  return [
    ...[name, format, entries.length, links.length - count('external')],
    ...[count('missing', 'missing_anchor'), count('unchecked')],
    ...[`${seeds.length - missed.length} of ${seeds.length}`, new Set(seeds.map(({ form }) => form)).size],
  ].map(String);
}

const COLUMNS = [
  'Site',
  'Format',
  'Pages',
  'Inner links',
  'Broken',
  'Unchecked',
  'Seeded breaks found',
  'Forms seeded',
];
const printCells = (cells: string[]): void => console.log(`| ${cells.join(' | ')} |`);
printCells(COLUMNS);
printCells(COLUMNS.map(() => '---'));
for (const name of options.only ?? readdirSync(folder)) {
  const work = mkdtempSync(join(tmpdir(), 'pinax-sites-'));
  try {
    printCells(measure(name, work));
  } finally {
    rmSync(work, { recursive: true, force: true });
  }
}
