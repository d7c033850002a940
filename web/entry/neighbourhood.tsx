import { lazy, type ReactNode, useState } from 'react';
import { useOperation } from '../data/api.js';
import { LazyBoundary, Loaded } from '../parts/states.js';

const Diagram = lazy(() => import('../parts/diagram.js'));
const MAX_NODES = 30;

export function Neighbourhood({ path }: { path: string }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <details className="neighbourhood" onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>Neighbourhood in the graph</summary>
      {isOpen && <Graph path={path} />}
    </details>
  );
}

function Graph({ path }: { path: string }): ReactNode {
  return (
    <Loaded query={useOperation('traverse', { start: path, direction: 'both', max_depth: 1, max_nodes: MAX_NODES })}>
      {({ nodes, edges, truncated }) => {
        if (nodes.length < 2) return <p className="muted">It has no links to or from other entries.</p>;
        // Draw only the edges that touch this entry. Edges between its neighbours would clutter the diagram.
        const directEdges = edges.filter(({ source, target }) => (source === path) !== (target === path));
        return (
          <LazyBoundary>
            <Diagram
              label="Diagram of the neighbourhood"
              centre={path}
              nodes={nodes}
              edges={directEdges.map(({ relation, ...ends }) => ({
                ...ends,
                label: relation === 'links_to' ? undefined : relation.replaceAll('_', ' '),
                isDashed: relation === 'inferred_join',
              }))}
            />
            {truncated && <p className="muted">Only the first {MAX_NODES} entries are drawn.</p>}
          </LazyBoundary>
        );
      }}
    </Loaded>
  );
}
