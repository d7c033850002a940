import type { JoinLine, Snippet } from './snippet.js';

/**
 * The joins between the tables of a text. In a warehouse nearly any two tables have been joined once, so a rare join is
 * shown only where nothing else connects its tables. The tables `withAllKeys` show every join, and their declared keys
 * that lead out of the text.
 */
export function joinsToShow(snippets: Snippet[], withAllKeys: ReadonlySet<string>): Set<JoinLine> {
  const all = snippets.flatMap(({ path, joins = [] }) => joins.map((join) => ({ path, join })));
  all.sort((a, b) => (b.join.rareShare ?? 1) - (a.join.rareShare ?? 1));
  const connected = new Map(snippets.map(({ path }) => [path, [path]]));
  const shown = new Set<JoinLine>();
  for (const { path, join } of all) {
    const [own = [], other] = [connected.get(path), connected.get(join.target)];
    if (!other) {
      if (join.isDeclared && withAllKeys.has(path)) shown.add(join);
    } else if (own === other) {
      if (join.rareShare === undefined || withAllKeys.has(path)) shown.add(join);
    } else {
      shown.add(join);
      own.push(...other);
      for (const member of other) connected.set(member, own);
    }
  }
  return shown;
}
