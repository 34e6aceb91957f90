import { isFor } from '../control/day-plan.ts';
import { isAlwaysInUse } from '../control/timetable.ts';
import type { TimeRange } from '../history/read-history.ts';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../time/clock.ts';
import type { Zone } from '../time/zone.ts';
import { type Era, eraAt, erasOf } from './plan-history.ts';
import type { PastPlan, RoomPlan } from './room-plan.ts';

/** This serves where no site file gives one. */
const DEFAULT_HEAT_TO_C = 20;
const SCHOOL_FROM_MS = 9 * HOUR_MS;
const SCHOOL_TO_MS = 16 * HOUR_MS;
const MAX_RECENT_SLICES = 16;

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
  /** It is absent where it is adaptive. */
  coolAboveC: number | undefined;
}

/** Cuts time at midnight, at the ends of the school day and where a room's use or its limit changes. */
export class HoursInUse {
  /** The CO2 limit is not the same at all times. */
  readonly hasOwnLimits: boolean;
  readonly isAlwaysInUse: boolean;
  private readonly eras: Era[];
  /** Readings are counted some hours after they are first seen, and for each room in turn. The newest comes first. */
  private readonly recent: Slice[] = [];

  constructor(
    private readonly present: RoomPlan,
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

  isUsedBetween(fromMs: number, toMs: number): boolean {
    for (let atMs = fromMs; atMs < toMs; ) {
      const slice = this.sliceAt(atMs);
      if (slice.isInUse) return true;
      atMs = slice.toMs;
    }
    return false;
  }

  /** Gives the slices in use, cut to a range. */
  usedSlicesIn({ fromWallMs, toWallMs }: TimeRange): Slice[] {
    const used: Slice[] = [];
    for (let atMs = fromWallMs; atMs < toWallMs; ) {
      const slice = this.cutAt(atMs);
      if (slice.isInUse) used.push({ ...slice, toMs: Math.min(slice.toMs, toWallMs) });
      atMs = slice.toMs;
    }
    return used;
  }

  /** The slice may begin at any time up to the one asked for. */
  sliceAt(wallMs: number): Slice {
    const { recent } = this;
    for (const slice of recent) if (wallMs >= slice.fromMs && wallMs < slice.toMs) return slice;
    const slice = this.cutAt(wallMs);
    if (recent.unshift(slice) > MAX_RECENT_SLICES) recent.pop();
    return slice;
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
    const upper =
      stage?.limits?.coolAboveC === undefined ? (plan.comfort ?? this.present.comfort) : stage.limits;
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
      coolAboveC: upper?.isAdaptive ? undefined : upper?.coolAboveC,
    };
  }
}

/** Gives rooms whose plans agree the same hours, so that a timetable is worked out once and not for each room. */
export function sharingHours(zone: Zone): (plan: RoomPlan) => HoursInUse {
  const shared = new Map<string, HoursInUse>();
  return (plan) => {
    const own = { ...withOwnBookings(plan), earlier: plan.earlier?.map(withOwnBookings) };
    const key = JSON.stringify([own, ...(own.earlier ?? [])].map(sharedPartOf));
    const hours = shared.get(key) ?? new HoursInUse(own, zone);
    shared.set(key, hours);
    return hours;
  };
}

/** The whole site's bookings would be searched again for each room and day. */
function withOwnBookings<Plan extends RoomPlan>(plan: Plan): Plan {
  const { calendar } = plan;
  const bookings = calendar.bookings?.filter((booking) => isFor(calendar, booking));
  return { ...plan, calendar: { ...calendar, bookings } };
}

/** Leaves out what tells two rooms apart that have the same hours and limits. */
function sharedPartOf(plan: RoomPlan & Partial<PastPlan>): unknown {
  const { room: _, ...calendar } = plan.calendar;
  return [calendar, plan.co2LimitPpm, plan.widestOpening, plan.comfort, plan.untilWallMs, plan.timezone];
}
