import type UPlot from 'uplot';
import { DAY_MS } from '../../time/clock.ts';
import { Zone } from '../../time/zone.ts';
import type { ChartAnswer } from '../answers.ts';
import type { Span } from '../spans.ts';
import type { Panel } from './panels.ts';
import { ticksOf, tickText } from './period-text.ts';
import { t } from './translate.ts';
import { amount, numberText, timeText, UNKNOWN } from './words.ts';

const FONT = '12px system-ui, sans-serif';
const MARK_PX = 4;
const NARROW_PX = 700;
/** The style sheet has these two as well, to line the picked moment up with the plot. */
const AXIS_PX = 44;
const MARGIN_PX = 16;

export interface ShownChart {
  chart: ChartAnswer;
  span: Span;
  timezone: string;
}

type Colours = (property: string) => string;

export function optionsOf(
  panel: Panel,
  { chart, span, timezone }: ShownChart,
  holder: HTMLElement,
): UPlot.Options {
  const colour: Colours = (property) => getComputedStyle(holder).getPropertyValue(property).trim();
  const axis = {
    stroke: colour('--muted'),
    font: FONT,
    grid: { stroke: colour('--line'), width: 1 },
    ticks: { show: false },
  };
  const isDaily = chart.stepSeconds * 1000 >= DAY_MS;
  return {
    width: holder.clientWidth,
    height: panel.height,
    padding: [8, MARGIN_PX, 0, 0],
    cursor: { y: false, drag: { x: false, y: false }, sync: { key: 'history' } },
    legend: {
      markers: { dash: (_, series) => (panel.lines[series - 1]?.style === 'dotted' ? 'dotted' : 'solid') },
    },
    scales: {
      x: { time: false, range: [Date.parse(chart.from), Date.parse(chart.to)] },
      y: {
        range: (_, min, max) => [
          Math.min(0.95 * (min ?? Infinity), panel.range[0]),
          Math.max(1.03 * max, panel.range[1]),
        ],
      },
    },
    axes: [
      {
        ...axis,
        size: 28,
        grid: { show: false },
        splits: (plot, _, fromWallMs, toWallMs) =>
          ticksOf(span, { fromWallMs, toWallMs }, new Zone(timezone), plot.width < NARROW_PX),
        values: (_, ticks) => ticks.map((tick) => tickText(span, tick, timezone)),
      },
      { ...axis, size: AXIS_PX, space: 20, values: (_, ticks) => ticks.map((tick) => numberText(tick)) },
    ],
    series: [
      {
        label: t('time'),
        value: (_, wallMs) => (wallMs ? timeText(wallMs, timezone, isDaily ? 'date' : 'moment') : UNKNOWN),
      },
      ...panel.lines.map(
        (line): UPlot.Series => ({
          label: line.label,
          stroke: colour(line.colour),
          width: line.style === 'solid' ? 2 : 1.5,
          dash: line.style === 'dotted' ? [2 * devicePixelRatio, 2 * devicePixelRatio] : undefined,
          fill: line.style === 'filled' ? `${colour(line.colour)}40` : undefined,
          points: {
            show: false,
            size: 4,
            filter: (_, __, ___, gaps) => (gaps ? loneIndexes(line.values) : null),
          },
          value: (_, value) => amount(value, panel.unit, panel.decimals),
        }),
      ),
    ],
    hooks: {
      drawClear: [(plot) => shadeTimetable(plot, chart, colour)],
      draw: [
        (plot) => drawLimits(plot, panel, chart, colour),
        (plot) => panel.marksMoves && markMoves(plot, chart, colour),
      ],
    },
  };
}

/** A value between two gaps makes no line, so it needs a dot. */
function loneIndexes(values: (number | null)[]): number[] {
  const isThere = (index: number): boolean => typeof values[index] === 'number';
  return [...values.keys()].filter((index) => isThere(index) && !isThere(index - 1) && !isThere(index + 1));
}

function shadeTimetable(plot: UPlot, { inUse }: ChartAnswer, colour: Colours): void {
  const xOf = (time: string): number => plot.valToPos(Date.parse(time), 'x', true);
  plot.ctx.save();
  plot.ctx.fillStyle = colour('--in-use');
  for (const [from, to] of inUse ?? [])
    plot.ctx.fillRect(xOf(from), plot.bbox.top, xOf(to) - xOf(from), plot.bbox.height);
  plot.ctx.restore();
}

function drawLimits(plot: UPlot, { limits }: Panel, chart: ChartAnswer, colour: Colours): void {
  const { ctx } = plot;
  const xOf = (time: string): number => plot.valToPos(Date.parse(time), 'x', true);
  ctx.save();
  ctx.strokeStyle = colour('--muted');
  ctx.lineWidth = devicePixelRatio;
  ctx.setLineDash([6 * devicePixelRatio, 4 * devicePixelRatio]);
  for (const limit of limits) {
    const segments = chart.limits.map(({ from, [limit]: value }, index) => {
      const to = chart.limits[index + 1]?.from ?? chart.to;
      return value === null ? '' : `M${xOf(from)} ${plot.valToPos(value, 'y', true)}H${xOf(to)}`;
    });
    ctx.stroke(new Path2D(segments.join('')));
  }
  ctx.restore();
}

function markMoves(plot: UPlot, { windowMoves }: ChartAnswer, colour: Colours): void {
  const size = MARK_PX * devicePixelRatio;
  plot.ctx.save();
  plot.ctx.fillStyle = colour('--text');
  for (const [index, count] of windowMoves.entries()) {
    const x = plot.valToPos(plot.data[0][index] ?? 0, 'x', true);
    if (count > 0)
      plot.ctx.fill(new Path2D(`M${x - size} ${plot.bbox.top}h${2 * size}l${-size} ${1.5 * size}z`));
  }
  plot.ctx.restore();
}
