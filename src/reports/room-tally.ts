import { increment } from '../common/collections.ts';
import type { TimeRange } from '../history/read-history.ts';
import type { ReportCriteria } from './criteria.ts';
import { DecayFinder } from './decays.ts';
import { Exceedances } from './exceedances.ts';
import { Holds, type Readings } from './holds.ts';
import { HoursInUse, type Slice } from './hours-in-use.ts';
import type { RoomPlan } from './room-plan.ts';
import { DEFAULT_RUNNING_MEAN_C, type RunningMeans, TemperatureTally } from './temperature-tally.ts';
import { noTotals, type Totals } from './totals.ts';
import { Trace } from './trace.ts';

/** No air holds less, so the sensor is wrong, and must not earn a pass. */
export const MIN_PLAUSIBLE_PPM = 300;

interface TalliedRoom {
  name: string;
  plan: RoomPlan;
  /** The typical time between readings. */
  periodMs: number;
  /** An exceedance is time in use over this. */
  limitPpm: number;
  /** This says where the readings came from. */
  source: string;
  runningMeans?: RunningMeans | undefined;
  /** These are the plan's hours, if the room shares them with others. */
  hours?: HoursInUse;
}

/** One local day's time in use. */
export class DayTally {
  inUseMs = 0;
  measuredMs = 0;
  ppmMs = 0;
  maxPpm = 0;
  overLimitMs = 0;
  schoolMs = 0;
  schoolPpmMs = 0;
  maxOverCeilingMs = 0;
}

/** Counts a room's readings as they come. Its memory grows with the days, and not with the readings. */
export class RoomTally {
  readonly totals: Totals;
  readonly days = new Map<number, DayTally>();
  readonly trace = new Trace();
  readonly exceedances = new Exceedances();
  readonly temperatures: TemperatureTally;
  /** Each is a part of the totals' `decays`. */
  readonly decaysInUse: Totals['decays'] = {};
  readonly decaysEmpty: Totals['decays'] = {};
  /** This is the highest reading while in use. */
  peak: { ppm: number; wallMs: number } | undefined;
  implausibleReadings = 0;
  readonly hours: HoursInUse;
  readonly holds: Holds;
  private readonly bandTopsPpm: number[];
  private readonly decays: DecayFinder;
  /** The time that has been counted, as measured or as missing. */
  private counted: TimeRange | undefined;
  private readonly overCeiling = { fromMs: 0, toMs: 0 };

  constructor(
    readonly room: TalliedRoom,
    readonly terms: ReportCriteria,
  ) {
    this.totals = noTotals(terms.standard);
    this.hours = room.hours ?? new HoursInUse(room.plan, terms.zone);
    this.temperatures = new TemperatureTally(terms.runningMeanC ?? DEFAULT_RUNNING_MEAN_C, room.runningMeans);
    this.holds = new Holds(room.periodMs, (from, to) => this.countBatch(from, to));
    this.bandTopsPpm = terms.standard.bands.map(({ upToPpm }) => upToPpm ?? Number.POSITIVE_INFINITY);
    this.decays = new DecayFinder(terms.outdoorPpm, (perHour, middleMs) => {
      const part = this.hours.isLikelyOccupiedAt(middleMs) ? this.decaysInUse : this.decaysEmpty;
      for (const counts of [part, this.totals.decays]) increment(counts, Math.round(perHour * 100), 1);
    });
  }

  /** Names what an exceedance is over. */
  get limitText(): string {
    return this.hours.hasOwnLimits ? 'its limit' : `${this.room.limitPpm} ppm`;
  }

  /** A room may have had its own limit, but the standard's is never passed. */
  limitIn({ limitPpm }: Slice): number {
    return Math.min(limitPpm, this.terms.standard.limitPpm);
  }

  add(readings: Readings): void {
    this.describe(readings);
    this.holds.add(readings);
  }

  /** Counts as missing whatever part of the report's period the readings did not reach. */
  finish({ fromWallMs, toWallMs }: TimeRange): void {
    this.holds.finish();
    this.decays.end();
    if (!this.counted) {
      this.countUse(fromWallMs, toWallMs);
      return;
    }
    // Less than a period at either end is only the wait for a reading.
    if (this.counted.fromWallMs - fromWallMs > this.holds.periodMs)
      this.countUse(fromWallMs, this.counted.fromWallMs);
    if (toWallMs - this.counted.toWallMs > this.holds.periodMs)
      this.countUse(this.counted.toWallMs, toWallMs);
  }

  private describe({ timesMs, ppm }: Readings): void {
    const { totals } = this;
    for (let at = 0; at < timesMs.length; at++) {
      const wallMs = timesMs[at] as number;
      const level = ppm[at] as number;
      if (Number.isNaN(level)) continue;
      totals.readings += 1;
      totals.sumPpm += level;
      if (level < totals.minPpm) totals.minPpm = level;
      if (level > totals.maxPpm) totals.maxPpm = level;
      if (wallMs < totals.firstMs) totals.firstMs = wallMs;
      if (wallMs > totals.lastMs) totals.lastMs = wallMs;
      if (level < MIN_PLAUSIBLE_PPM) this.implausibleReadings += 1;
    }
  }

  private countBatch(from: number, to: number): void {
    const { timesMs, endsMs, ppm } = this.holds;
    const lastMs = this.terms.toWallMs ?? Number.POSITIVE_INFINITY;
    for (let start = from, end = from; start < to; start = end) {
      end = endOfRun(this.holds, start, to);
      // Every reading lies within the period, so only a run's last can hold beyond it.
      endsMs[end - 1] = Math.min(endsMs[end - 1] as number, lastMs);
      const fromMs = timesMs[start] as number;
      const isMeasured = (ppm[start] as number) >= MIN_PLAUSIBLE_PPM;
      this.counted ??= { fromWallMs: fromMs, toWallMs: fromMs };
      if (!isMeasured || fromMs !== this.counted.toWallMs) this.decays.end();
      // After the clock steps back there is no gap, and both passes count.
      this.countUse(this.counted.toWallMs, fromMs);
      this.counted.toWallMs = endsMs[end - 1] as number;
      this.countUse(fromMs, this.counted.toWallMs, (slice, day) => {
        this.temperatures.add(this.holds, start, end, slice);
        if (isMeasured) this.measure(start, end, slice, day);
      });
      if (!isMeasured) continue;
      this.trace.add(this.holds, start, end);
      this.decays.add(this.holds, start, end);
    }
  }

  /** Adds up the time in use between two moments, and tells `onUse` of each slice of it. */
  private countUse(fromMs: number, toMs: number, onUse?: (slice: Slice, day: DayTally) => void): void {
    for (let atMs = fromMs; atMs < toMs; ) {
      const slice = this.hours.sliceAt(atMs);
      const untilMs = Math.min(toMs, slice.toMs);
      if (slice.isInUse) {
        const day = this.dayOf(slice);
        day.inUseMs += untilMs - atMs;
        this.totals.inUseMs += untilMs - atMs;
        onUse?.({ ...slice, fromMs: atMs }, day);
      }
      atMs = untilMs;
    }
  }

  /** Counts what a run's readings hold of one slice. */
  private measure(from: number, to: number, slice: Slice, day: DayTally): void {
    const { totals, holds } = this;
    const { msByBand, msAbove } = totals;
    const { limitPpm, ceilingPpm } = this.terms.standard;
    const exceededPpm = this.limitIn(slice);
    for (let at = from; at < to; at++) {
      const fromMs = Math.max(holds.timesMs[at] as number, slice.fromMs);
      const toMs = Math.min(holds.endsMs[at] as number, slice.toMs);
      const ms = toMs - fromMs;
      if (ms <= 0) continue;
      const ppm = holds.ppm[at] as number;
      let band = 0;
      while (ppm > (this.bandTopsPpm[band] as number)) band++;
      (msByBand[band] as number) += ms;
      if (ppm > 1000) msAbove[1000] += ms;
      if (ppm > 1500) msAbove[1500] += ms;
      day.measuredMs += ms;
      day.ppmMs += ppm * ms;
      if (ppm > day.maxPpm) day.maxPpm = ppm;
      if (ppm > (this.peak?.ppm ?? 0)) this.peak = { ppm, wallMs: fromMs };
      if (ppm > limitPpm) day.overLimitMs += ms;
      if (slice.isSchoolTime) {
        day.schoolMs += ms;
        day.schoolPpmMs += ppm * ms;
      }
      if (ppm > ceilingPpm) {
        if (fromMs !== this.overCeiling.toMs) this.overCeiling.fromMs = fromMs;
        this.overCeiling.toMs = toMs;
        day.maxOverCeilingMs = Math.max(day.maxOverCeilingMs, toMs - this.overCeiling.fromMs);
      }
      if (ppm > exceededPpm) {
        const cause = holds.causes[at];
        this.exceedances.add(fromMs, toMs, ppm, cause);
        if (cause) increment(totals.msByCause, cause, ms);
      }
    }
  }

  private dayOf({ day }: Slice): DayTally {
    const tally = this.days.get(day) ?? new DayTally();
    if (tally.inUseMs === 0) this.days.set(day, tally);
    return tally;
  }
}

/** In a run each reading holds until the next, and either all of them are plausible or none is. */
function endOfRun({ timesMs, endsMs, ppm }: Holds, from: number, to: number): number {
  const isPlausible = (ppm[from] as number) >= MIN_PLAUSIBLE_PPM;
  let end = from + 1;
  while (
    end < to &&
    timesMs[end] === endsMs[end - 1] &&
    (ppm[end] as number) >= MIN_PLAUSIBLE_PPM === isPlausible
  )
    end++;
  return end;
}
