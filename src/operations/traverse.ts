import * as z from 'zod';
import { curatedLinkReader } from '../catalog/links/final-joins.js';
import { traverse as walk } from '../catalog/links/traverse.js';
import { groupBy } from '../support/records.js';
import { lines } from '../support/wording.js';
import { findEntry } from './find-entry.js';
import { pathInput } from './inputs.js';
import { relationsInput } from './links.js';
import { defineOperation } from './operation.js';
import { renderSummary, summarize, summarySchema } from './summary.js';

export const traverse = defineOperation({
  command: 'traverse',
  description:
    'Follow links and foreign keys from an entry, nearest first. Returns the entries and the edges among them.',
  positional: ['start'],
  input: z.strictObject({
    start: pathInput,
    relations: relationsInput,
    direction: z.enum(['out', 'in', 'both']).default('out'),
    max_depth: z.int().min(0).max(100).default(3),
    max_nodes: z.int().min(1).max(1000).default(50),
  }),
  output: z.object({
    nodes: z.array(summarySchema.extend({ depth: z.number() })),
    edges: z.array(z.object({ source: z.string(), target: z.string(), relation: z.string() })),
    truncated: z.boolean(),
  }),

  async run(context, { start, relations, direction, max_depth, max_nodes }) {
    const reader = context.reader();
    const { path } = await findEntry(context, start);
    const { depths, edges, truncated } = await walk(curatedLinkReader(reader), path, {
      relations,
      direction,
      maxDepth: max_depth,
      maxNodes: max_nodes,
    });
    return {
      nodes: (await reader.summaries([...depths.keys()])).map((entry) => ({
        ...summarize(entry),
        depth: depths.get(entry.path) ?? 0,
      })),
      edges: edges.map(({ source, target, relation }) => ({ source, target, relation })),
      truncated,
    };
  },

  // Edges name their targets by number, since paths would make up most of the text.
  render({ nodes, edges, truncated }) {
    const numbers = new Map(nodes.map(({ path }, at) => [path, at + 1]));
    const bySource = groupBy(edges, (edge) => edge.source);
    return lines(
      ...nodes.map((node, at) => {
        const outgoing = [...groupBy(bySource.get(node.path) ?? [], (edge) => edge.relation)].map(
          ([relation, group]) => `; ${relation} ${group.map((edge) => `#${numbers.get(edge.target)}`).join(' ')}`,
        );
        return `#${at + 1} ${renderSummary(node)} depth ${node.depth}${outgoing.join('')}`;
      }),
      truncated && 'More entries are within reach; raise max_nodes to see them.',
    );
  },
});
