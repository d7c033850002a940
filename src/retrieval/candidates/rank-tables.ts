import type { Population } from '../../adapters/store/field-index.js';
import { folderOf } from '../../model/paths.js';
import { groupBy } from '../../support/records.js';
import { type Ranked, rankingOf } from './ranking.js';
import { type Scored, sum } from './bm25f.js';
import { WEIGHTS } from '../weights.js';

/** The best tables, whose joins are followed. */
const EXPLORED = 50;
/** The very best, between which join paths are sought. */
const CONNECTED = 5;
const MAX_HOPS = 8;
/** A longer path is less likely to be the one that is meant. */
const SURE_HOPS = 4;
const SIZE_PENALTY = 0.3;

type Neighbours = (paths: string[]) => Promise<[path: string, neighbour: string][]>;
type Graph = Map<string, Set<string>>;

/** A question is answered by tables together, so each gains from its schema and from the tables that it joins. */
export async function rankTables(
  tables: Scored[],
  populations: Population[],
  neighbours?: Neighbours,
): Promise<Ranked[]> {
  const sizes = new Map(populations.map(({ folder, count }) => [folder, count]));
  const schemas = new Map(
    Array.from(
      groupBy(tables, ({ path }) => folderOf(path)),
      ([folder, own]) => {
        const found = sum(bestWorths(own)) + own.reduce((most, { meaning }) => Math.max(most, meaning), 0);
        // A large schema has most words somewhere.
        return [folder, (WEIGHTS.schema * found) / (sizes.get(folder) ?? 1) ** SIZE_PENALTY];
      },
    ),
  );
  const byPath = new Map(tables.map((table) => [table.path, table]));
  const alone = (path: string): number => (byPath.get(path)?.own ?? 0) + (schemas.get(folderOf(path)) ?? 0);
  const scores = new Map(tables.map(({ path }) => [path, alone(path)]));
  if (!neighbours) return rankingOf(scores);

  const graph: Graph = new Map();
  const explored = new Set<string>();
  const explore = async (paths: string[]): Promise<void> => {
    const fresh = paths.filter((path) => !explored.has(path));
    for (const path of fresh) explored.add(path);
    for (const [a, b] of await neighbours(fresh))
      graph.set(a, (graph.get(a) ?? new Set()).add(b)).set(b, (graph.get(b) ?? new Set()).add(a));
  };
  const best = (count: number): string[] =>
    rankingOf(scores)
      .slice(0, count)
      .map(({ path }) => path);
  await explore(best(EXPLORED));
  for (const [path, joined] of graph) {
    const around = [...joined].flatMap((other) => byPath.get(other) ?? []);
    const own = byPath.get(path)?.worths;
    const completion = sum(bestWorths(around).map((worth, at) => Math.max(0, worth - (own?.[at] ?? 0))));
    const neighbour = around.reduce((most, table) => Math.max(most, table.own), 0);
    scores.set(path, alone(path) + WEIGHTS.neighbour * neighbour + WEIGHTS.completion * completion);
  }

  const ends = best(EXPLORED)
    .filter((path) => graph.has(path))
    .slice(0, CONNECTED);
  const reached = new Set(ends);
  // From both ends, half the way is enough.
  for (let hops = 0, frontier = ends; hops < MAX_HOPS / 2 && frontier.length > 0; hops++) {
    await explore(frontier);
    frontier = [...new Set(frontier.flatMap((path) => [...(graph.get(path) ?? [])]))]
      .filter((path) => !reached.has(path))
      .slice(0, 2 * EXPLORED);
    for (const path of frontier) reached.add(path);
  }
  liftJoinPaths(ends, graph, scores);
  return rankingOf(scores);
}

/** For each word, the most that any of the tables has of it. */
function bestWorths(tables: Scored[]): Float64Array {
  const best = new Float64Array(tables[0]?.worths.length ?? 0);
  for (const { worths } of tables)
    for (let at = 0; at < best.length; at++) best[at] = Math.max(best[at] ?? 0, worths[at] ?? 0);
  return best;
}

function liftJoinPaths(ends: string[], graph: Graph, scores: Map<string, number>): void {
  const before = new Map(scores);
  const scoreOf = (path: string): number => before.get(path) ?? 0;
  for (const [at, start] of ends.entries()) {
    const previous = shortestPaths(start, graph, scoreOf);
    for (const end of ends.slice(at + 1)) {
      const between: string[] = [];
      for (let path = previous.get(end); path && path !== start; path = previous.get(path)) between.push(path);
      const lift = Math.min(1, WEIGHTS.joinPath * Math.min(1, SURE_HOPS / (between.length + 1)));
      for (const path of between)
        scores.set(path, Math.max(scores.get(path) ?? 0, scoreOf(path) + lift * (scoreOf(end) - scoreOf(path))));
    }
  }
}

/** The table before each on a shortest way from `start`. Of equal ways, it takes that through the better table. */
function shortestPaths(start: string, graph: Graph, scoreOf: (path: string) => number): Map<string, string> {
  const previous = new Map([[start, start]]);
  let frontier = [start];
  for (let hops = 0; hops < MAX_HOPS; hops++)
    frontier = frontier
      .sort((a, b) => scoreOf(b) - scoreOf(a))
      .flatMap((path) =>
        [...(graph.get(path) ?? [])].filter((next) => !previous.has(next) && previous.set(next, path)),
      );
  return previous;
}
