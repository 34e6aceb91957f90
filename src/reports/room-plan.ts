import { calendarOf, type Site } from '../config/site.ts';
import type { Calendar } from '../control/calendar-options.ts';
import { settingsOf } from '../room/settings.ts';

/** What a report needs to know of a room from the site file. The service saves it beside the history. */
export interface RoomPlan {
  room: string;
  calendar: Calendar;
  co2LimitPpm: number;
  widestOpening: number;
}

export function plansOf(site: Site): RoomPlan[] {
  return Object.entries(site.rooms).map(([room, options]) => ({
    room,
    calendar: calendarOf(site, room),
    co2LimitPpm: options.comfort.co2Ppm,
    widestOpening: settingsOf(options, site.safety).window?.maxOpening ?? 1,
  }));
}
