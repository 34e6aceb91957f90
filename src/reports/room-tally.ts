import type { TimeRange } from '../history/read-history.ts';
import type { Cause } from './causes.ts';
import type { ReportCriteria } from './criteria.ts';
import { DecayFinder } from './decays.ts';
import { Exceedances } from './exceedances.ts';
import { Holds } from './holds.ts';
import { HoursInUse, type Slice } from './hours-in-use.ts';
import type { RoomPlan } from './room-plan.ts';
import { DEFAULT_RUNNING_MEAN_C, type RunningMeans, TemperatureTally } from './temperature-tally.ts';
import { addTo, noTotals, type Totals } from './totals.ts';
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
}

export interface ReportReading {
  wallMs: number;
  /** It is NaN for a cycle that had no CO2. */
  ppm: number;
  /** It is NaN if there was none. */
  temperatureC: number;
  cause?: Cause | undefined;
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
  private readonly holds: Holds<ReportReading>;
  private readonly decays = new DecayFinder((perHour, middleMs) => {
    const part = this.hours.isLikelyOccupiedAt(middleMs) ? this.decaysInUse : this.decaysEmpty;
    for (const counts of [part, this.totals.decays]) addTo(counts, Math.round(perHour * 100), 1);
  });
  /** The time that has been counted, as measured or as missing. */
  private counted: TimeRange | undefined;
  private overCeiling = { fromMs: 0, toMs: 0 };

  constructor(
    readonly room: TalliedRoom,
    readonly terms: ReportCriteria,
  ) {
    this.totals = noTotals(terms.standard);
    this.hours = new HoursInUse(room.plan, terms.zone);
    this.temperatures = new TemperatureTally(terms.runningMeanC ?? DEFAULT_RUNNING_MEAN_C, room.runningMeans);
    this.holds = new Holds(room.periodMs, (reading, holdMs) => this.hold(reading, holdMs));
  }

  /** Names what an exceedance is over. */
  get limitText(): string {
    return this.hours.hasOwnLimits ? 'its limit' : `${this.room.limitPpm} ppm`;
  }

  /** A room may have had its own limit, but the standard's is never passed. */
  limitIn({ limitPpm }: Slice): number {
    return Math.min(limitPpm, this.terms.standard.limitPpm);
  }

  add(reading: ReportReading): void {
    const { wallMs, ppm } = reading;
    this.holds.add(reading);
    if (Number.isNaN(ppm)) return;
    const { totals } = this;
    totals.readings += 1;
    totals.sumPpm += ppm;
    totals.minPpm = Math.min(totals.minPpm, ppm);
    totals.maxPpm = Math.max(totals.maxPpm, ppm);
    totals.firstMs = Math.min(totals.firstMs, wallMs);
    totals.lastMs = Math.max(totals.lastMs, wallMs);
    if (ppm < MIN_PLAUSIBLE_PPM) this.implausibleReadings += 1;
  }

  /** Counts as missing whatever part of the report's period the readings did not reach. */
  finish({ fromWallMs, toWallMs }: TimeRange): void {
    this.holds.finish();
    this.decays.end();
    if (!this.counted) {
      this.count(fromWallMs, toWallMs);
      return;
    }
    // Less than a period at either end is only the wait for a reading.
    if (this.counted.fromWallMs - fromWallMs > this.holds.periodMs)
      this.count(fromWallMs, this.counted.fromWallMs);
    if (toWallMs - this.counted.toWallMs > this.holds.periodMs) this.count(this.counted.toWallMs, toWallMs);
  }

  private hold(reading: ReportReading, holdMs: number): void {
    const { wallMs, ppm } = reading;
    const toMs = Math.min(wallMs + holdMs, this.terms.toWallMs ?? Number.POSITIVE_INFINITY);
    const isMeasured = ppm >= MIN_PLAUSIBLE_PPM;
    this.counted ??= { fromWallMs: wallMs, toWallMs: wallMs };
    if (!isMeasured || wallMs !== this.counted.toWallMs) this.decays.end();
    // After the clock steps back there is no gap, and both passes count.
    this.count(this.counted.toWallMs, wallMs);
    this.count(wallMs, toMs, reading);
    this.counted.toWallMs = toMs;
    if (!isMeasured) return;
    this.trace.add(wallMs, toMs, ppm);
    this.decays.add(wallMs, ppm - this.terms.outdoorPpm);
  }

  private count(fromMs: number, toMs: number, reading?: ReportReading): void {
    for (let atMs = fromMs; atMs < toMs; ) {
      const slice = this.hours.sliceAt(atMs);
      const untilMs = Math.min(toMs, slice.toMs);
      if (slice.isInUse) {
        const day = this.dayOf(slice);
        day.inUseMs += untilMs - atMs;
        this.totals.inUseMs += untilMs - atMs;
        if (reading && reading.ppm >= MIN_PLAUSIBLE_PPM) this.measure(atMs, untilMs, reading, slice, day);
        if (reading && !Number.isNaN(reading.temperatureC))
          this.temperatures.add(untilMs - atMs, reading.temperatureC, slice);
      }
      atMs = untilMs;
    }
  }

  private measure(
    fromMs: number,
    toMs: number,
    { ppm, cause }: ReportReading,
    slice: Slice,
    day: DayTally,
  ): void {
    const { totals } = this;
    const { bands, limitPpm, ceilingPpm } = this.terms.standard;
    const ms = toMs - fromMs;
    const band = bands.findIndex(({ upToPpm }) => upToPpm === null || ppm <= upToPpm);
    addTo(totals.msByBand, band, ms);
    if (ppm > 1000) totals.msAbove[1000] += ms;
    if (ppm > 1500) totals.msAbove[1500] += ms;
    day.measuredMs += ms;
    day.ppmMs += ppm * ms;
    day.maxPpm = Math.max(day.maxPpm, ppm);
    if (ppm > (this.peak?.ppm ?? 0)) this.peak = { ppm, wallMs: fromMs };
    if (ppm > limitPpm) day.overLimitMs += ms;
    if (slice.isSchoolTime) {
      day.schoolMs += ms;
      day.schoolPpmMs += ppm * ms;
    }
    if (ppm > ceilingPpm) {
      this.overCeiling = {
        fromMs: fromMs === this.overCeiling.toMs ? this.overCeiling.fromMs : fromMs,
        toMs,
      };
      day.maxOverCeilingMs = Math.max(day.maxOverCeilingMs, toMs - this.overCeiling.fromMs);
    }
    if (ppm > this.limitIn(slice)) {
      this.exceedances.add(fromMs, toMs, ppm, cause);
      if (cause) addTo(totals.msByCause, cause, ms);
    }
  }

  private dayOf({ day }: Slice): DayTally {
    const tally = this.days.get(day) ?? new DayTally();
    if (tally.inUseMs === 0) this.days.set(day, tally);
    return tally;
  }
}
