import { Graph, layout } from '@dagrejs/dagre';

const CHARACTER_PX = 7.3;
export const BOX_HEIGHT_PX = 28;
export const PLACE_RADIUS_PX = BOX_HEIGHT_PX / 2;
const RATE_WIDTH_PX = 72;

export interface DiagramNode {
  id: string;
  label: string;
  /** A place has them, and is round. */
  tokens?: number;
  isLit?: boolean;
}

export interface Arrow {
  from: string;
  to: string;
  label?: string;
  isLit?: boolean;
}

interface Point {
  x: number;
  y: number;
}

export interface DiagramProps {
  title: string;
  direction: 'LR' | 'TB';
  shapes: DiagramNode[];
  arrows: Arrow[];
}

/** A place's name is on its right, and as much room on its left keeps the circle in the middle. */
export function widthOf({ label, tokens }: DiagramNode): number {
  const labelPx = label.length * CHARACTER_PX;
  return tokens === undefined ? labelPx + 16 : 2 * (PLACE_RADIUS_PX + labelPx);
}

/** Nodes are numbered, so that a name is only ever a label. */
export function laidOut({ direction, shapes, arrows }: DiagramProps): {
  size: Point;
  centres: Point[];
  routes: Point[][];
  labels: Point[];
} {
  const graph = new Graph({ multigraph: true });
  const nodeOf = (id: string): string => String(shapes.findIndex((shape) => shape.id === id));
  graph.setGraph({ rankdir: direction, nodesep: 10, edgesep: 12, ranksep: 36, marginx: 8, marginy: 8 });
  for (const shape of shapes)
    graph.setNode(nodeOf(shape.id), {
      width: widthOf(shape),
      height: BOX_HEIGHT_PX,
    });
  const edges = arrows.map(({ from, to, label }, index) => {
    const edge = {
      labelpos: 'c',
      width: label ? RATE_WIDTH_PX : 0,
      height: label ? 16 : 0,
      x: 0,
      y: 0,
      points: [] as Point[],
    };
    graph.setEdge(nodeOf(from), nodeOf(to), edge, String(index));
    return edge;
  });
  layout(graph);
  const centres: Point[] = shapes.map(({ id }) => graph.node(nodeOf(id)));
  /** The layout ends an arrow at a place's box, which is wider than its circle. */
  const touching = (id: string, end: Point, towards: Point): Point => {
    const index = Number(nodeOf(id));
    const { x, y } = centres[index] as Point;
    if (shapes[index]?.tokens === undefined) return end;
    const share = PLACE_RADIUS_PX / Math.hypot(towards.x - x, towards.y - y);
    return { x: x + (towards.x - x) * share, y: y + (towards.y - y) * share };
  };
  const routes = arrows.map(({ from, to }, index) => {
    const points = edges[index]?.points ?? [];
    const at = (position: number): Point => points.at(position) as Point;
    return [touching(from, at(0), at(1)), ...points.slice(1, -1), touching(to, at(-1), at(-2))];
  });
  return { size: { x: graph.graph().width, y: graph.graph().height }, centres, routes, labels: edges };
}
