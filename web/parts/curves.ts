interface Point {
  x: number;
  y: number;
}

/** A box, positioned by its centre. */
type Box = Point & { width: number };

/** An SVG path, and where its label goes. */
type Curve = Point & { d: string };

const ARROW_ROOM = 8;
const LABEL_ROOM = 16;

/**
 * Draws an edge from the side of one box to the side of another. The edge is horizontal beside its label, so that it
 * crosses no other label.
 */
export function curveThrough(from: Box, { points, width = 0 }: { points: Point[]; width?: number }, to: Box): Curve {
  const { x, y } = points[Math.floor(points.length / 2)] ?? from;
  const direction = Math.sign(to.x - from.x);
  // Shift each end a little toward the label, so that two edges between the same boxes don't overlap.
  const side = (box: Box, sign: number): Point => ({
    x: box.x + (sign * box.width) / 2,
    y: box.y + Math.sign(y - box.y) * Math.min(6, Math.abs(y - box.y)),
  });
  const start = side(from, direction);
  const end = side(to, -direction);
  const before = { x: x - (direction * width) / 2, y };
  const after = { x: x + (direction * width) / 2, y };
  const bent = bend(after, { ...end, x: end.x - direction * ARROW_ROOM });
  return { d: `M${start.x} ${start.y}${bend(start, before)}M${after.x} ${y}${bent}H${end.x}`, x, y };
}

function bend(from: Point, to: Point): string {
  const half = (from.x + to.x) / 2;
  return `C${half} ${from.y} ${half} ${to.y} ${to.x} ${to.y}`;
}

/** Draws an edge from a box to itself, as a loop on top of the box with the label above. */
export function loopOver(x: number, top: number, height: number): Curve {
  const rise = height - LABEL_ROOM;
  const halfWidth = height / 2.5;
  return { d: `M${x - halfWidth} ${top}v${-rise}h${2 * halfWidth}v${rise}`, x, y: top - rise - LABEL_ROOM / 2 - 2 };
}
