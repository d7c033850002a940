// Decides which of a table's sampled values are kept: the values of its categories, and the names in a lookup or dimension.

import {
  type ColumnProfile,
  type LargerSample,
  LOOKUP_ROWS,
  type Profile,
  repeatsIn,
  SAMPLE_CHARS,
  type Sample,
} from '../../model/profile.js';
import { stemmer } from '../../model/terms/stemmer.js';
import { wordsOf } from '../../model/terms/terms.js';
import { MAX_VALUE_WORDS } from '../../model/terms/value-terms.js';
import { harmlessValues, hasPrivateKeys, isPrivateColumn, type SampledTable } from './private-values.js';
import {
  describesLookup,
  holdsPeople,
  inWords,
  isSensitive,
  namesKinds,
  subjectOf,
  type TableNames,
} from './subjects.js';

/** A column's values are listed only if there are at most this many. */
const MAX_LISTED = 20;
/** The values of a category repeat. On average, each must occur at least this often. */
const MIN_REPEATS = 2;
const MAX_FREQUENT = 1000;
const MAX_PER_TABLE = 10_000;

/** Unique text may be anything, so it is kept only from a column that is named for what it holds. */
const NAME_COLUMN = /(?:name|title|label)$/;
const CATEGORY_COLUMN =
  /(?:country|nation|state|province|region|county|city|territory|continent|currency|language|brand|make|model|manufacturer|company|department|category|genre|type|status|format|colou?r|industry)$/;
const CODE_COLUMN = /(?:code|symbol|ticker|abbr|abbreviation|iso ?\d?)$/;
/** A longer code, or one with digits, may be a voucher or a password. */
const SHORT_CODE = /^\p{L}{1,5}$/u;

export interface ProfiledTable extends SampledTable {
  /** The engine's estimate. A random sample does not show how large its table is. */
  rows?: number;
  /** The columns that the user has said hold nothing private. No guess applies to them. */
  harmless?: string[];
}

type Cells = (string | null | undefined)[];
type KeptValues = Pick<ColumnProfile, 'values' | 'unlisted_values'>;

/** Gives each column's share of nulls, and those of its values that are worth keeping and look neither personal nor secret. */
export function profileOf(table: ProfiledTable, sample: Sample, larger?: LargerSample): Profile {
  const sampled = { ...table, hasPrivateKeys: hasPrivateKeys(sample) || (larger && hasPrivateKeys(larger.first)) };
  const columns = [...sample].flatMap(([column, firstCells]): ColumnProfile[] => {
    const cells = larger?.first.get(column) ?? firstCells;
    if (cells.length === 0) return [];
    const null_share = Number((cells.filter((cell) => cell === null).length / cells.length).toFixed(3));
    return [{ column, null_share, ...valuesToKeep(sampled, column, cells, larger?.later?.get(column)) }];
  });
  const rows = [...(larger?.first ?? sample).values()][0]?.length ?? 0;
  return { taken_at: new Date().toISOString(), rows, columns: withinLimit(columns), repeats: repeatsIn(sample) };
}

/** Whether more of a column is worth reading. One that is empty so far may have been added after the first rows. */
export function mayHaveValues(table: ProfiledTable, column: string, cells: Cells): boolean {
  if (cells.every((cell) => cell === null)) return table.harmless?.includes(column) || !isPrivateColumn(table, column);
  return Object.keys(valuesToKeep(table, column, cells)).length > 0;
}

function valuesToKeep(table: ProfiledTable, column: string, cells: Cells, later: Cells = []): KeptValues {
  const filled = cells.concat(later).filter((cell) => cell !== null);
  // Most columns hold numbers or dates, and need not even be counted.
  if (!hasLetter(filled.join('')) && hasMoreValuesThan(MAX_LISTED, filled)) return {};
  const counts = new Map<string | undefined, number>();
  for (const cell of filled) counts.set(cell, (counts.get(cell) ?? 0) + 1);
  const texts = [...counts.keys()].filter(
    (value): value is string => value !== undefined && value.length < SAMPLE_CHARS,
  );
  const repeats = filled.length >= MIN_REPEATS * counts.size;
  const areFew = repeats && counts.size <= MAX_LISTED;
  if (!areFew && texts.filter(hasLetter).length < counts.size / 2) return {};

  const name = inWords(column);
  const isHarmless = table.harmless?.includes(column) ?? false;
  const isNamed = isHarmless || holdsNames(table, name, texts);
  const isLookup = isNamed && Math.max(cells.length, table.rows ?? 0) < LOOKUP_ROWS;
  const isSearchable = isLookup || repeats || CATEGORY_COLUMN.test(name);
  if (!isSearchable) return {};
  const harmless = isHarmless ? texts : harmlessValues(table, column, texts);
  if (harmless.length === 0) return {};
  if (areFew && harmless.length === counts.size) return { values: harmless.sort() };

  const phrases = harmless.filter((value) => hasLetter(value) && wordsOf(value).length <= MAX_VALUE_WORDS);
  if (phrases.length < counts.size / 2) return {};
  const frequency = (value: string): number => counts.get(value) ?? 0;
  const frequent = phrases.filter((value) => isNamed || frequency(value) >= MIN_REPEATS);
  frequent.sort((a, b) => frequency(b) - frequency(a));
  return frequent.length > 0
    ? { unlisted_values: frequent.slice(0, isLookup ? LOOKUP_ROWS : MAX_FREQUENT).sort() }
    : {};
}

function hasMoreValuesThan(count: number, cells: Cells): boolean {
  const seen = new Set<Cells[number]>();
  return cells.some((cell) => seen.add(cell).size > count);
}

function hasLetter(value: string): boolean {
  return /\p{L}/u.test(value);
}

/** Whether a column names things, such as countries or products. `column` is in words. */
function holdsNames(table: TableNames, column: string, values: string[]): boolean {
  if (CATEGORY_COLUMN.test(column) || describesLookup(table, column)) return true;
  if (namesKinds(subjectOf(table)) && column.endsWith('code')) return true;
  if (isSensitive(table)) return false;
  if (CODE_COLUMN.test(column)) return values.every((value) => SHORT_CODE.test(value));
  return NAME_COLUMN.test(column) || (stemmer(column) === stemmer(inWords(table.name)) && !holdsPeople(table));
}

/** Keeps a table to `MAX_PER_TABLE` unlisted values. The columns with the fewest are served first. */
function withinLimit(columns: ColumnProfile[]): ColumnProfile[] {
  const size = ({ unlisted_values = [] }: ColumnProfile): number => unlisted_values.length;
  const limits = new Map<ColumnProfile, number>();
  let left = MAX_PER_TABLE;
  for (const column of columns.toSorted((a, b) => size(a) - size(b))) {
    limits.set(column, left);
    left = Math.max(0, left - size(column));
  }
  return columns.map((column) =>
    column.unlisted_values
      ? { ...column, unlisted_values: column.unlisted_values.slice(0, limits.get(column)) }
      : column,
  );
}
