// Reads the values of key columns. Each read is bounded by a number of rows or served by an index.
import type { Column } from '../../model/entry.js';
import { isNumber, isUnique, uniqueKeys } from '../../model/joins/columns.js';
import type { Table } from '../../model/joins/inferred-join.js';
import { SAMPLE_ROWS, type Sample } from '../../model/profile.js';
import type { Source } from '../../model/source.js';
import type { KeyValues } from './verdict.js';

/** No read goes past this many rows. Only a unique index can tell what a larger target has. */
const MAX_ROWS = 10_000;
/** This many of the sampled values are looked up in a large target. */
const LOOKED_UP = 100;
/** How many targets' values are kept in memory, for the next tables that point at them. */
const KEPT_TARGETS = 50;
const SEPARATOR = '\0';

const NUMBER_TYPE = /^u?(?:tiny|small|medium|big|huge)?int(?:eger|\d)?\b|^(?:numeric|decimal|number)\b/i;

/** The types that hold only values of one form, with every spelling that a cast would accept. */
const FORMS: [type: RegExp, value: RegExp][] = [
  [NUMBER_TYPE, /^[-+]?[\d.]+(?:e[-+]?\d+)?$/i],
  [/^uuid$/i, /^\{?(?:[\da-f]-?){32}\}?$/i],
];

/** The types whose index serves a comparison with a literal, and the values that such a literal may have. */
const LITERALS: [type: RegExp, value: RegExp][] = [
  [NUMBER_TYPE, /^-?\d{1,18}$/],
  [/^uuid$/i, /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i],
  [/^(?:n?(?:var)?char|text\b)/i, /^[\w .:@/+-]{0,80}$/],
];

export type KeySource = Pick<Source, 'firstKeys' | 'lastKeys' | 'matchingKeys'>;

/** Gives the values that some rows have in any of the columns that were read. */
export type ValuesOf = (columns: string[]) => KeyValues;

export class KeySampler {
  private readonly targets = new Map<string, Promise<KeyValues>>();

  constructor(private readonly source: KeySource) {}

  /** Reads the first rows once, for all of a table's joins. */
  async firstRows(table: Table, names: string[]): Promise<ValuesOf> {
    const sample = await this.read(table, names, SAMPLE_ROWS);
    return (columns) => keyValues(table, columns, sample, SAMPLE_ROWS);
  }

  /** Like `firstRows`, for the last rows. Where the engine can't find those without a scan, it reads further on instead. */
  async laterRows(table: Table, names: string[]): Promise<ValuesOf> {
    // The login may lack the right to read the primary key.
    const last = await this.source
      .lastKeys?.(table.path, columnsOf(table, names), table.table.primary_key)
      .catch(() => undefined);
    const read = last ?? (await this.read(table, names, MAX_ROWS));
    const sample = new Map([...read].map(([name, values]) => [name, values.slice(-SAMPLE_ROWS)]));
    return (columns) => ({ ...keyValues(table, columns, sample, SAMPLE_ROWS), extent: 'some' });
  }

  /** The two sides to compare: the sampled values, or as many as could be looked up, and the target's. */
  async withTarget(sampled: KeyValues, target: Table, names: string[]): Promise<[KeyValues, KeyValues]> {
    const first = await this.firstKeys(target, names, MAX_ROWS);
    if (first.extent === 'all') return [sampled, first];
    const columns = columnsOf(target, names);
    const isImpossible = impossibleIn(columns, first);
    // Such values miss without a look-up, however large the target is.
    const impossible = sampled.values.filter(isImpossible);
    if (impossible.length > sampled.values.length / 2)
      return [
        { ...sampled, values: impossible },
        { ...first, values: [], extent: 'matching' },
      ];

    const canLookUp = uniqueKeys(target).some((key) => `${key.toSorted()}` === `${names.toSorted()}`);
    const compared = spread(sampled.values.filter((value) => isImpossible(value) || hasLiteral(value, columns)));
    const sought = compared.filter((value) => !isImpossible(value)).map((value) => value.split(SEPARATOR));
    const sample = canLookUp && sought.length > 0 && (await this.source.matchingKeys?.(target.path, columns, sought));
    if (!sample) return [sampled, first];
    return [
      { ...sampled, values: sampled.values.filter((value) => compared.includes(value)) },
      { ...keyValues(target, names, sample, SAMPLE_ROWS), extent: 'matching' },
    ];
  }

  private firstKeys(table: Table, columns: string[], rows: number): Promise<KeyValues> {
    const key = [table.path, ...columns].join(SEPARATOR);
    const values =
      this.targets.get(key) ??
      this.read(table, columns, rows).then((sample) => keyValues(table, columns, sample, rows));
    // A map keeps its order, so the first target is the one that was used longest ago.
    this.targets.delete(key);
    this.targets.set(key, values);
    for (const oldest of [...this.targets.keys()].slice(0, -KEPT_TARGETS)) this.targets.delete(oldest);
    return values;
  }

  private async read(table: Table, names: string[], rows: number): Promise<Sample> {
    return (await this.source.firstKeys?.(table.path, columnsOf(table, names), rows)) ?? new Map();
  }
}

function columnsOf({ table }: Table, names: string[]): Column[] {
  return names.flatMap((name) => table.columns.find((column) => column.name === name) ?? []);
}

function keyValues(table: Table, names: string[], sample: Sample, limit: number): KeyValues {
  const [first = [], ...others] = columnsOf(table, names).map((column) => {
    // A sample says of bytes only whether they are null.
    if (/binary/i.test(column.type)) return [];
    const padding = isNumber(column) ? /\.0*$/ : / +$/;
    return (sample.get(column.name) ?? []).map((value) => value?.replace(padding, ''));
  });
  const rows = first.map((value, at) => [value, ...others.map((values) => values[at])]);
  return {
    values: rows.filter((row) => !row.includes(undefined)).map((row) => row.join(SEPARATOR)),
    extent: rows.length < limit ? 'all' : 'some',
    isUnique: isUnique(table, names),
  };
}

/** Returns the test for a value that these columns can't hold, such as `in_9f` for an integer. */
function impossibleIn(columns: Column[], known: KeyValues): (value: string) => boolean {
  const forms = columns.map(({ type }) => FORMS.find(([pattern]) => pattern.test(type))?.[1]);
  const isImpossible = (value: string): boolean =>
    value !== '' && value.split(SEPARATOR).some((part, at) => forms[at]?.test(part.trim()) === false);
  // In SQLite, a column of any type may hold text.
  return known.values.some(isImpossible) ? () => false : isImpossible;
}

function hasLiteral(value: string, columns: Column[]): boolean {
  const parts = value.split(SEPARATOR);
  return columns.every(({ type }, at) => LITERALS.find(([pattern]) => pattern.test(type))?.[1].test(parts[at] ?? ''));
}

/** Distinct values from all over the sample, since its first rows are the likeliest to point at rows that have been deleted. */
function spread(values: string[]): string[] {
  const distinct = [...new Set(values)];
  const step = Math.ceil(distinct.length / LOOKED_UP);
  return distinct.filter((_, at) => at % step === 0);
}
