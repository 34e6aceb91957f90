import { Timetable } from '../control/timetable.ts';
import type { TimeRange } from '../history/read-history.ts';
import { Zone } from '../time/zone.ts';
import type { RoomPlan } from './room-plan.ts';

/** A stretch of time through which a room had one plan. */
export interface Era {
  plan: RoomPlan;
  timetable: Timetable;
  untilMs: number;
}

/** A zone is slow to make, and holds what the timetables of many rooms share. */
const pastZones = new Map<string | undefined, Zone>();

/** A room's plans in order. The last has no end. */
export function erasOf(present: RoomPlan, zone: Zone): Era[] {
  const { earlier = [], occurrences } = present;
  const past = earlier.map((plan): Era => {
    const zoneThen = pastZones.get(plan.timezone) ?? new Zone(plan.timezone);
    pastZones.set(plan.timezone, zoneThen);
    return {
      plan,
      timetable: new Timetable(plan.calendar, zoneThen, occurrences),
      untilMs: plan.untilWallMs,
    };
  });
  const timetable = new Timetable(present.calendar, zone, occurrences);
  return [...past, { plan: present, timetable, untilMs: Number.POSITIVE_INFINITY }];
}

export function eraAt(eras: Era[], wallMs: number): Era {
  return eras.find(({ untilMs }) => wallMs < untilMs) as Era;
}

/** The plan that held at the end of a range, with only those earlier ones that held within it. */
export function planDuring(present: RoomPlan, range: Partial<TimeRange>): RoomPlan {
  const { fromWallMs = 0, toWallMs = Number.POSITIVE_INFINITY } = range;
  const earlier = present.earlier?.filter(({ untilWallMs }) => untilWallMs > fromWallMs) ?? [];
  const last = earlier.findIndex(({ untilWallMs }) => untilWallMs >= toWallMs);
  return last < 0
    ? { ...present, earlier }
    : { ...present, ...earlier[last], earlier: earlier.slice(0, last + 1) };
}

/** The names of all calendars that have borne on a room. */
export function calendarNamesOf(present: RoomPlan): string[] {
  const links = [present, ...(present.earlier ?? [])].flatMap(({ calendar }) => calendar.links ?? []);
  return [...new Set(links.map(({ name }) => name))];
}
