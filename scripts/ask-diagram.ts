import { NODES } from '../src/ask/graph.js';

export const ASK_FILE = new URL('../docs/ask.md', import.meta.url);

/** Returns the page with its Mermaid diagram regenerated from the graph. */
export function withDiagram(page: string): string {
  const edges = Object.entries(NODES).flatMap(([name, { edges }]) =>
    Object.entries(edges).map(([next, condition]) => {
      const label = condition ? `|"${condition}"|` : '';
      // `end` is a keyword in Mermaid.
      return `  ${name} -->${label} ${next === 'end' ? 'result' : next}`;
    }),
  );
  const diagram = [
    '```mermaid',
    'flowchart TD',
    '  question([question]) --> get_schema',
    ...edges,
    '  result([result])',
    '```',
  ];
  return page.replace(/```mermaid.*?```/s, diagram.join('\n'));
}
