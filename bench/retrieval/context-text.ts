// Reads the text of `get_context` as an agent would, to tell whether it has all that a question needs.
import type { Labels } from './gold-labels.js';
import type { Question } from './sets.js';

/** What the text lacks: entries and `table.column` by their ids, and joins as `a = b`. */
export function missingFrom(text: string, question: Question, idOf: (path: string) => string): string[] {
  const bodies = bodiesOf(text.replace(/["`]/g, ''), idOf);
  const hasColumn = (id: string): boolean => {
    const dot = id.lastIndexOf('.');
    const column = id.slice(dot + 1);
    const items =
      bodies
        .get(id.slice(0, dot))
        ?.toLowerCase()
        .split(/\n {2}|, /) ?? [];
    return items.some((item) => item === column || item.startsWith(`${column} `));
  };

  const joinLines = text.split('\n').filter((line) => line.startsWith('join '));
  const equalities = joinLines.flatMap((line) => [...line.replace(/["`]/g, '').matchAll(/(\S+) = (\S+)/g)]);
  const joins = new Set(equalities.map(([, left = '', right = '']) => pairKey(left, right)));
  return [
    ...question.relevant.filter((id) => !bodies.has(id)),
    ...(question.columns ?? []).filter((id) => !hasColumn(id)),
    ...(question.joins ?? []).filter(([a, b]) => !joins.has(pairKey(a, b))).map((pair) => pair.join(' = ')),
  ];
}

/** The values that the text shows under none of the tables that hold them. */
export function missingValues(
  text: string,
  values: Labels['values'],
  idOf: (path: string) => string,
): Labels['values'] {
  const bodies = bodiesOf(text, idOf);
  return values.filter(
    (places) => !places.some(([table, spelling]) => bodies.get(table)?.includes(`'${spelling.replaceAll("'", "''")}'`)),
  );
}

/** The indented lines of each entry, by its id. */
function bodiesOf(text: string, idOf: (path: string) => string): Map<string, string> {
  const bodies = new Map<string, string>();
  for (const [, path = '', body = ''] of text.matchAll(/^([^\s#]+\/\S+).*((?:\n {2}.*)*)/gm))
    bodies.set(idOf(path), `${bodies.get(idOf(path)) ?? ''}${body}`);
  return bodies;
}

function pairKey(...columns: string[]): string {
  return columns
    .map((column) => column.toLowerCase().split('.').slice(-2).join('.'))
    .sort()
    .join(' ');
}
