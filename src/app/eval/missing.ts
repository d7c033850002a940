// Reads the text of `get_context` as an agent would. What was chosen but cut for the budget counts as missing.
import { namesOfPath } from '../../model/paths.js';
import type { Needs, TableColumn } from './needs.js';

export interface Missing {
  tables: string[];
  /** As `path#column`. Those of a missing table are not listed. */
  columns: string[];
  /** As `table.column = table.column`. */
  joins: string[];
}

/** A column's values, or an innermost pair of brackets around its check or description. */
const REMARK = /\{'.*?['…]\}|\([^()]*\)|\[[^[\]]*\]/g;

export function missingFrom(text: string, needs: Needs): Missing {
  const lines = text.split('\n');
  const columnLines = new Map(needs.tables.map((path) => [path, columnLineOf(lines, path)]));
  const isShown = ({ path }: Pick<TableColumn, 'path'>): boolean => columnLines.get(path) !== undefined;
  const joinLines = lines.filter((line) => line.startsWith('join ')).map(unquoted);
  const hasJoin = (left: TableColumn, right: TableColumn): boolean => {
    const equality = new RegExp(`[ .]${escaped(dotted(left))} = (?:\\S*\\.)?${escaped(dotted(right))}(?: |$)`);
    return joinLines.some((line) => equality.test(line));
  };
  const columns = needs.columns.filter(
    (needed) => isShown(needed) && !listsColumn(columnLines.get(needed.path) ?? '', needed.column),
  );
  const joins = needs.joins.filter(([a, b]) => isShown(a) && isShown(b) && !hasJoin(a, b) && !hasJoin(b, a));
  return {
    tables: needs.tables.filter((path) => !isShown({ path })),
    columns: [...new Set(columns.map(({ path, column }) => `${path}#${column}`))],
    joins: [...new Set(joins.map((pair) => pair.map(dotted).sort().join(' = ')))],
  };
}

/** A table starts a line with its path, and the line below lists its columns. */
function columnLineOf(lines: string[], path: string): string | undefined {
  const at = lines.findIndex((line) => line === path || line.startsWith(`${path} `));
  if (at < 0) return undefined;
  return lines[at + 1]?.startsWith('  ') ? lines[at + 1]?.trim() : '';
}

/** A name that occurs only in another column's description or values is not listed. */
function listsColumn(line: string, column: string): boolean {
  const name = escaped(column);
  if (new RegExp(`(?:^|, )(["\`])${name}\\1(?:[ ,]|$)`).test(line)) return true;
  let bare = line;
  for (let before = ''; before !== bare; bare = bare.replace(REMARK, '')) before = bare;
  // A field of a document may have `[]` in its name.
  return new RegExp(`(?:^|, )${escaped(column.replace(REMARK, ''))}(?:[ ,]|$)`).test(bare);
}

function dotted({ path, column }: TableColumn): string {
  return `${namesOfPath(path).at(-1)}.${column}`;
}

function unquoted(line: string): string {
  return line.replace(/["`]/g, '');
}

function escaped(text: string): string {
  return text.replace(/[.*+?^${}()|[\]\\]/g, '\\$&');
}
