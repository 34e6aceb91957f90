import { roundTo } from '../common/numbers.ts';
import { isAlwaysInUse } from '../control/timetable.ts';
import type { HistoryPages, TimeRange } from '../history/read-history.ts';
import { type MinMeanMax, readRollUps } from '../history/read-roll-ups.ts';
import type { RollUpColumn } from '../history/roll-up.ts';
import { erasOf, planDuring } from '../reports/plan-history.ts';
import type { RoomPlan } from '../reports/room-plan.ts';
import { sumOf } from '../reports/totals.ts';
import { DAY_MS, HOUR_MS, isoTime } from '../time/clock.ts';
import { Zone } from '../time/zone.ts';
import type { ChartAnswer } from './answers.ts';
import { limitsOver, stretchesInUse } from './chart-plan.ts';
import { type Point, readInFull } from './chart-points.ts';
import { withOccurrences } from './held-plans.ts';
import { periodAt, SPANS, type Span } from './spans.ts';

/** An hour is stored with every room, so all must be parsed. Past this, about a day of 200 rooms, roll-ups serve. */
const MAX_ROOM_CYCLES_READ = 300_000;

export interface ChartRequest {
  room: string;
  span: Span;
  toWallMs: number;
  /** With this, the chart is of the calendar period that holds it, and `toWallMs` does not count. */
  atWallMs?: number | undefined;
  plan: RoomPlan;
  /** These are the saved cells of the room's calendars, which are unpacked on the chart's thread. */
  calendarCells: [key: string, value: unknown][];
  timezone: string;
  cycleMs: number;
  roomCount: number;
}

export async function drawChart(history: HistoryPages, request: ChartRequest): Promise<ChartAnswer> {
  const { room, span, calendarCells, cycleMs, roomCount } = request;
  const { lengthMs, stepMs: defaultStepMs } = SPANS[span];
  const isFull = defaultStepMs < HOUR_MS && (lengthMs / cycleMs) * roomCount <= MAX_ROOM_CYCLES_READ;
  // Every step must hold a cycle, or an unbroken record would show gaps.
  const stepMs = Math.max(defaultStepMs, isFull ? cycleMs : Math.ceil(cycleMs / HOUR_MS) * HOUR_MS);
  const zone = new Zone(request.timezone);
  const { range, steps, stepAt } = gridOf(request, stepMs, zone, !isFull && stepMs < DAY_MS);

  const { points, moves } = isFull
    ? await readInFull(history, room, range, cycleMs)
    : { points: await readRollUps(history, room, range), moves: null };
  const buckets = Array.from({ length: steps }, (): Point[] => []);
  for (const point of points) buckets[stepAt(point.wallMs)]?.push(point);
  const column = (quantity: RollUpColumn, combine: (spreads: MinMeanMax[]) => number): (number | null)[] =>
    buckets.map((bucket) => {
      const spreads = bucket.flatMap((point) => point[quantity] ?? []);
      return spreads.length > 0 ? roundTo(combine(spreads), quantity === 'co2' ? 1 : 100) : null;
    });
  const [plan] = await withOccurrences({ plans: [request.plan], calendarCells });
  const eras = erasOf(planDuring(plan as RoomPlan, range), zone);
  return {
    from: isoTime(range.fromWallMs),
    to: isoTime(range.toWallMs),
    stepSeconds: stepMs / 1000,
    co2: column('co2', meanOf),
    co2Max: column('co2', (spreads) => Math.max(...spreads.map(({ max }) => max))),
    temperature: column('temperature', meanOf),
    window: column('window', meanOf),
    heating: column('heating', meanOf),
    fan: column('fan', meanOf),
    shade: column('shade', meanOf),
    windowMoves: buckets.map((bucket) => sumOf(bucket.map(({ windowMoves }) => windowMoves))),
    moves,
    inUse: eras.every(({ plan }) => isAlwaysInUse(plan.calendar)) ? null : stretchesInUse(eras, range),
    limits: limitsOver(eras, range),
  };
}

interface Grid {
  range: TimeRange;
  steps: number;
  stepAt(wallMs: number): number;
}

function gridOf(
  { span, toWallMs, atWallMs }: ChartRequest,
  stepMs: number,
  zone: Zone,
  isHourly: boolean,
): Grid {
  // Steps of a day follow local time, so that each is one date on both sides of a clock change.
  const scaled = (wallMs: number): number => (stepMs === DAY_MS ? zone.localMs(wallMs) : wallMs);
  if (atWallMs !== undefined) {
    const range = periodAt(span, atWallMs, zone);
    // Roll-ups are by the hours of UTC, which in some zones start within the local ones.
    if (isHourly) range.fromWallMs = Math.ceil(range.fromWallMs / HOUR_MS) * HOUR_MS;
    const originMs = scaled(range.fromWallMs);
    const stepAt = (wallMs: number): number => Math.floor((scaled(wallMs) - originMs) / stepMs);
    return { range, steps: stepAt(range.toWallMs - 1) + 1, stepAt };
  }
  const lastMs = toWallMs - 1;
  const endMs = lastMs + stepMs - (scaled(lastMs) % stepMs);
  const steps = Math.ceil(SPANS[span].lengthMs / stepMs);
  const range = { fromWallMs: endMs - steps * stepMs, toWallMs: endMs };
  return { range, steps, stepAt: (wallMs) => Math.floor((wallMs - range.fromWallMs) / stepMs) };
}

function meanOf(spreads: MinMeanMax[]): number {
  return sumOf(spreads.map(({ mean, count }) => mean * count)) / sumOf(spreads.map(({ count }) => count));
}
