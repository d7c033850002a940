import { NODES } from '../src/ask/graph.js';

export const ASK_FILE = new URL('../docs/ask.md', import.meta.url);

/** The page with its Mermaid block drawn anew from the graph. */
export function withDiagram(page: string): string {
  const edges = Object.entries(NODES).flatMap(([name, { edges }]) =>
    // `end` is a keyword in Mermaid.
    Object.entries(edges).map(
      ([next, when]) => `  ${name} -->${when ? `|"${when}"|` : ''} ${next === 'end' ? 'result' : next}`,
    ),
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
