import { graphlib, layout } from '@dagrejs/dagre';
import { type ReactNode, useId } from 'react';
import type { Kind } from '../../src/core/entry.js';
import { groupBy } from '../../src/core/records.js';
import { shorten } from '../../src/text/wording.js';
import { entryHref } from '../data/route.js';

/** The labels are in a fixed-width font. */
const CHAR_WIDTH = 7.3;
const MAX_CHARS = 36;
const NODE_HEIGHT = 28;

interface DiagramProps {
  label: string;
  centre: string;
  nodes: { path: string; kind: Kind; title: string }[];
  edges: { source: string; target: string; label?: string; isDashed?: boolean }[];
}

export default function Diagram({ label, centre, nodes, edges }: DiagramProps): ReactNode {
  const arrow = useId();
  const graph = new graphlib.Graph({ multigraph: true }).setGraph({
    rankdir: 'LR',
    nodesep: 10,
    edgesep: 8,
    ranksep: 44,
    marginx: 8,
    marginy: 8,
  });
  for (const { path, title } of nodes)
    graph.setNode(path, { width: shorten(title, MAX_CHARS).length * CHAR_WIDTH + 22, height: NODE_HEIGHT });
  const lines = [
    ...groupBy(edges, ({ source, target, isDashed }) => JSON.stringify([source, target, isDashed])),
  ].flatMap(([name, alike]) =>
    alike.slice(0, 1).map((edge) => ({
      ...edge,
      name,
      label: shorten([...new Set(alike.flatMap(({ label }) => label ?? []))].join(', '), MAX_CHARS),
    })),
  );
  for (const { source, target, name, label } of lines)
    graph.setEdge(source, target, { width: label.length * CHAR_WIDTH, height: label ? 14 : 0, labelpos: 'c' }, name);
  layout(graph);
  const { width, height } = graph.graph();

  return (
    <section className="diagram" aria-label={label}>
      {/* biome-ignore lint/a11y/noSvgWithoutTitle: a title would be the tooltip of all of it */}
      <svg width={width} height={height}>
        <marker id={arrow} viewBox="0 0 8 8" refX="8" refY="4" markerWidth="7" markerHeight="7" orient="auto">
          <path d="M0 0L8 4L0 8z" />
        </marker>
        {lines.map(({ source, target, name, label, isDashed }) => {
          const { points, x: labelX, y: labelY } = graph.edge(source, target, name);
          return (
            <g key={name} className="edge">
              <polyline
                points={points.map(({ x, y }: { x: number; y: number }) => `${x},${y}`).join(' ')}
                markerEnd={`url(#${arrow})`}
                strokeDasharray={isDashed ? '5 4' : undefined}
              />
              {label && (
                <text x={labelX} y={labelY}>
                  {label}
                </text>
              )}
            </g>
          );
        })}
        {nodes.map(({ path, kind, title }) => {
          const { x, y, width } = graph.node(path);
          return (
            <a key={path} href={entryHref(path)} data-tone={kind} aria-current={path === centre ? 'page' : undefined}>
              <title>{path}</title>
              <rect x={x - width / 2} y={y - NODE_HEIGHT / 2} width={width} height={NODE_HEIGHT} rx="6" />
              <text x={x} y={y}>
                {shorten(title, MAX_CHARS)}
              </text>
            </a>
          );
        })}
      </svg>
    </section>
  );
}
