import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from './clock.ts';

/** Clocks change only on a quarter hour, and never twice in a day. */
const OFFSET_HOLDS_MS = 15 * MINUTE_MS;

export function isTimeZone(name: string): boolean {
  try {
    new Intl.DateTimeFormat('en', { timeZone: name });
    return true;
  } catch {
    return false;
  }
}

/** Converts to and from local time, counted as if the zone were UTC. With no name, the system's zone. */
export class Zone {
  /** Made at first use, since a site with no timetable can do without its memory. */
  private format: Intl.DateTimeFormat | undefined;
  /** The stretch for which `offsetMs` holds. */
  private fromMs = 0;
  private untilMs = 0;
  private offsetMs = 0;

  constructor(private readonly name: string | undefined) {}

  localMs(wallMs: number): number {
    if (!(wallMs >= this.fromMs && wallMs < this.untilMs)) this.lookUp(wallMs);
    return wallMs + this.offsetMs;
  }

  minuteOfDay(wallMs: number): number {
    return (this.localMs(wallMs) % DAY_MS) / MINUTE_MS;
  }

  wallMs(localMs: number): number {
    return localMs - this.offsetAt(localMs - this.offsetAt(localMs));
  }

  private lookUp(wallMs: number): void {
    this.fromMs = Math.floor(wallMs / OFFSET_HOLDS_MS) * OFFSET_HOLDS_MS;
    this.offsetMs = this.offsetAt(wallMs);
    const isSteady = this.offsetAt(this.fromMs + DAY_MS) === this.offsetMs;
    this.untilMs = this.fromMs + (isSteady ? DAY_MS : OFFSET_HOLDS_MS);
  }

  private offsetAt(wallMs: number): number {
    this.format ??= new Intl.DateTimeFormat('en', { timeZone: this.name, timeZoneName: 'longOffset' });
    const [, sign, hours = 0, minutes = 0, seconds = 0] =
      /GMT(?:(\D)(\d+):(\d+)(?::(\d+))?)?/.exec(this.format.format(wallMs)) ?? [];
    const sizeMs = Number(hours) * HOUR_MS + Number(minutes) * MINUTE_MS + Number(seconds) * SECOND_MS;
    return sign === '+' ? sizeMs : -sizeMs;
  }
}
