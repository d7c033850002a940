import type { Entry, Metadata, TableSchema } from '../../model/entry.js';
import { anchorKey, pathKey, type Reference } from '../../model/references.js';
import { hashOf } from '../../support/hash.js';

/** These change with the rows: how often a sample has a field, and how many partitions there are. */
const UNHASHED = new Set(['presence', 'children']);

export interface TableFacts {
  path: string;
  name: string;
  /** Such as `table` or `view`. */
  type: string;
  description?: string;
  metadata: Metadata;
  table: TableSchema;
  /** Why a part of it could not be read. */
  problem?: string;
  /** Set if the problem only says how it was read, and may have no cure. */
  severity?: 'warning';
}

/** The entry for a table of any engine. */
export function tableEntry(facts: TableFacts): Entry {
  const { path, name, type, description, metadata, table, problem, severity } = facts;
  const columnLines = table.columns.map(({ name, description, labels }) => {
    const notes = [description, labels?.join(', ')].filter(Boolean);
    return notes.length > 0 ? `${name} (${notes.join('; ')})` : name;
  });
  return {
    path,
    kind: 'table',
    title: name,
    type,
    description,
    tags: [],
    hash: hashOf(JSON.stringify(facts, (key, value) => (UNHASHED.has(key) ? undefined : value))),
    metadata,
    parseStatus: problem ? 'partial' : 'ok',
    parseErrors: problem ? [{ message: problem, ...(severity && { severity }) }] : [],
    table,
    passages: [{ text: columnLines.join(', ') }],
    keywords: [],
    sqlTexts: table.definition ? [{ sql: table.definition }] : undefined,
    names: [{ key: pathKey(path), rank: 0 }],
    anchors: table.columns.map((column) => anchorKey(column.name)),
    references: table.foreign_keys.map(
      ({ columns, target }): Reference => ({
        relation: 'foreign_key',
        written: JSON.stringify(columns),
        expected: target,
        readings: [{ key: pathKey(target) }],
      }),
    ),
  };
}
