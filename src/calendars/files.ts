import { InputError } from '../common/errors.ts';
import type { Site } from '../config/site.ts';
import type { Occurrences } from '../control/calendar-options.ts';
import type { TimeRange } from '../history/read-history.ts';
import { type CalendarReading, ICalendar } from './icalendar.ts';
import { bytesOfFile } from './source.ts';

/** A site's calendar files, for commands that run in a time of their own. No address is fetched. */
export class CalendarFiles {
  private readonly told = new Set<string>();

  private constructor(
    private readonly calendars: Map<string, ICalendar>,
    private readonly warn: (message: string) => void,
  ) {}

  /** Rejects with an `InputError` if a file is no calendar. `warn` hears once of each thing that is left out. */
  static async open(
    { calendars = {}, timezone }: Site,
    warn: (message: string) => void,
  ): Promise<CalendarFiles> {
    const parsed = new Map<string, ICalendar>();
    for (const [name, { file }] of Object.entries(calendars)) {
      if (file === undefined) warn(`Calendar ${name} is left out: only the service fetches an address.`);
      else {
        const bytes = await bytesOfFile(file).catch((error: unknown) => blame(name, error));
        parsed.set(
          name,
          blaming(name, () => new ICalendar(bytes, timezone)),
        );
      }
    }
    return new CalendarFiles(parsed, warn);
  }

  read(range: TimeRange): Map<string, CalendarReading> {
    return new Map([...this.calendars].map(([name, each]) => [name, blaming(name, () => each.read(range))]));
  }

  occurrencesIn(range: TimeRange): Occurrences {
    const readings = [...this.read(range)];
    for (const [name, { faults, notes }] of readings) {
      for (const message of [...faults, ...notes].map((sentence) => `Calendar ${name}: ${sentence}`)) {
        if (!this.told.has(message)) this.warn(message);
        this.told.add(message);
      }
    }
    return new Map(readings.map(([name, { occurrences }]) => [name, occurrences]));
  }
}

function blaming<Result>(name: string, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    return blame(name, error);
  }
}

function blame(name: string, error: unknown): never {
  throw error instanceof InputError ? new InputError(`Calendar ${name}: ${error.message}`) : error;
}
