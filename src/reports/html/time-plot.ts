import { DateTime, type DateTimeUnit, Duration } from 'luxon';
import { clamp, roundTo } from '../../common/numbers.ts';
import type { TimeRange } from '../../history/read-history.ts';
import type { Zone } from '../../time/zone.ts';
import type { ReportCriteria } from '../criteria.ts';
import type { Bucket, Trace } from '../trace.ts';
import { html, type Markup } from './markup.ts';

const [WIDTH, HEIGHT] = [720, 190];
const [LEFT, RIGHT, TOP, BOTTOM] = [40, 680, 8, 170];
const MAX_LEVELS = 7;
const LEVEL_STEPS_PPM = [500, 1000, 2000, 5000];
const MAX_TICKS = 9;
const TICK_STEPS: [unit: DateTimeUnit, counts: number[], format: string][] = [
  ['minute', [1, 5, 15, 30], 'HH:mm'],
  ['hour', [1, 3], 'HH:mm'],
  ['hour', [6, 12], 'ccc HH:mm'],
  ['day', [1, 2], 'ccc d MMM'],
  ['week', [1, 2], 'd MMM'],
  ['month', [1, 2, 3, 6], 'MMM yyyy'],
  ['year', [1, 2, 5, 20, 200], 'yyyy'],
];

/** CO2 over the report's period, in use or not: the mean as a line within its range, broken at gaps. */
export function timePlot(trace: Trace, period: TimeRange, terms: ReportCriteria): Markup {
  const { limitPpm, ceilingPpm } = terms.standard;
  const peakPpm = Math.max(...[...trace.buckets.values()].map(({ maxPpm }) => maxPpm));
  const stepPpm =
    LEVEL_STEPS_PPM.find((ppm) => ppm * MAX_LEVELS >= peakPpm) ??
    10 ** Math.ceil(Math.log10(peakPpm / MAX_LEVELS));
  const topPpm = Math.ceil(Math.max(peakPpm, limitPpm) / stepPpm) * stepPpm;
  const along = (share: number, from: number, to: number): number =>
    roundTo(from + clamp(share, 0, 1) * (to - from), 10);
  const x = (wallMs: number): number =>
    along((wallMs - period.fromWallMs) / (period.toWallMs - period.fromWallMs), LEFT, RIGHT);
  const y = (ppm: number): number => along(ppm / topPpm, BOTTOM, TOP);

  const levels = Array.from({ length: topPpm / stepPpm + 1 }, (_, at) => at * stepPpm).map(
    (ppm) =>
      html`<path class="grid" d="M${LEFT} ${y(ppm)}H${RIGHT}"/><text x="${LEFT - 6}" y="${y(ppm) + 4}" text-anchor="end">${ppm}</text>`,
  );
  const ticks = ticksIn(period, terms.zone).map(
    ([wallMs, label]) =>
      html`<path class="grid" d="M${x(wallMs)} ${TOP}V${BOTTOM + 4}"/><text x="${x(wallMs)}" y="${BOTTOM + 16}" text-anchor="middle">${label}</text>`,
  );
  const curves = runsOf(trace).map((run) => {
    const points = (ppmOf: (bucket: Bucket) => number): string[] =>
      run.map(([wallMs, bucket]) => `${x(wallMs)} ${y(ppmOf(bucket))}`);
    const outline = [...points(({ maxPpm }) => maxPpm), ...points(({ minPpm }) => minPpm).reverse()];
    const means = points(({ sumPpm, count }) => sumPpm / count);
    return html`<path class="range" d="M${outline.join(' ')}z"/><path class="mean" d="M${means.join(' ')}"/>`;
  });
  const limits = [limitPpm, ceilingPpm]
    .filter((ppm) => ppm <= topPpm)
    .map(
      (ppm) =>
        html`<path class="limit" d="M${LEFT} ${y(ppm)}H${RIGHT}"/><text x="${RIGHT + 5}" y="${y(ppm) + 4}" font-weight="bold">${ppm}</text>`,
    );
  return html`<svg viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" aria-label="CO2 over time, with a peak of ${Math.round(peakPpm)} ppm">${levels}${ticks}${curves}${limits}</svg>`;
}

/** Unbroken runs of buckets, each from its first bucket's start to its last one's end. */
function runsOf({ buckets, widthMs }: Trace): [wallMs: number, bucket: Bucket][][] {
  const runs: [number, Bucket][][] = [];
  for (const [at, bucket] of [...buckets].sort(([a], [b]) => a - b)) {
    if (!buckets.has(at - 1)) runs.push([[at * widthMs, bucket]]);
    runs.at(-1)?.push([(at + 0.5) * widthMs, bucket]);
    if (!buckets.has(at + 1)) runs.at(-1)?.push([(at + 1) * widthMs, bucket]);
  }
  return runs;
}

function ticksIn({ fromWallMs, toWallMs }: TimeRange, zone: Zone): [wallMs: number, label: string][] {
  const choice = TICK_STEPS.flatMap(([unit, counts, format]) =>
    counts.map((count) => ({ unit, format, step: Duration.fromObject({ [unit]: count }) })),
  ).find(({ step }) => step.toMillis() * MAX_TICKS >= toWallMs - fromWallMs);
  if (!choice) return [];
  const { unit, format, step } = choice;
  const start = DateTime.fromMillis(zone.localMs(fromWallMs), { zone: 'utc', locale: 'en' });
  const ticks: [number, string][] = [];
  // From midnight, so that ticks fall on round times.
  for (let tick = start.startOf('day').startOf(unit); ; tick = tick.plus(step)) {
    const wallMs = zone.wallMs(tick.toMillis());
    if (wallMs > toWallMs) return ticks;
    if (wallMs >= fromWallMs) ticks.push([wallMs, tick.toFormat(format)]);
  }
}
