// The links between entries form a graph. This file walks it, `edges.ts` filters its links, and `cycles.ts` finds its
// cycles. How a reference becomes a link is in `model/references.ts`.
import type { StoredLink } from '../../adapters/store/links.js';
import type { LinkReader } from '../../adapters/store/reader.js';
import { distinct, isWithinPage, reachesEntry, withRelations } from './edges.js';

export interface TraverseOptions {
  direction: 'out' | 'in' | 'both';
  relations?: string[];
  maxDepth: number;
  maxNodes: number;
}

export interface Neighbourhood {
  /** Each path with its distance from the start, nearest first. */
  depths: Map<string, number>;
  edges: StoredLink[];
  /** Whether `maxNodes` kept out an entry within `maxDepth`. */
  truncated: boolean;
}

/** Walks breadth first, and returns every edge among the entries that it reached. */
export async function traverse(reader: LinkReader, start: string, options: TraverseOptions): Promise<Neighbourhood> {
  const followed = (links: StoredLink[]): StoredLink[] => withRelations(links, options.relations).filter(reachesEntry);
  const depths = new Map([[start, 0]]);
  let frontier = [start];
  let truncated = false;

  for (let depth = 1; depth <= options.maxDepth && frontier.length > 0 && !truncated; depth++) {
    const targets =
      options.direction === 'in' ? [] : followed(await reader.linksFrom(frontier)).map((link) => link.target);
    const sources =
      options.direction === 'out' ? [] : followed(await reader.linksTo(frontier)).map((link) => link.source);
    const found = [...new Set([...targets, ...sources])].filter((path) => !depths.has(path));
    frontier = found.slice(0, options.maxNodes - depths.size);
    truncated = frontier.length < found.length;
    for (const path of frontier) depths.set(path, depth);
  }

  const inside = followed(await reader.linksFrom([...depths.keys()])).filter(
    (link) => depths.has(link.target) && !isWithinPage(link),
  );
  return { depths, edges: distinct(inside, { byAnchor: false }), truncated };
}
