import { isAlwaysInUse } from '../control/timetable.ts';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../time/clock.ts';
import type { Zone } from '../time/zone.ts';
import { type Era, eraAt, erasOf } from './plan-history.ts';
import type { RoomPlan } from './room-plan.ts';

/** This serves where no site file gives one. */
const DEFAULT_HEAT_TO_C = 20;
const SCHOOL_FROM_MS = 9 * HOUR_MS;
const SCHOOL_TO_MS = 16 * HOUR_MS;

/** A stretch of time that counts the same throughout. */
export interface Slice {
  fromMs: number;
  toMs: number;
  /** The day counts from 1970, in local time. */
  day: number;
  isInUse: boolean;
  /** The time lies within BB101's day. */
  isSchoolTime: boolean;
  /** The CO2 limit that held: that of the timetable's entry, or else the room's. */
  limitPpm: number;
  widestOpening: number;
  heatToC: number;
}

/** Cuts time at midnight, at the ends of the school day and where a room's use or its limit changes. */
export class HoursInUse {
  /** The CO2 limit is not the same at all times. */
  readonly hasOwnLimits: boolean;
  readonly isAlwaysInUse: boolean;
  private readonly eras: Era[];
  /** A reading is counted a little after it is first seen, so the slice before is often asked for again. */
  private last: Slice | undefined;
  private before: Slice | undefined;

  constructor(
    present: RoomPlan,
    private readonly zone: Zone,
  ) {
    this.eras = erasOf(present, zone);
    this.isAlwaysInUse = this.eras.every(({ plan }) => isAlwaysInUse(plan.calendar));
    this.hasOwnLimits = this.eras.some(
      ({ plan, timetable }) =>
        plan.co2LimitPpm !== present.co2LimitPpm ||
        timetable.limits.some(({ co2Ppm }) => co2Ppm !== undefined),
    );
  }

  /** How much of a local day the room is in use. */
  inUseMsOn(day: number, fromClockMs = 0, toClockMs = DAY_MS): number {
    const toMs = this.zone.wallMs(day * DAY_MS + toClockMs);
    let ms = 0;
    for (let atMs = this.zone.wallMs(day * DAY_MS + fromClockMs); atMs < toMs; ) {
      const slice = this.sliceAt(atMs);
      if (slice.isInUse) ms += slice.toMs - atMs;
      atMs = slice.toMs;
    }
    return ms;
  }

  /** How much of BB101's day the room is in use. */
  schoolMsOn(day: number): number {
    return this.inUseMsOn(day, SCHOOL_FROM_MS, SCHOOL_TO_MS);
  }

  /** With no timetable, a weekday's school hours are the best guess. */
  isLikelyOccupiedAt(wallMs: number): boolean {
    const { isInUse, isSchoolTime, day } = this.sliceAt(wallMs);
    return this.isAlwaysInUse ? isSchoolTime && new Date(day * DAY_MS).getUTCDay() % 6 !== 0 : isInUse;
  }

  sliceAt(wallMs: number): Slice {
    const { last, before } = this;
    if (last && wallMs >= last.fromMs && wallMs < last.toMs) return last;
    if (before && wallMs >= before.fromMs && wallMs < before.toMs) return before;
    this.before = last;
    this.last = this.cutAt(wallMs);
    return this.last;
  }

  private cutAt(wallMs: number): Slice {
    const localMs = this.zone.localMs(wallMs);
    const day = Math.floor(localMs / DAY_MS);
    const clockMs = localMs - day * DAY_MS;
    const nextClockMs = [SCHOOL_FROM_MS, SCHOOL_TO_MS].find((edgeMs) => edgeMs > clockMs) ?? DAY_MS;
    const edgeMs = this.zone.wallMs(day * DAY_MS + nextClockMs);
    // A midnight that the clocks skip can map to a moment already past.
    const nextEdgeMs = edgeMs > wallMs ? edgeMs : wallMs + nextClockMs - clockMs;
    const { plan, timetable, untilMs } = eraAt(this.eras, wallMs);
    const { minutesUntil, minutesLong } = timetable.useAt(wallMs);
    const stage = timetable.limits.length > 0 ? timetable.stageAt(wallMs) : undefined;
    return {
      fromMs: wallMs,
      toMs: Math.min(
        nextEdgeMs,
        untilMs,
        stage?.untilMs ?? nextEdgeMs,
        wallMs + Math.round((minutesUntil || minutesLong) * MINUTE_MS),
      ),
      day,
      isInUse: minutesUntil === 0,
      isSchoolTime: nextClockMs === SCHOOL_TO_MS,
      limitPpm: stage?.limits?.co2Ppm ?? plan.co2LimitPpm,
      widestOpening: plan.widestOpening,
      heatToC: stage?.limits?.heatToC ?? plan.comfort?.heatToC ?? DEFAULT_HEAT_TO_C,
    };
  }
}
