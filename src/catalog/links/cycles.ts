import { groupBy } from '../../support/records.js';

/**
 * The strongly connected components that have two or more nodes. It does not recurse, since a chain may be deeper than
 * the stack.
 */
export function cycleGroups(edges: { source: string; target: string }[]): string[][] {
  const forward = groupBy(edges, (edge) => edge.source);
  const backward = groupBy(edges, (edge) => edge.target);

  // Kosaraju's algorithm: order the nodes by when a forward search finishes them, then search backward from the last.
  const seen = new Set<string>();
  const finished: string[] = [];
  const stack = [...forward.keys()].map((node) => ({ node, leaving: false }));
  for (let top = stack.pop(); top; top = stack.pop()) {
    if (top.leaving) finished.push(top.node);
    if (seen.has(top.node)) continue;
    seen.add(top.node);
    stack.push({ node: top.node, leaving: true });
    for (const { target } of forward.get(top.node) ?? []) stack.push({ node: target, leaving: false });
  }

  const groups: string[][] = [];
  for (const root of finished.reverse()) {
    if (!seen.delete(root)) continue;
    const group = [root];
    for (const node of group)
      for (const { source } of backward.get(node) ?? []) if (seen.delete(source)) group.push(source);
    if (group.length > 1) groups.push(group.sort());
  }
  return groups;
}
