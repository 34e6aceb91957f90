import { calendarOf, type RoomOptions, type Site } from '../config/site.ts';
import type { Calendar, Occurrences } from '../control/calendar-options.ts';
import type { Comfort } from '../control/options.ts';
import { settingsOf } from '../room/settings.ts';

/** What a report needs to know of a room from the site file. The service saves it beside the history. */
export interface RoomPlan {
  room: string;
  calendar: Calendar;
  co2LimitPpm: number;
  widestOpening: number;
  /** Earlier releases did not save it. */
  comfort?: Comfort | undefined;
  renamedFrom?: string[] | undefined;
  /** The rest is not saved with a plan, but added by whoever reads it. These plans held before, oldest first. */
  earlier?: PastPlan[] | undefined;
  occurrences?: Occurrences | undefined;
  /** The room is no longer in the site file. */
  hasLeft?: boolean;
}

export interface PastPlan extends RoomPlan {
  untilWallMs: number;
  timezone: string | undefined;
}

export function plansOf(site: Site): RoomPlan[] {
  return Object.keys(site.rooms).map((room) => planOf(site, room));
}

export function planOf(site: Site, room: string): RoomPlan {
  const options = site.rooms[room] as RoomOptions;
  return {
    room,
    calendar: calendarOf(site, room),
    co2LimitPpm: options.comfort.co2Ppm,
    widestOpening: settingsOf(options, site.safety).window?.maxOpening ?? 1,
    comfort: options.comfort,
    renamedFrom: options.renamedFrom,
  };
}
