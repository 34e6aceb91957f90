import { roundTo } from '../common/numbers.ts';
import { CIRCUMSTANCE } from '../history/circumstances.ts';
import type { CycleSeries } from '../history/cycle-series.ts';
import { type HistoryPages, readCycleSeries, type TimeRange } from '../history/read-history.ts';
import { cached } from '../recordings/cached.ts';
import { adaptiveUpperLimitC } from '../room/running-mean.ts';
import { hourOf } from '../store/segments/segment.ts';
import { HOUR_MS, isoTime } from '../time/clock.ts';
import { Zone } from '../time/zone.ts';
import { isUsualStep } from './holds.ts';
import { type HoursInUse, type Slice, sharingHours } from './hours-in-use.ts';
import { planDuring } from './plan-history.ts';
import type { RoomPlan } from './room-plan.ts';
import { MIN_PLAUSIBLE_PPM } from './room-tally.ts';
import { sumOf } from './totals.ts';

/** A thermostat swings around its limit, which is not what anyone means by a cold room. */
const MARGIN_C = 1;
/** Among fewer steps, one gap could be the median. */
const MIN_STEPS_FOR_MEDIAN = 3;

export interface RankingRequest extends TimeRange {
  timezone: string;
  cycleMs: number;
  plans: RoomPlan[];
}

/** All but `name` count only the time in use. */
export interface RankedRoom {
  name: string;
  hoursInUse: number;
  /** These had a CO2 reading. */
  hoursMeasured: number;
  hoursStuffy: number;
  hoursCold: number;
  hoursHot: number;
  co2Mean: number | null;
  co2Max: number | null;
  temperatureMin: number | null;
  temperatureMax: number | null;
}

export interface Ranking {
  from: string;
  to: string;
  /** The stuffiest comes first. */
  rooms: RankedRoom[];
}

/** Some consecutive cycles of a series that lie within one slice of use. */
interface Stretch {
  from: number;
  to: number;
  slice: Slice;
}

/** Ranks rooms by every reading of their hours of use, and reads no other hour. */
export async function rankRooms(history: HistoryPages, request: RankingRequest): Promise<Ranking> {
  const hoursOf = sharingHours(new Zone(request.timezone));
  const useOf = cached((hours: HoursInUse) => new Use(hours.usedSlicesIn(request)));
  const present = request.plans.filter(({ hasLeft }) => !hasLeft);
  const rooms = new Map(
    present.map((plan) => [plan.room, new RoomTotals(plan.room, useOf(hoursOf(planDuring(plan, request))))]),
  );
  const hourMask = maskOf(new Set([...rooms.values()].map(({ use }) => use)), request);
  // A damaged hour shows as time without a reading.
  for await (const series of readCycleSeries(history, request, { hourMask, onDamage() {} })) {
    const holdsMs = holdsIn(series.timesMs, request.cycleMs);
    const adaptiveC = adaptiveUpperLimitC(series.runningMeansC().at(-1) as number);
    series.rooms.forEach((name = '', place) => {
      rooms.get(name)?.add(series, place, holdsMs, adaptiveC);
    });
  }
  const ranked = [...rooms.values()].map((room) => room.finish());
  ranked.sort((a, b) => b.hoursStuffy - a.hoursStuffy || (b.co2Mean ?? 0) - (a.co2Mean ?? 0));
  return { from: isoTime(request.fromWallMs), to: isoTime(request.toWallMs), rooms: ranked };
}

/** Marks the hours in which any room is used. */
function maskOf(uses: Set<Use>, { fromWallMs, toWallMs }: TimeRange): string {
  const firstHour = hourOf(fromWallMs);
  const mask = Buffer.alloc(hourOf(toWallMs) + 1 - firstHour, '-');
  for (const { slices } of uses)
    for (const { fromMs, toMs } of slices)
      mask.fill('+', hourOf(fromMs) - firstHour, hourOf(toMs - 1) + 1 - firstHour);
  return mask.toString();
}

/** A cycle holds until the next, or else for the usual step. The cycle's length may have been another at the time. */
function holdsIn(timesMs: number[], cycleMs: number): number[] {
  const stepsMs = timesMs.slice(1).map((wallMs, at) => wallMs - (timesMs[at] as number));
  const medianMs = Float64Array.from(stepsMs).sort()[stepsMs.length >> 1] ?? 0;
  const usualMs = stepsMs.length >= MIN_STEPS_FOR_MEDIAN && medianMs > 0 ? medianMs : cycleMs;
  return [...stepsMs.map((stepMs) => (isUsualStep(stepMs, usualMs) ? stepMs : usualMs)), usualMs];
}

/** The slices in which some rooms are used, in order. */
class Use {
  /** Each of the rooms asks about the same series in turn. */
  private last: { timesMs: number[]; stretches: Stretch[] } | undefined;
  private index = 0;

  constructor(readonly slices: Slice[]) {}

  stretchesIn(timesMs: number[]): Stretch[] {
    if (this.last?.timesMs === timesMs) return this.last.stretches;
    const stretches: Stretch[] = [];
    timesMs.forEach((wallMs, at) => {
      const slice = this.sliceAt(wallMs);
      const open = stretches[stretches.length - 1];
      if (open && open.slice === slice && open.to === at) open.to++;
      else if (slice) stretches.push({ from: at, to: at + 1, slice });
    });
    this.last = { timesMs, stretches };
    return stretches;
  }

  /** The search starts where the last one ended, as time seldom jumps. */
  private sliceAt(wallMs: number): Slice | undefined {
    const { slices } = this;
    while (this.index > 0 && wallMs < (slices[this.index - 1] as Slice).toMs) this.index--;
    while (this.index < slices.length && wallMs >= (slices[this.index] as Slice).toMs) this.index++;
    const slice = slices[this.index];
    return slice && wallMs >= slice.fromMs ? slice : undefined;
  }
}

class RoomTotals {
  private awayMs = 0;
  private measuredMs = 0;
  private stuffyMs = 0;
  private coldMs = 0;
  private hotMs = 0;
  private ppmMs = 0;
  private maxPpm = Number.NEGATIVE_INFINITY;
  private minC = Number.POSITIVE_INFINITY;
  private maxC = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly name: string,
    readonly use: Use,
  ) {}

  add(series: CycleSeries, place: number, holdsMs: number[], adaptiveC: number): void {
    const stretches = this.use.stretchesIn(series.timesMs);
    if (stretches.length === 0) return;
    const levels = series.read(place, 'co2');
    const temperatures = series.read(place, 'temperature');
    const circumstances = series.read(place, 'circumstances');
    for (const { from, to, slice } of stretches) {
      const { limitPpm, heatToC, coolAboveC = adaptiveC } = slice;
      for (let at = from; at < to; at++) {
        const ms = holdsMs[at] as number;
        const ppm = levels[at] as number;
        const celsius = temperatures[at] as number;
        // Whoever said that a room is away was wrong if it is stuffy.
        if ((circumstances[at] as number) & CIRCUMSTANCE.away && !(ppm > limitPpm)) {
          this.awayMs += ms;
          continue;
        }
        if (ppm >= MIN_PLAUSIBLE_PPM) {
          this.measuredMs += ms;
          this.ppmMs += ppm * ms;
          if (ppm > limitPpm) this.stuffyMs += ms;
          if (ppm > this.maxPpm) this.maxPpm = ppm;
        }
        if (celsius < heatToC - MARGIN_C) this.coldMs += ms;
        if (celsius > coolAboveC + MARGIN_C) this.hotMs += ms;
        if (celsius < this.minC) this.minC = celsius;
        if (celsius > this.maxC) this.maxC = celsius;
      }
    }
  }

  finish(): RankedRoom {
    const inUseMs = Math.max(
      0,
      sumOf(this.use.slices.map(({ fromMs, toMs }) => toMs - fromMs)) - this.awayMs,
    );
    // A cycle counts whole where it begins, and a repeated hour counts twice, so a sum may pass the time in use.
    const hoursOf = (ms: number): number => roundTo(Math.min(ms, inUseMs) / HOUR_MS, 100);
    const known = (value: number): number | null => (Number.isFinite(value) ? value : null);
    return {
      name: this.name,
      hoursInUse: hoursOf(inUseMs),
      hoursMeasured: hoursOf(this.measuredMs),
      hoursStuffy: hoursOf(this.stuffyMs),
      hoursCold: hoursOf(this.coldMs),
      hoursHot: hoursOf(this.hotMs),
      co2Mean: known(Math.round(this.ppmMs / this.measuredMs)),
      co2Max: known(this.maxPpm),
      temperatureMin: known(this.minC),
      temperatureMax: known(this.maxC),
    };
  }
}
