import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Catalog } from '../../src/index.js';
import { printRow } from '../report.js';
import { withCatalog } from './catalog.js';
import { tableSet } from './sets.js';

const FOREIGN_KEY = /,\s*FOREIGN KEY .*\)/g;

/** Removes every declared foreign key, and compares the inferred pairs of columns with the declared ones, in either direction. */
export async function inferredJoins(name: string, data: string, folder: string): Promise<void> {
  const bare = join(folder, 'without-keys');
  mkdirSync(bare, { recursive: true });
  const declared = await withCatalog(folder, { sources: tableSet(data, folder).sources }, declaredPairs);
  const { sources } = tableSet(data, bare, (ddl) => ddl.replace(FOREIGN_KEY, ''));
  const inferred = await withCatalog(bare, { sources }, async (catalog) => {
    if ((await declaredPairs(catalog)).size > 0) throw new Error('A foreign key was left in.');
    return inferredPairs(catalog);
  });
  const right = [...inferred].filter((pair) => declared.has(pair)).length;
  const report = (measure: string, of: number, aim: number): void =>
    printRow(
      `${name}: ${measure} of inferred joins`,
      `${right} of ${of}`,
      'declared keys',
      `${((100 * right) / of).toFixed(1)}%`,
      `${aim}%`,
      (100 * right) / of >= aim,
    );
  report('precision', inferred.size, 90);
  report('recall', declared.size, 70);
}

/** BEAVER's warehouse declares no keys. Its authors list pairs of columns that join, though not every such pair. */
export async function warehouseJoins(data: string, folder: string): Promise<void> {
  const listed: string[][] = JSON.parse(readFileSync(join(data, 'dw-joins.json'), 'utf8'));
  const pairs = new Set(listed.map((pair) => pair.sort().join(' ')));
  const own = join(folder, 'warehouse');
  mkdirSync(own, { recursive: true });
  const inferred = await withCatalog(own, { sources: { dw: tableSet(data, folder).sources.dw } }, inferredPairs);
  const right = [...inferred].filter((pair) => pairs.has(pair.replaceAll('dw/main/', ''))).length;
  for (const [measure, of] of Object.entries({ precision: inferred.size, recall: pairs.size })) {
    const share = `${((100 * right) / of).toFixed(1)}%`;
    printRow(`BEAVER's warehouse: ${measure} of inferred joins`, `${right} of ${of}`, "its authors' list", share, '');
  }
}

function pairsOf(source: string, { columns, target, target_columns }: Key): string[] {
  return columns.map((column, at) =>
    [`${source}.${column}`, `${target}.${target_columns[at]}`].sort().join(' ').toLowerCase(),
  );
}

interface Key {
  columns: string[];
  target: string;
  target_columns: string[];
}

async function tablePaths(catalog: Catalog): Promise<string[]> {
  const { entries } = await catalog.browse({ depth: 3, limit: 1000 });
  return entries.map(({ path }) => path);
}

async function declaredPairs(catalog: Catalog): Promise<Set<string>> {
  const pairs: string[] = [];
  for (const path of await tablePaths(catalog))
    for (const key of (await catalog.getDocument({ path })).foreign_keys ?? []) pairs.push(...pairsOf(path, key));
  return new Set(pairs);
}

async function inferredPairs(catalog: Catalog): Promise<Set<string>> {
  const pairs: string[] = [];
  for (const path of await tablePaths(catalog))
    for (const { target, columns = [], target_columns = [] } of (await catalog.getLinks({ path })).links)
      pairs.push(...pairsOf(path, { columns, target, target_columns }));
  return new Set(pairs);
}
