import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import {
  BOX_HEIGHT_PX,
  type DiagramNode,
  type DiagramProps,
  laidOut,
  PLACE_RADIUS_PX,
  widthOf,
} from './diagram-layout.ts';

/** Below this scale the text could not be read, so the diagram scrolls instead. */
const MIN_SCALE = 0.75;

export function Diagram(props: DiagramProps): VNode {
  const { title, shapes, arrows } = props;
  const structure = JSON.stringify([shapes.map(({ id }) => id), arrows.map(({ from, to }) => [from, to])]);
  const { size, centres, routes, labels } = useMemo(() => laidOut(props), [structure, props.direction]);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and a keyboard must be able to do that
    <section class="diagram" tabIndex={0} aria-label={title}>
      <svg
        viewBox={`0 0 ${size.x} ${size.y}`}
        style={{ maxWidth: `${size.x}px`, minWidth: `${MIN_SCALE * size.x}px` }}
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

function Figure(shape: DiagramNode): VNode {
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
