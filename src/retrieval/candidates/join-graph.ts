export type Neighbours = (paths: string[]) => Promise<[path: string, neighbour: string][]>;

const MAX_HOPS = 8;
/** The most tables whose joins are read for one hop. */
const MAX_FRONTIER = 100;

/** The undirected graph of joins between tables, as far as it has been read from the store. */
export class JoinGraph {
  readonly edges = new Map<string, Set<string>>();
  private readonly expanded = new Set<string>();

  constructor(private readonly readNeighbours: Neighbours) {}

  /** Reads the joins of these tables, unless they have been read already. */
  async expand(paths: string[]): Promise<void> {
    const unread = paths.filter((path) => !this.expanded.has(path));
    if (unread.length === 0) return;
    for (const path of unread) this.expanded.add(path);
    for (const [path, neighbour] of await this.readNeighbours(unread)) this.add(path, neighbour);
  }

  add(path: string, neighbour: string): void {
    this.addEdge(path, neighbour);
    this.addEdge(neighbour, path);
  }

  /** Reads enough to find the join paths between these tables. It searches from every end, so half of the hops are enough. */
  async expandBetween(ends: string[]): Promise<void> {
    const reached = new Set(ends);
    let frontier = ends;
    for (let hops = 0; hops < MAX_HOPS / 2 && frontier.length > 0; hops++) {
      await this.expand(frontier);
      const next = new Set(frontier.flatMap((path) => this.neighboursOf(path)));
      frontier = [...next].filter((path) => !reached.has(path)).slice(0, MAX_FRONTIER);
      for (const path of frontier) reached.add(path);
    }
  }

  /**
   * A breadth-first search that maps each table to its predecessor on a shortest path from `start`.
   * Of paths with the same length, it takes the one through the table with the higher score.
   */
  shortestPaths(start: string, scoreOf: (path: string) => number): Map<string, string> {
    const previous = new Map([[start, start]]);
    let frontier = [start];
    for (let hops = 0; hops < MAX_HOPS; hops++) {
      const next: string[] = [];
      for (const path of frontier.sort((a, b) => scoreOf(b) - scoreOf(a)))
        for (const neighbour of this.neighboursOf(path)) {
          if (previous.has(neighbour)) continue;
          previous.set(neighbour, path);
          next.push(neighbour);
        }
      frontier = next;
    }
    return previous;
  }

  private neighboursOf(path: string): string[] {
    return [...(this.edges.get(path) ?? [])];
  }

  private addEdge(from: string, to: string): void {
    this.edges.set(from, (this.edges.get(from) ?? new Set<string>()).add(to));
  }
}

/** The tables on the way from `end` to the start of `shortestPaths`, without those two. */
export function tablesBetween(previous: Map<string, string>, end: string): string[] {
  const between: string[] = [];
  for (let path = previous.get(end); path && path !== previous.get(path); path = previous.get(path)) between.push(path);
  return between;
}
