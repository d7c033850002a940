import { copyFileSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import Database from 'better-sqlite3';
import fc from 'fast-check';
import pg from 'pg';
import { configure, type Program, run } from './measure.js';
import { printRow } from './report.js';

const DROPS = 20;

interface Issue {
  check: string;
  severity: string;
  path: string;
  message: string;
}

/** `url` is that of an empty PostgreSQL database. */
export async function drift(pinax: Program, data: string, corpus: string, url: string): Promise<void> {
  const sakila = new pg.Client(url);
  await sakila.connect();
  const command = (...args: string[]): string => run(pinax, ...args, '--config', 'pinax.yaml').output;
  const findings = (...args: string[]): Issue[] => {
    command('scan', '--no-wait');
    return JSON.parse(run({ ...pinax, mayFail: true }, 'validate', ...args, '--json', '--config', 'pinax.yaml').output)
      .issues;
  };
  const file = join(pinax.home, 'chinook.sqlite');
  const beside = (folders: object): void => {
    configure(pinax, { chinook: { type: 'sqlite', path: file }, sakila: { type: 'postgres', url }, ...folders });
    copyFileSync(join(data, 'chinook/chinook.sqlite'), file);
  };

  try {
    const schema = readFileSync(join(data, 'sakila/postgres-sakila-schema.sql'), 'utf8');
    await sakila.query(schema.replace(/^.*(?:OWNER TO|TO postgres|FROM postgres|PROCEDURAL LANGUAGE).*$/gm, ''));

    const bundle = (name: string): object => ({ type: 'markdown', path: resolve(data, 'okf', name), format: 'okf' });
    beside({ docs: { type: 'markdown', path: corpus }, acme: bundle('acme_retail'), stack: bundle('stackoverflow') });
    const alarms = findings('--check', 'drift').length;
    printRow("Drift in other people's pages, beside Chinook and Sakila", `${alarms}`, '', '', 'none', alarms === 0);

    beside({});
    command('scan', '--no-wait');
    const exportAll = (): string => command('export', '--format', 'okf', '--out', 'bundle');
    exportAll();
    command('add', 'bundle');
    const faults = findings().length;
    printRow('Errors and warnings in their exported bundle', `${faults}`, '', '', 'none', faults === 0);

    const { entries } = JSON.parse(command('export', '--source', 'chinook', '--source', 'sakila'));
    let [dropped, exact] = [0, 0];
    for (const [path, column] of shuffledColumns(entries)) {
      const [source, , table] = path.split('/');
      const sql = `ALTER TABLE "${table}" DROP COLUMN "${column}"`;
      try {
        if (source === 'sakila') await sakila.query(sql);
        else new Database(file).exec(sql).close();
      } catch {
        // The engine keeps a column that a key, a view or another table needs.
        continue;
      }
      const issues = findings();
      const isAboutIt = ({ check, message }: Issue): boolean =>
        check === 'drift' && message.includes(`column ${column} of `);
      if (issues.some((issue) => issue.path === `bundle/${path}.md`) && issues.every(isAboutIt)) exact++;
      else console.error(sql, issues);
      exportAll();
      if (++dropped === DROPS) break;
    }
    printRow(
      'Dropped columns that are reported, with nothing else',
      `${exact} of ${dropped}`,
      '',
      '',
      `all ${DROPS}`,
      exact === DROPS,
    );
  } finally {
    await sakila.end();
  }
}

function shuffledColumns(entries: { path: string; columns: { name: string }[] }[]): [string, string][] {
  const all = entries.flatMap(({ path, columns }) => columns.map(({ name }): [string, string] => [path, name]));
  return fc.sample(fc.shuffledSubarray(all, { minLength: all.length }), { seed: 1, numRuns: 1 })[0] ?? [];
}
