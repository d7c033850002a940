// Scores the inferred joins that the text of `get_context` shows, against the foreign keys that a database was made with.
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import type { Catalog } from '../../src/index.js';
import { namesOfPath } from '../../src/model/paths.js';
import { loadScripts, rowsAt, withDatabase } from '../databases.js';
import { printRow } from '../report.js';
import { withCatalog } from './catalog.js';
import { type DeclaredKeys, declaredKeys, type Pair } from './declared-keys.js';

const MAX_TOKENS = 8000;

interface Trial {
  name: string;
  /** The kinds of constraint to drop first, as `pg_constraint` spells them. */
  drops?: string[];
  profile: 'match' | false;
  /** In percent. A measure that is `null` is reported without a target. */
  targets: { precision: number | null; recall?: number | null };
}

const UNTARGETED = { precision: null, recall: null };
const WITH_ROWS: Trial[] = [
  { name: 'without foreign keys', drops: ['f'], profile: 'match', targets: { precision: 95, recall: 80 } },
  { name: 'without foreign keys, by names alone', profile: false, targets: UNTARGETED },
  { name: 'without any keys', drops: ['p', 'u'], profile: 'match', targets: UNTARGETED },
];
const WITHOUT_ROWS: Trial[] = [
  { name: 'as it is', profile: false, targets: { precision: 95 } },
  { name: 'without foreign keys, by names alone', drops: ['f'], profile: false, targets: UNTARGETED },
];

export async function shownJoins(data: string, folder: string, server: string, adventureWorks?: string): Promise<void> {
  const score = (database: string, scripts: string[], trials: Trial[]): Promise<void> =>
    withDatabase(server, async (url) => {
      loadScripts(url, scripts);
      const truth = await keysDeclaredBy(scripts, server);
      for (const { name, drops = [], profile, targets } of trials) {
        await dropConstraints(url, drops);
        const sources = { db: { type: 'postgres', url, profile } };
        const shown = await withCatalog(mkdtempSync(join(folder, 'trial-')), { sources }, joinsInContexts);
        report(`${database} ${name}`, shown, truth, targets);
      }
    });
  const sakila = ['schema', 'insert-data-using-copy'].map((part) => join(data, `sakila/postgres-sakila-${part}.sql`));
  await score('Chinook', [join(data, 'chinook/postgres.sql')], WITH_ROWS);
  await score('Sakila', sakila, WITH_ROWS);
  if (adventureWorks) await score('AdventureWorks', [adventureWorks], WITHOUT_ROWS);
}

/** The scripts' INSERTs are only explained, since AdventureWorks inserts a few rows that would fail one of its own keys. */
function keysDeclaredBy(scripts: string[], server: string): Promise<DeclaredKeys> {
  return withDatabase(server, (url) => {
    loadScripts(url, scripts, (sql) => sql.replace(/^INSERT INTO /gm, 'EXPLAIN $&'));
    return declaredKeys(url);
  });
}

async function dropConstraints(url: string, kinds: string[]): Promise<void> {
  const statements = await rowsAt<{ sql: string }>(
    url,
    `SELECT format('ALTER TABLE %s DROP CONSTRAINT %I;', conrelid::regclass, conname) AS sql FROM pg_constraint
     WHERE contype = ANY ('{${kinds}}') AND conrelid >= 16384`,
  );
  await rowsAt(url, statements.map(({ sql }) => sql).join(''));
}

/** Asks for each table by name, and for the two ends of each inferred link. Returns each join line's pairs of columns, once. */
async function joinsInContexts(catalog: Catalog): Promise<Pair[][]> {
  const { entries, links } = await catalog.export({});
  const inferred = links.filter((link) => link.inferred).map(({ source, target }) => [source, target]);
  const questions = [...entries.map(({ path }) => [path]), ...inferred].map((paths) =>
    paths.map((path) => namesOfPath(path).join('.')).join(' and '),
  );
  const lines = new Set<string>();
  for (const question of new Set(questions)) {
    const { text } = await catalog.getContext({ question, max_tokens: MAX_TOKENS });
    for (const [line] of text.matchAll(/^join .*\(inferred.*/gm)) lines.add(line.replaceAll('"', ''));
  }
  const inFull = (column = ''): string => (column.split('.').length === 2 ? `public.${column}` : column);
  return [...lines].map((line) =>
    [...line.matchAll(/(\S+) = (\S+)/g)].map(([, left, right]): Pair => [inFull(left), inFull(right)]),
  );
}

function report(name: string, lines: Pair[][], truth: DeclaredKeys, targets: Trial['targets']): void {
  const named = lines.map((pairs) => pairs.map(([a, b]): Pair => [truth.nameOf(a), truth.nameOf(b)]));
  const joins = [...new Map(named.map((pairs) => [pairs.join(), pairs])).values()];
  const shown = new Set(joins.flat().map((pair) => pair.toSorted().join()));
  const row = (measure: string, outcomes: boolean[], target: number | null): void => {
    const right = outcomes.filter(Boolean).length;
    const share = (100 * right) / outcomes.length;
    printRow(
      `${name}: ${measure} of the inferred joins in context`,
      `${right} of ${outcomes.length}`,
      'declared keys',
      `${share.toFixed(1)}%`,
      target === null ? '' : `${target}%`,
      target === null ? undefined : share >= target,
    );
  };
  row(
    'precision',
    joins.map((pairs) => pairs.every(truth.isTrue)),
    targets.precision,
  );
  if (targets.recall !== undefined)
    row(
      'recall',
      truth.pairs.map((pair) => shown.has(pair.toSorted().join())),
      targets.recall,
    );
}
