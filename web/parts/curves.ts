interface Point {
  x: number;
  y: number;
}

/** By its middle. */
type Box = Point & { width: number };

/** An SVG path, and where its label goes. */
type Curve = Point & { d: string };

const ARROW_ROOM = 8;
const LABEL_ROOM = 16;

/** From the side of one box to the side of another. It is level on both sides of its label, so as to cross no other. */
export function curveThrough(from: Box, { points, width = 0 }: { points: Point[]; width?: number }, to: Box): Curve {
  const { x, y } = points[Math.floor(points.length / 2)] ?? from;
  const way = Math.sign(to.x - from.x);
  // Two lines between the same boxes keep apart.
  const side = (box: Box, sign: number): Point => ({
    x: box.x + (sign * box.width) / 2,
    y: box.y + Math.sign(y - box.y) * Math.min(6, Math.abs(y - box.y)),
  });
  const [start, end] = [side(from, way), side(to, -way)];
  const [before, after] = [
    { x: x - (way * width) / 2, y },
    { x: x + (way * width) / 2, y },
  ];
  const bent = bend(after, { ...end, x: end.x - way * ARROW_ROOM });
  return { d: `M${start.x} ${start.y}${bend(start, before)}M${after.x} ${y}${bent}H${end.x}`, x, y };
}

function bend(from: Point, to: Point): string {
  const half = (from.x + to.x) / 2;
  return `C${half} ${from.y} ${half} ${to.y} ${to.x} ${to.y}`;
}

/** Rises from the top of a box and comes back, under its label. */
export function loopOver(x: number, top: number, height: number): Curve {
  const [rise, reach] = [height - LABEL_ROOM, height / 2.5];
  return { d: `M${x - reach} ${top}v${-rise}h${2 * reach}v${rise}`, x, y: top - rise - LABEL_ROOM / 2 - 2 };
}
