import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cycleGroups } from './cycles.js';

test('groups exactly the nodes that reach each other', () => {
  const nodes = [...'abcdefg'];
  const node = fc.constantFrom(...nodes);
  fc.assert(
    fc.property(fc.array(fc.record({ source: node, target: node }), { maxLength: 14 }), (edges) => {
      const reach = (start) => {
        const reached = new Set([start]);
        for (const from of reached) for (const edge of edges) if (edge.source === from) reached.add(edge.target);
        return reached;
      };
      const groups = nodes.map((a) => nodes.filter((b) => reach(a).has(b) && reach(b).has(a)).join(''));
      expect(
        cycleGroups(edges)
          .map((group) => group.join(''))
          .sort(),
      ).toEqual([...new Set(groups)].filter((group) => group.length > 1).sort());
    }),
    { seed: 4, numRuns: 500 },
  );
});

test('takes a cycle longer than the stack', () => {
  const edges = Array.from({ length: 50_000 }, (_, at) => ({ source: `${at}`, target: `${(at + 1) % 50_000}` }));
  expect(cycleGroups(edges).map((group) => group.length)).toEqual([50_000]);
});
