// What values cost: the time of a first scan, the size of the catalog and the time of a context, without and with profiles.
import { mkdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { figure, printRow } from '../report.js';
import { withCatalog } from './catalog.js';
import { mean } from './measures.js';

/** Each ten tables have these numbers of rows. The first five are lookups of products, and the others have categories. */
const ROWS = [10, 30, 250, 1000, 5000, 100, 1000, 5000, 20_000, 20_000];
const LOOKUPS = 5;
const QUESTIONS = 30;

export async function valueScale(folder: string): Promise<void> {
  for (const tables of [100, 1000]) {
    const path = join(folder, `${tables}.sqlite`);
    createTables(path, tables);
    const without = await costOf(join(folder, `${tables}-off`), path, false);
    for (const [measure, cost] of Object.entries(await costOf(join(folder, `${tables}-on`), path, 'match')))
      printRow(
        `${figure(tables)} tables with values, ${measure}`,
        figure(cost),
        `\`profile: false\`: ${figure(without[measure] ?? 0)}`,
        '',
        '',
      );
  }
}

/** A made-up word, which differs for each number. */
function wordFor(number: number): string {
  const syllables = [...String(number)].map((digit) => 'bakedimofunaperisotu'.slice(2 * Number(digit)).slice(0, 2));
  return `Z${syllables.join('')}x`;
}

function createTables(path: string, count: number): void {
  const db = new Database(path).function('word', { deterministic: true }, wordFor);
  db.transaction(() => {
    for (let at = 0; at < count; at++) {
      const columns =
        at % ROWS.length < LOOKUPS
          ? `word(n + ${at * 5000}) || ' ' || word(n % 97) AS product_name`
          : `word(n % 5) AS status, word(n % 200 + ${at}) AS city, n * 3 AS amount`;
      db.exec(`DROP TABLE IF EXISTS ${wordFor(at)}_list; CREATE TABLE ${wordFor(at)}_list AS
        WITH RECURSIVE up (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up LIMIT ${ROWS[at % ROWS.length]})
        SELECT n AS id, ${columns} FROM up`);
    }
  })();
  db.close();
}

async function costOf(folder: string, path: string, profile: false | 'match'): Promise<Record<string, number>> {
  mkdirSync(folder, { recursive: true });
  const start = performance.now();
  const times = await withCatalog(folder, { sources: { db: { type: 'sqlite', path, profile } } }, async (catalog) => {
    const scanned = performance.now();
    const contexts: number[] = [];
    for (let at = 0; at < QUESTIONS; at++) {
      const name = `${wordFor(20_001 + at)} ${wordFor(1 + at)}`;
      const asked = performance.now();
      const { text } = await catalog.getContext({ question: `What amount does the list have for ${name}, by city?` });
      contexts.push(performance.now() - asked);
      if (profile && !text.includes(`'${name}'`)) throw new Error(`The value ${name} was not found.`);
    }
    return { 'first scan in s': (scanned - start) / 1000, 'mean context in ms': mean(contexts) };
  });
  return { ...times, 'catalog in MB': statSync(join(folder, '.pinax/catalog.db')).size / 1e6 };
}
