import {
  type CalendarLink,
  NO_OCCURRENCES,
  type Occurrence,
  type Occurrences,
} from '../control/calendar-options.ts';
import { type Alarm, isSameAlarm } from '../language/codes.ts';
import type { CalendarTrouble } from '../language/english-alarms.ts';

export interface CalendarStatus {
  /** It is when the copy in force was last found good, or `null` if there is none. */
  readWallMs: number | null;
  /** It says what was wrong at the last try. `fault` is a whole sentence, and never holds the address. */
  failure: { trouble: CalendarTrouble; fault: string } | null;
}

interface HeldCalendar {
  occurrences: readonly Occurrence[] | undefined;
  status: CalendarStatus;
  warning: Alarm | undefined;
}

const NO_WARNINGS: readonly Alarm[] = [];

/** Holds what a site's calendars say. Rooms only ever look here, so they never wait for a file or an address. */
export class HeldCalendars {
  /** It is replaced, and never changed, so that a timetable can tell news at a glance. */
  occurrences: Occurrences = NO_OCCURRENCES;
  private readonly held = new Map<string, HeldCalendar>();

  get statuses(): Record<string, CalendarStatus> {
    return Object.fromEntries([...this.held].map(([name, { status }]) => [name, status]));
  }

  /** Says whether that is news to the rooms. */
  set(name: string, calendar: HeldCalendar): boolean {
    const { occurrences, warning } = calendar;
    const before = this.held.get(name);
    this.held.set(name, calendar);
    if (occurrences === before?.occurrences)
      return warning ? !isSameAlarm(warning, before?.warning) : !!before?.warning;
    this.occurrences = new Map(this.occurrences).set(name, occurrences ?? []);
    return true;
  }

  clear(): void {
    this.held.clear();
    this.occurrences = NO_OCCURRENCES;
  }

  warningsFor(links: CalendarLink[] | undefined): readonly Alarm[] {
    return links?.flatMap(({ name }) => this.held.get(name)?.warning ?? []) ?? NO_WARNINGS;
  }
}
