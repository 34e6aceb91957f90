import { MINUTE_MS } from '../time/clock.ts';
import type { Zone } from '../time/zone.ts';
import type { Schedule } from './options.ts';

const DAY_MINUTES = 24 * 60;
const WEEK_MINUTES = 7 * DAY_MINUTES;
/** The epoch fell on a Thursday. */
const EPOCH_MINUTE_OF_WEEK = 3 * DAY_MINUTES;

/** When a room is in use. Asked afresh each time, so a step of the wall clock needs no handling. */
export class Timetable {
  private readonly spans: { startMinute: number; lengthMinutes: number }[] | undefined;

  constructor(
    schedule: Schedule | undefined,
    private readonly zone: Zone,
  ) {
    this.spans = schedule?.flatMap(({ days, from, to }) =>
      days.map((day) => ({
        startMinute: day * DAY_MINUTES + from,
        lengthMinutes: to > from ? to - from : to + DAY_MINUTES - from,
      })),
    );
  }

  /** 0 while in use, and infinite for a room that never is. */
  minutesUntilUse(wallMs: number): number {
    if (!this.spans) return 0;
    const minute = (this.zone.localMs(wallMs) / MINUTE_MS + EPOCH_MINUTE_OF_WEEK) % WEEK_MINUTES;
    let soonest = Number.POSITIVE_INFINITY;
    for (const { startMinute, lengthMinutes } of this.spans) {
      const sinceStart = minute >= startMinute ? minute - startMinute : minute - startMinute + WEEK_MINUTES;
      if (sinceStart < lengthMinutes) return 0;
      soonest = Math.min(soonest, WEEK_MINUTES - sinceStart);
    }
    return soonest;
  }
}
