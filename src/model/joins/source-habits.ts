// What a source usually does with keys. It decides how much a name counts there.
import { sourceOf } from '../paths.js';
import type { Layer } from '../project-model.js';
import type { Table } from './inferred-join.js';

/** A source counts as declaring its keys if this share of its tables has a foreign key. */
const DECLARING_SHARE = 0.3;

/** A number of tables that are alike in all that the habits depend on. */
export interface TableCount {
  source: string;
  layer?: Layer;
  isView: boolean;
  hasPrimaryKey: boolean;
  hasForeignKey: boolean;
  count: number;
}

export interface SourceHabits {
  hasPrimaryKeys: boolean;
  declaresForeignKeys: boolean;
}

export function countOf({ path, layer, table }: Table): TableCount {
  return {
    source: sourceOf(path),
    layer,
    isView: table.definition !== undefined,
    hasPrimaryKey: table.primary_key.length > 0,
    hasForeignKey: table.foreign_keys.length > 0,
    count: 1,
  };
}

/** The habits of a source, or of one layer in it. */
export function habitsOf(counts: TableCount[], source: string, layer?: Layer): SourceHabits {
  const own = counts.filter((count) => count.source === source && (!layer || count.layer === layer));
  const tablesIn = (list: TableCount[]): number =>
    list.reduce((sum, { isView, count }) => sum + (isView ? 0 : count), 0);
  const declaring = tablesIn(own.filter(({ hasForeignKey }) => hasForeignKey));
  return {
    hasPrimaryKeys: own.some(({ hasPrimaryKey }) => hasPrimaryKey),
    declaresForeignKeys: declaring > 0 && declaring >= DECLARING_SHARE * tablesIn(own),
  };
}

export function sourcesWithNewHabits(before: TableCount[], after: TableCount[]): string[] {
  const habits = (counts: TableCount[], source: string, layer?: Layer): string =>
    JSON.stringify([habitsOf(counts, source), habitsOf(counts, source, layer)]);
  const changed = before.filter(({ source, layer }) => habits(before, source, layer) !== habits(after, source, layer));
  return [...new Set(changed.map(({ source }) => source))];
}
