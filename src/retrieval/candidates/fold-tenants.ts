// Of several schemas with the same tables, only one is ranked. Otherwise one table from each would crowd out all others.
import { stemmer } from 'stemmer';
import type { FolderStatistics, SchemaReader } from '../../adapters/store/field-index.js';
import { folderOf, leafOf } from '../../model/paths.js';
import { areNearInSize, summarizeTenants, type TenantSummary, tenantGroups } from '../../model/tenants.js';
import { subwordsOf } from '../../model/terms/terms.js';
import { groupBy } from '../../support/records.js';
import type { Question } from '../question/question.js';
import type { ScoredEntry } from './bm25f.js';
import { bestWordScores, sum, type Tenants } from './ranking.js';

/** A schema is shown in place of the first of its group only if it matches the question this much better. */
const BETTER_MATCH = 1.1;

/** Keeps the schemas that the question names, or else one of each group. This takes at most one call of the store. */
export async function foldTenants(
  reader: SchemaReader,
  tables: ScoredEntry[],
  statistics: FolderStatistics[],
  question: Question,
): Promise<Tenants> {
  const suspects = suspectedTenants(tables, statistics);
  const schemas = suspects.length > 0 ? await reader.tableShapes(suspects) : new Map();
  const byFolder = groupBy(tables, ({ path }) => folderOf(path));
  const groups = new Map<string, TenantSummary>();
  const shownFor = new Map<string, string>();
  for (const group of tenantGroups(schemas)) {
    const named = namedSchemas(group, question);
    const [first = bestSchema(group, byFolder, question)] = named;
    for (const folder of group)
      if (folder === first || named.includes(folder)) groups.set(folder, summarizeTenants(group));
      else shownFor.set(folder, first);
  }
  // A table that the shown schema lacks is still ranked.
  const isFolded = (path: string): boolean => schemas.get(shownFor.get(folderOf(path)))?.has(leafOf(path)) ?? false;
  return { groups, isFolded };
}

/** The folders in which a matching table has the name of one in another folder of about the same size. */
function suspectedTenants(tables: ScoredEntry[], statistics: FolderStatistics[]): string[] {
  const sizes = new Map(statistics.map(({ folder, count }) => [folder, count]));
  const sizeOf = (folder: string): number => sizes.get(folder) ?? 0;
  const suspects = new Set<string>();
  for (const namesakes of groupBy(tables, ({ path }) => leafOf(path)).values()) {
    const folders = namesakes.map(({ path }) => folderOf(path)).sort((a, b) => sizeOf(a) - sizeOf(b));
    for (const [at, folder] of folders.entries()) {
      const next = folders[at + 1];
      if (next && areNearInSize(sizeOf(folder), sizeOf(next))) suspects.add(folder).add(next);
    }
  }
  return [...suspects];
}

/** A schema is named by the words that set it apart, as `acme` does for `tenant_acme`. A number needs the word before it. */
function namedSchemas(folders: string[], { subject, stems }: Question): string[] {
  const wordsOf = (folder: string): string[] => subwordsOf(folder).map(stemmer);
  const [first = [], ...others] = folders.map(wordsOf);
  const common = first.filter((word) => others.every((words) => words.includes(word)));
  return folders.filter((folder) => {
    const words = wordsOf(folder);
    const own = words.filter((word) => !common.includes(word));
    const isNamed = (word: string): boolean =>
      isNumber(word) ? ` ${subject} `.includes(` ${words[words.indexOf(word) - 1]} ${word} `) : stems.has(word);
    return own.length > 0 && own.every(isNamed);
  });
}

/** The first, unless another has a column or a value that the question asks about. Numbers say nothing of a tenant. */
function bestSchema(folders: string[], byFolder: Map<string, ScoredEntry[]>, { words }: Question): string {
  const scoreOf = (folder: string): number =>
    sum(bestWordScores(byFolder.get(folder) ?? []).filter((_, at) => !isNumber(words[at]?.word ?? '')));
  const scores = folders.map(scoreOf);
  const best = scores.reduce((most, score) => Math.max(most, score));
  return folders[scores.findIndex((score) => score * BETTER_MATCH >= best)] ?? '';
}

function isNumber(word: string): boolean {
  return /^\d+$/.test(word);
}
