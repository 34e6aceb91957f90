import { InputError } from '../common/errors.ts';
import type { CycleSeries } from '../history/cycle-series.ts';
import type { TimeRange } from '../history/read-history.ts';
import { DAY_MS } from '../time/clock.ts';
import type { Zone } from '../time/zone.ts';
import { type Cause, CauseFinder } from './causes.ts';
import type { ReportCriteria } from './criteria.ts';
import { sharingHours } from './hours-in-use.ts';
import { planDuring } from './plan-history.ts';
import { checkSize, finishReport, type Report } from './report.ts';
import type { RoomPlan } from './room-plan.ts';
import { RoomTally } from './room-tally.ts';
import type { RunningMeans } from './temperature-tally.ts';

/** For a room that left the site file before its plan was kept. */
const NO_PLAN = { calendar: {}, co2LimitPpm: 1000, widestOpening: 1 };

interface OpenRoom {
  tally: RoomTally;
  causes: CauseFinder;
}

interface HistoryOptions {
  plans: RoomPlan[];
  cycleMs: number;
  nowWallMs: number;
  onProgress?(share: number): void;
}

/** Reports each room that has a plan or a record. Only the tallies stay in memory. */
export async function reportHistory(
  cycles: AsyncIterable<CycleSeries>,
  terms: ReportCriteria,
  { plans, cycleMs, nowWallMs, onProgress }: HistoryOptions,
): Promise<Report> {
  const rooms = new Map<string, OpenRoom>();
  const hoursOf = sharingHours(terms.zone);
  const runningMeans: RunningMeans = new Map();
  const open = (present: RoomPlan): OpenRoom => {
    const plan = planDuring(present, terms);
    const name = plan.room;
    const limitPpm = Math.min(plan.co2LimitPpm, terms.standard.limitPpm);
    const tally = new RoomTally(
      {
        name,
        plan,
        periodMs: cycleMs,
        limitPpm,
        source: "The gateway's history",
        hours: hoursOf(plan),
        runningMeans,
      },
      terms,
    );
    const room = { tally, causes: new CauseFinder(plan, tally.room) };
    rooms.set(name, room);
    return room;
  };
  for (const plan of plans) if (!plan.hasLeft) open(plan);
  const roomNamed = (room: string): OpenRoom =>
    rooms.get(room) ?? open(plans.find((plan) => plan.room === room) ?? { room, ...NO_PLAN });

  const seen = { fromWallMs: Number.POSITIVE_INFINITY, toWallMs: Number.NEGATIVE_INFINITY };
  for await (const series of cycles) {
    const span = { fromWallMs: Math.min(...series.timesMs), toWallMs: Math.max(...series.timesMs) + 1 };
    seen.fromWallMs = Math.min(seen.fromWallMs, span.fromWallMs);
    seen.toWallMs = Math.max(seen.toWallMs, span.toWallMs);
    checkSize(Array(rooms.size).fill(seen));
    noteRunningMean(series, terms.zone, runningMeans);
    series.rooms.forEach((room, place) => {
      if (room !== undefined) countRoom(roomNamed(room), series, place, span);
    });
    const endMs = Math.max(seen.toWallMs, Math.min(nowWallMs, terms.toWallMs ?? nowWallMs));
    onProgress?.((seen.toWallMs - seen.fromWallMs) / (endMs - seen.fromWallMs));
  }
  if (seen.fromWallMs > seen.toWallMs) throw new InputError('The history holds nothing for that time.');
  const period = {
    fromWallMs: terms.fromWallMs ?? seen.fromWallMs,
    // Time still to come is not missing.
    toWallMs: Math.min(terms.toWallMs ?? seen.toWallMs, Math.max(nowWallMs, seen.toWallMs)),
  };
  checkSize(Array(rooms.size).fill(period));
  const periods = new Map([...rooms.values()].map(({ tally }) => [tally, period]));
  return { ...finishReport(terms, periods, []), period };
}

/** A day's mean is known from its first cycle with an outdoor temperature, so the last of a series is the surest. */
function noteRunningMean(series: CycleSeries, zone: Zone, means: RunningMeans): void {
  const meanC = series.runningMeansC().at(-1) as number;
  if (!Number.isNaN(meanC))
    means.set(Math.floor(zone.localMs(series.timesMs.at(-1) as number) / DAY_MS), meanC);
}

/** Most hours lie far from any use, and count for nothing but their CO2. */
function countRoom(room: OpenRoom, series: CycleSeries, place: number, span: TimeRange): void {
  const { tally } = room;
  const { timesMs } = series;
  const ppm = series.read(place, 'co2');
  const isNearUse = tally.hours.isUsedBetween(span.fromWallMs, span.toWallMs + tally.holds.maxHoldMs);
  if (!isNearUse) room.causes.passOver(timesMs.at(-1) as number);
  tally.add({
    timesMs,
    ppm,
    temperaturesC: isNearUse ? series.read(place, 'temperature') : undefined,
    causes: isNearUse ? causesIn(room, series, place, ppm) : undefined,
  });
}

function causesIn(
  { tally, causes }: OpenRoom,
  series: CycleSeries,
  place: number,
  levels: number[],
): (Cause | undefined)[] {
  const { timesMs } = series;
  const found: (Cause | undefined)[] = Array(timesMs.length);
  // A room with fresh air needs none of its decisions read.
  let decisions: Record<'window' | 'fan' | 'heating' | 'circumstances', number[]> | undefined;
  for (let at = 0, slice = tally.hours.sliceAt(timesMs[0] as number); at < timesMs.length; at++) {
    const wallMs = timesMs[at] as number;
    const co2 = levels[at] as number;
    if (wallMs < slice.fromMs || wallMs >= slice.toMs) slice = tally.hours.sliceAt(wallMs);
    const limitPpm = tally.limitIn(slice);
    if (causes.skips(wallMs, co2, limitPpm, slice.isInUse ? 0 : slice.toMs - wallMs)) continue;
    decisions ??= {
      window: series.read(place, 'window'),
      fan: series.read(place, 'fan'),
      heating: series.read(place, 'heating'),
      circumstances: series.read(place, 'circumstances'),
    };
    const airing = {
      wallMs,
      co2,
      window: decisions.window[at] as number,
      fan: decisions.fan[at] as number,
      heating: decisions.heating[at] as number,
      circumstances: decisions.circumstances[at] as number,
    };
    found[at] = causes.causeOf(airing, {
      ownLimitPpm: slice.limitPpm,
      limitPpm,
      widestOpening: slice.widestOpening,
    });
  }
  return found;
}
