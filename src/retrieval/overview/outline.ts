// The `overview` operation: the most important tables of each database, one line each, within a budget of tokens.
// `schemas.ts` reads the tables and writes their lines, and `outline` picks the lines that fit.
import type { ConfiguredSource } from '../../sources/source-type.js';
import { tokenCounter } from '../../support/token-count.js';
import { counted, lines } from '../../support/wording.js';
import type { Schemas, TableLine } from './schemas.js';

const NOT_SHOWN = -1;

/** Half of the budget names as many tables as it can. The rest adds detail to them, and then names more tables. */
export async function outline(
  { tables }: Schemas,
  sources: readonly ConfiguredSource[],
  maxTokens: number,
): Promise<{ text: string; isModelWritten: boolean }> {
  const countTokens = await tokenCounter();
  const heading = (name: string, shown: number): string => {
    const all = tables.get(name)?.length ?? 0;
    const dialect = sources.find((source) => source.name === name)?.dialect?.name;
    return `# ${name} (${dialect}): ${counted(all, 'table')}${shown < all ? `, ${shown} shown` : ''}`;
  };
  const moreSources = (left: number): string => `… and ${counted(left, 'more source')}`;
  const lineTokens = (text = ''): number => (text ? countTokens(text) + 1 : 0);
  let spent = countTokens(moreSources(tables.size));
  const trySpend = (tokens: number, limit = maxTokens): boolean => {
    if (spent + tokens > limit) return false;
    spent += tokens;
    return true;
  };

  // A heading is counted in its longest form, in which one table is left out.
  const shownSources = [...tables].filter(([name, { length }]) => trySpend(lineTokens(heading(name, length - 1))));
  const queue = roundRobin(
    shownSources.map(([, ofSource]) => ofSource),
    maxTokens,
  );
  const levels = new Map<TableLine, number>();
  const levelOf = (table: TableLine): number => levels.get(table) ?? NOT_SHOWN;
  /** Raises the tables that are one level below `level`, up to the first that does not fit. */
  const raiseTo = (level: number, limit = maxTokens): void => {
    for (const table of queue) {
      if (levelOf(table) !== level - 1) continue;
      if (!trySpend(lineTokens(table.texts[level]) - lineTokens(table.texts[level - 1]), limit)) break;
      levels.set(table, level);
    }
  };
  raiseTo(0, (spent + maxTokens) / 2);
  raiseTo(1);
  raiseTo(2);
  raiseTo(0);

  const blocks = shownSources.flatMap(([name, ofSource]) => {
    const shown = ofSource.flatMap((table) => table.texts[levelOf(table)] ?? []);
    return [heading(name, shown.length), ...shown];
  });
  const omitted = tables.size - shownSources.length;
  return {
    text: lines(...blocks, omitted > 0 && moreSources(omitted)),
    isModelWritten: [...levels].some(([table, level]) => level > 0 && table.isModelWritten),
  };
}

/** The first table of every source, then the second of every source, and so on, up to `limit` tables. */
function roundRobin(bySource: TableLine[][], limit: number): TableLine[] {
  const placed = bySource.flatMap((tables) => tables.slice(0, limit).map((table, place) => ({ table, place })));
  placed.sort((a, b) => a.place - b.place);
  return placed.slice(0, limit).map(({ table }) => table);
}
