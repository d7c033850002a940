import type { StoredLink } from '../../adapters/store/links.js';
import type { StoredEntry } from '../../adapters/store/reader.js';
import type { ForeignKey } from '../../model/entry.js';
import { sourceOf } from '../../model/paths.js';
import type { Dialect } from '../../sql/dialect.js';
import type { Notation } from './notation.js';
import type { JoinLine } from './snippet.js';
import { spelled, tableName } from './sql-names.js';

/** The inferred joins among a table's links that a context may offer. */
export function inferredKeysOf(links: StoredLink[]): ForeignKey[] {
  return links.flatMap(({ target, inference }) => (inference ? { ...inference, target } : []));
}

/** A line for each declared key of the table, and then for each inferred one. */
export function joinLines(entry: StoredEntry, links: StoredLink[], notation: Notation, dialect?: Dialect): JoinLine[] {
  const lineOf = (key: ForeignKey, isDeclared: boolean): JoinLine => ({
    target: key.target,
    text: notation.join(`${joinCondition(entry, key, dialect)}${isDeclared ? '' : ' (inferred)'}`),
    isDeclared,
  });
  const declared = entry.table?.foreign_keys ?? [];
  return [...declared.map((key) => lineOf(key, true)), ...inferredKeysOf(links).map((key) => lineOf(key, false))];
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
