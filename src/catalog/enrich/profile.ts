// Decides which of a table's sampled values are kept: the values of its categories, and the names in a lookup or dimension.
import { stemmer } from 'stemmer';
import {
  type ColumnProfile,
  type LargerSample,
  LOOKUP_ROWS,
  type Profile,
  SAMPLE_CHARS,
  type Sample,
} from '../../model/profile.js';
import { wordsOf } from '../../model/terms/terms.js';
import { MAX_VALUE_WORDS } from '../../model/terms/value-terms.js';
import {
  areNamesOfPeople,
  holdsPeople,
  inWords,
  isPrivateColumn,
  isPrivateValue,
  listsKinds,
  type TableNames,
} from './private-values.js';

/** A column's values are listed only if there are at most this many. */
const MAX_LISTED = 20;
/** The values of a category repeat. On average, each must occur at least this often. */
const MIN_REPEATS = 2;
const MAX_FREQUENT = 1000;
const MAX_PER_TABLE = 10_000;
/** One long number among many names is chance. Past this share of values that look private, the whole column is. */
const MAX_PRIVATE_SHARE = 0.01;

/** Unique text may be anything, so it is kept only from a column that is named for what it holds. */
const NAME_COLUMN = /(?:name|title|label)$/;
const CATEGORY_COLUMN =
  /(?:country|nation|state|province|region|county|city|territory|continent|currency|language|brand|make|model|manufacturer|company|department|category|genre|type|status|format|colou?r|industry)$/;
const CODE_COLUMN = /(?:code|symbol|ticker|abbr|abbreviation|iso ?\d?)$/;
/** A longer code, or one with digits, may be a voucher or a password. */
const SHORT_CODE = /^\p{L}{1,5}$/u;
/** What people write to each other, and what lets its holder in. Even a title or a code there may be private. */
const SENSITIVE_TABLE =
  /(?:message|mail|ticket|note|comment|post|review|issue|task|todo|document|file|attachment|event|log|session|token|secret|key|credential|coupon|voucher|invite|invitation|code)s?$/;
const FREE_TEXT_OR_ID =
  /(?:comment|note|message|body|text|content|description|subject|remark|memo|query|url|path|uuid|guid|(?:^| )(?:id|key|value|ref|handle))s?$/;

export interface ProfiledTable extends TableNames {
  /** The engine's estimate. A random sample does not show how large its table is. */
  rows?: number;
}

type Cells = (string | null | undefined)[];
type KeptValues = Pick<ColumnProfile, 'values' | 'unlisted_values'>;

/** Gives each column's share of nulls, and those of its values that are worth keeping and look neither personal nor secret. */
export function profileOf(table: ProfiledTable, sample: Sample, larger?: LargerSample): Profile {
  const columns = [...sample].flatMap(([column, firstCells]): ColumnProfile[] => {
    const cells = larger?.first.get(column) ?? firstCells;
    if (cells.length === 0) return [];
    const null_share = Number((cells.filter((cell) => cell === null).length / cells.length).toFixed(3));
    return [{ column, null_share, ...valuesToKeep(table, column, cells, larger?.later?.get(column)) }];
  });
  const rows = [...(larger?.first ?? sample).values()][0]?.length ?? 0;
  return { taken_at: new Date().toISOString(), rows, columns: withinLimit(columns) };
}

/** Whether more of a column is worth reading. One that is empty so far may have been added after the first rows. */
export function mayHaveValues(table: ProfiledTable, column: string, cells: Cells): boolean {
  if (cells.every((cell) => cell === null)) return !isPrivateColumn(table, column);
  return Object.keys(valuesToKeep(table, column, cells)).length > 0;
}

function valuesToKeep(table: ProfiledTable, column: string, cells: Cells, later: Cells = []): KeptValues {
  const filled = [...cells, ...later].filter((cell) => cell !== null);
  const counts = new Map<string | undefined, number>();
  for (const cell of filled) counts.set(cell, (counts.get(cell) ?? 0) + 1);
  const texts = [...counts.keys()].filter(
    (value): value is string => value !== undefined && value.length < SAMPLE_CHARS,
  );
  if (texts.length === 0 || isPrivateColumn(table, column)) return {};

  const repeats = filled.length >= MIN_REPEATS * counts.size;
  if (repeats && texts.length === counts.size && texts.length <= MAX_LISTED)
    return texts.some(isPrivateValue) || areNamesOfPeople(texts) ? {} : { values: texts.sort() };

  const name = inWords(column);
  const isNamed = holdsNames(table, name, texts);
  const isLookup = isNamed && Math.max(cells.length, table.rows ?? 0) < LOOKUP_ROWS;
  const isCategory = repeats ? isNamed || !FREE_TEXT_OR_ID.test(name) : CATEGORY_COLUMN.test(name) && isNamed;
  if (!isLookup && !isCategory) return {};

  const harmless = texts.filter((value) => !isPrivateValue(value));
  if (harmless.length < (1 - MAX_PRIVATE_SHARE) * texts.length || areNamesOfPeople(texts)) return {};
  const phrases = harmless.filter((value) => /\p{L}/u.test(value) && wordsOf(value).length <= MAX_VALUE_WORDS);
  if (phrases.length < counts.size / 2) return {};
  const frequency = (value: string): number => counts.get(value) ?? 0;
  const frequent = phrases.filter((value) => isNamed || frequency(value) >= MIN_REPEATS);
  frequent.sort((a, b) => frequency(b) - frequency(a));
  return frequent.length > 0
    ? { unlisted_values: frequent.slice(0, isLookup ? LOOKUP_ROWS : MAX_FREQUENT).sort() }
    : {};
}

/** Whether a column names things, such as countries or products. `column` is in words. */
function holdsNames(table: TableNames, column: string, values: string[]): boolean {
  const tableName = inWords(table.name);
  if (CATEGORY_COLUMN.test(column)) return true;
  if (listsKinds(table.name) && /(?:code|description)$/.test(column)) return true;
  if (CODE_COLUMN.test(column))
    return !SENSITIVE_TABLE.test(tableName) && values.every((value) => SHORT_CODE.test(value));
  if (SENSITIVE_TABLE.test(tableName) && !CATEGORY_COLUMN.test(tableName.replace(/ ?codes?$/, ''))) return false;
  return NAME_COLUMN.test(column) || (stemmer(column) === stemmer(tableName) && !holdsPeople(table));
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
