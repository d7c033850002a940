// Reads the values of key columns. Each read is bounded by a number of rows or served by an index.
import type { Column } from '../../model/entry.js';
import { isNumber, isUnique, uniqueKeys } from '../../model/joins/columns.js';
import type { Table } from '../../model/joins/inferred-join.js';
import { SAMPLE_ROWS, type Sample } from '../../model/profile.js';
import type { Source } from '../../model/source.js';
import type { KeyValues } from './verdict.js';

/** A target's keys are read up to this many rows. Past that, only a unique index can tell what it has. */
const TARGET_ROWS = 10_000;
/** This many of the sampled values are looked up in a large target. */
const LOOKED_UP = 100;
/** How many targets' values are kept in memory, for the next tables that point at them. */
const KEPT_TARGETS = 50;
const SEPARATOR = '\0';

/** The types whose index serves a comparison with a literal, and the values that such a literal may have. */
const LITERALS: [type: RegExp, value: RegExp][] = [
  [/^u?(?:tiny|small|medium|big|huge)?int(?:eger|\d)?\b|^(?:numeric|decimal|number)\b/i, /^-?\d{1,18}$/],
  [/^uuid$/i, /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i],
  [/^(?:n?(?:var)?char|text\b)/i, /^[\w .:@/+-]{0,80}$/],
];

export type KeySource = Pick<Source, 'firstKeys' | 'matchingKeys'>;

export class KeySampler {
  private readonly targets = new Map<string, Promise<KeyValues>>();

  constructor(private readonly source: KeySource) {}

  /** Reads the first rows once, and returns the function that gives their values for any of these columns. */
  async firstRows(table: Table, names: string[]): Promise<(columns: string[]) => KeyValues> {
    const sample = await this.read(table, names, SAMPLE_ROWS);
    return (columns) => keyValues(table, columns, sample, SAMPLE_ROWS);
  }

  /** The two sides to compare: the sampled values, or as many as could be looked up, and the target's. */
  async withTarget(sampled: KeyValues, target: Table, columns: string[]): Promise<[KeyValues, KeyValues]> {
    const first = await this.firstKeys(target, columns, TARGET_ROWS);
    const canLookUp =
      first.extent === 'some' && uniqueKeys(target).some((key) => `${key.toSorted()}` === `${columns.toSorted()}`);
    const sought = canLookUp ? valuesToLookUp(sampled, columnsOf(target, columns)) : [];
    if (sought.length === 0) return [sampled, first];
    const matching = sought.map((value) => value.split(SEPARATOR));
    const sample = await this.source.matchingKeys?.(target.path, columnsOf(target, columns), matching);
    if (!sample) return [sampled, first];
    return [
      { ...sampled, values: sampled.values.filter((value) => sought.includes(value)) },
      { ...keyValues(target, columns, sample, SAMPLE_ROWS), extent: 'matching' },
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

/** Spread over the sample, since its first rows are the likeliest to point at rows that have been deleted. */
function valuesToLookUp({ values }: KeyValues, columns: Column[]): string[] {
  const patterns = columns.map(({ type }) => LITERALS.find(([pattern]) => pattern.test(type))?.[1]);
  const distinct = [...new Set(values)].filter((value) =>
    value.split(SEPARATOR).every((part, at) => patterns[at]?.test(part)),
  );
  const step = Math.ceil(distinct.length / LOOKED_UP);
  return distinct.filter((_, at) => at % step === 0);
}
