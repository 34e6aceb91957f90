import { Graph, layout } from '@dagrejs/dagre';
import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';

const LETTER_PX = 7.3;
const BOX_HEIGHT_PX = 28;
const PLACE_RADIUS_PX = BOX_HEIGHT_PX / 2;
const RATE_WIDTH_PX = 58;
/** Below this its text could not be read, so it scrolls instead. */
const SMALLEST_SCALE = 0.75;

export interface Shape {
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

interface DiagramProps {
  title: string;
  direction: 'LR' | 'TB';
  shapes: Shape[];
  arrows: Arrow[];
}

/** A place's name is on its right, and as much room on its left keeps the circle in the middle. */
function widthOf({ label, tokens }: Shape): number {
  const labelPx = label.length * LETTER_PX;
  return tokens === undefined ? labelPx + 16 : 2 * (PLACE_RADIUS_PX + labelPx);
}

/** Nodes are numbered, so that a name is only ever a label. */
function laidOut({ direction, shapes, arrows }: DiagramProps): {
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

export function Diagram(props: DiagramProps): VNode {
  const { title, shapes, arrows } = props;
  const structure = JSON.stringify([shapes.map(({ id }) => id), arrows.map(({ from, to }) => [from, to])]);
  const { size, centres, routes, labels } = useMemo(() => laidOut(props), [structure, props.direction]);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and a keyboard must be able to do that
    <section class="diagram" tabIndex={0} aria-label={title}>
      <svg
        viewBox={`0 0 ${size.x} ${size.y}`}
        style={{ maxWidth: `${size.x}px`, minWidth: `${SMALLEST_SCALE * size.x}px` }}
      >
        <title>{title}</title>
        <marker
          id="head"
          viewBox="0 0 8 8"
          refX="8"
          refY="4"
          markerWidth="8"
          markerHeight="8"
          markerUnits="userSpaceOnUse"
          orient="auto"
        >
          <path d="M0 0 8 4 0 8z" />
        </marker>
        {arrows.map(({ label, isLit }, index) => (
          <g key={index} class={isLit ? 'lit' : undefined}>
            <polyline
              points={routes[index]?.map(({ x, y }) => `${x},${y}`).join(' ')}
              marker-end="url(#head)"
            />
            <text class="halo" x={labels[index]?.x} y={labels[index]?.y}>
              {label}
            </text>
          </g>
        ))}
        {shapes.map((shape, index) => (
          <g
            key={shape.id}
            class={shape.isLit ? 'lit' : undefined}
            transform={`translate(${centres[index]?.x} ${centres[index]?.y})`}
          >
            <Figure {...shape} />
          </g>
        ))}
      </svg>
    </section>
  );
}

function Figure(shape: Shape): VNode {
  const { label, tokens } = shape;
  const width = widthOf(shape);
  if (tokens === undefined) {
    return (
      <>
        <rect x={-width / 2} y={-BOX_HEIGHT_PX / 2} width={width} height={BOX_HEIGHT_PX} rx="4" />
        <text>{label}</text>
      </>
    );
  }
  return (
    <>
      <circle r={PLACE_RADIUS_PX} />
      <text class="tokens">{tokens === 1 ? '●' : tokens || ''}</text>
      <text class="halo beside" x={PLACE_RADIUS_PX + 6} y="3">
        {label}
      </text>
    </>
  );
}
