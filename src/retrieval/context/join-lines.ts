import type { StoredLink } from '../../adapters/store/links.js';
import type { StoredEntry } from '../../adapters/store/reader.js';
import type { ForeignKey } from '../../model/entry.js';
import type { InferredJoin } from '../../model/joins/inferred-join.js';
import { sourceOf } from '../../model/paths.js';
import type { Dialect } from '../../sql/dialect.js';
import type { Notation } from './notation.js';
import type { JoinLine } from './snippet.js';
import { spelled, tableName } from './sql-names.js';

/** The inferred joins among a table's links that are likely to be right. */
export function inferredKeysOf(links: StoredLink[]): Omit<InferredJoin, 'source'>[] {
  return links.flatMap(({ target, inference }) => (inference?.confidence === 'high' ? { ...inference, target } : []));
}

/** A line for each declared key of the table, and then for each inferred one. */
export function joinLines(entry: StoredEntry, links: StoredLink[], notation: Notation, dialect?: Dialect): JoinLine[] {
  const lineOf = (key: ForeignKey, remark = ''): JoinLine => ({
    target: key.target,
    text: notation.join(joinCondition(entry, key, dialect) + remark),
    isDeclared: remark === '',
  });
  const declared = entry.table?.foreign_keys ?? [];
  const inferred = inferredKeysOf(links);
  return [...declared.map((key) => lineOf(key)), ...inferred.map((key) => lineOf(key, remarkOn(key)))];
}

/** A join is expected to find one row. One that finds several repeats rows, and so inflates sums. */
function remarkOn({
  origin,
  cardinality,
  needs_cast,
}: Pick<InferredJoin, 'origin' | 'cardinality' | 'needs_cast'>): string {
  const notes = [
    origin === 'queries' ? 'observed' : 'inferred',
    cardinality?.endsWith('-many') && cardinality,
    needs_cast && 'needs a cast',
  ];
  return ` (${notes.filter(Boolean).join(', ')})`;
}

function joinCondition(entry: StoredEntry, { columns, target, target_columns }: ForeignKey, dialect?: Dialect): string {
  const isAcrossSources = sourceOf(target) !== sourceOf(entry.path);
  const qualified = (path: string, column = ''): string => {
    const source = isAcrossSources ? `${spelled(sourceOf(path), dialect)}.` : '';
    return `${source}${tableName(path, entry, dialect)}.${spelled(column, dialect)}`;
  };
  return columns
    .map((column, at) => `${qualified(entry.path, column)} = ${qualified(target, target_columns[at])}`)
    .join(' AND ');
}
