import { queryFailed } from '../../model/database.js';
import type { PinaxError } from '../../model/errors.js';
import type { Use } from './column-uses.js';

const VERBS: Partial<Record<Use['kind'], string>> = {
  sort: 'sorts by',
  extreme: 'orders',
  group: 'groups by',
  compare: 'compares',
  pattern: 'matches',
};

export const USE_INPUTS = 'Do that step on its own engine, with `inputs`: {name: {source, sql}}.';

export const HINTS = {
  cast: 'Or cast it to the type that you mean.',
  collate: 'Or say how to compare it, with COLLATE "binary", COLLATE nocase or COLLATE en.',
  json: 'Or take a value out of it with ->>, and cast that.',
};

/** `cause` completes "because of". */
export function refusal({ kind, column, value }: Use, cause: string, wayOut: string): PinaxError {
  const what = value.isDirect ? column.label : `a value made from ${column.label}`;
  return queryFailed(
    `The query ${VERBS[kind] ?? 'computes with'} ${what}, which DuckDB can't do as ${column.dialect.name} does, because of ${cause}.`,
    `${USE_INPUTS} ${wayOut}`,
  );
}
