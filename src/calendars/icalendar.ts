import { appendTo } from '../common/collections.ts';
import { InputError, messageOf } from '../common/errors.ts';
import type { Occurrence } from '../control/calendar-options.ts';
import type { TimeRange } from '../history/read-history.ts';
import { DAY_MS } from '../time/clock.ts';
import { splitComponents } from './components.ts';
import { type CalendarEvent, eventFrom, labelIn, wallMsOf } from './event.ts';
import { tidied } from './occurrences.ts';
import { occurrencesOf } from './recurrence.ts';
import { Zones } from './zones.ts';

/** A calendar's rules may together try so many times, which is a few seconds' work for a hundred days. */
const MAX_STEPS = 200_000;
const MAX_STEPS_PER_DAY = 5000;
const MAX_SENTENCES = 5;

/** What a calendar holds for a range of time. */
export interface CalendarReading {
  occurrences: Occurrence[];
  eventCount: number;
  /** Each says why an event is left out. Only the first few are given. */
  faults: string[];
  /** Each says where something had to be assumed. */
  notes: string[];
}

/** A parsed calendar. Its errors and sentences never quote more of it than an event's title or a zone's name. */
export class ICalendar {
  private readonly eventCount: number;
  private readonly faults: string[] = [];
  private readonly notes: string[] = [];
  private readonly series: { event: CalendarEvent; changes: CalendarEvent[] }[];

  /** Throws an `InputError` if this is no calendar. Dates, and times with no zone, are read in `siteZone`. */
  constructor(bytes: Uint8Array, siteZone: string | undefined) {
    const components = splitComponents(bytes);
    const zones = new Zones(siteZone, components.zones);
    const byUid = new Map<string, CalendarEvent[]>();
    for (const [index, lines] of components.events.entries()) {
      try {
        const event = eventFrom(lines, zones);
        if (!event) continue;
        appendTo(byUid, event.uid ?? `\n${index}`, event);
        if (event.clockMs + event.exactMs === 0 && !event.isCancelled)
          this.notes.push(`${eventName(event.label)} takes no time, so it does nothing.`);
      } catch (error) {
        this.faults.push(faultOf(labelIn(lines), error));
      }
    }
    this.eventCount = components.events.length;
    this.series = [...byUid.values()].flatMap(seriesIn);
    this.notes.unshift(...zones.unknown.map(unknownZoneNote));
  }

  /** Throws an `InputError` if that is too much work. */
  read(range: TimeRange): CalendarReading {
    let stepsLeft = MAX_STEPS + (MAX_STEPS_PER_DAY * (range.toWallMs - range.fromWallMs)) / DAY_MS;
    const onStep = (steps = 1): void => {
      stepsLeft -= steps;
      if (stepsLeft < 0) throw new InputError('Its events repeat too often. Split it, or end old series.');
    };
    const faults = [...this.faults];
    const occurrences = this.series.flatMap(({ event, changes }) => {
      try {
        onStep(changes.length);
        return occurrencesOf(event, changes, range, onStep);
      } catch (error) {
        if (error instanceof InputError) throw error;
        faults.push(faultOf(event.label, error));
        return [];
      }
    });
    return {
      occurrences: tidied(occurrences, range),
      eventCount: this.eventCount,
      faults: faults.slice(0, MAX_SENTENCES),
      notes: this.notes.slice(0, MAX_SENTENCES),
    };
  }
}

/** Takes the events of one UID. Each series gets only its own changes, which ical.js would share among all. */
function seriesIn(events: CalendarEvent[]): ICalendar['series'] {
  const current = latestVersions(events);
  const changes = current.filter(({ replaces }) => replaces);
  const originals = current.filter(({ replaces }) => !replaces);
  const live = originals.filter(({ isCancelled }) => !isCancelled);
  if (originals.length > 0 && live.length === 0) return [];
  const moved = changes.filter(({ isCancelled }) => !isCancelled);
  return [
    ...live.map((event) => ({ event, changes })),
    // A change may still carry the rule of its series.
    ...moved.map((change) => ({ event: { ...change, rules: [], extras: [], exclusions: [] }, changes: [] })),
  ];
}

/** Only a higher sequence replaces an event, since some school systems give all their events one UID. */
function latestVersions(events: CalendarEvent[]): CalendarEvent[] {
  const keyOf = ({ replaces }: CalendarEvent): number | undefined => replaces && wallMsOf(replaces);
  const latest = new Map<number | undefined, number>();
  for (const event of events)
    latest.set(keyOf(event), Math.max(event.sequence, latest.get(keyOf(event)) ?? 0));
  return events.filter((event) => event.sequence >= (latest.get(keyOf(event)) ?? 0));
}

function eventName(label: string | undefined): string {
  return label ? `The event "${label}"` : 'An event with no title';
}

function faultOf(label: string | undefined, error: unknown): string {
  return `${eventName(label)} is left out: ${messageOf(error).slice(0, 200)}.`;
}

function unknownZoneNote(name: string): string {
  return `The time zone ${JSON.stringify(name.slice(0, 60))} is not known, so its times are read as the site's.`;
}
