import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from './clock.ts';

/** Clocks change only on a quarter hour, and never twice in a day. */
const OFFSET_HOLDS_MS = 15 * MINUTE_MS;
/** The cache holds over ten years of offsets, as a report may ask for them all for each room in turn. */
const MAX_OFFSETS_KEPT = 5000;
/** These are the zones well south of the equator. */
const SOUTHERN_ZONES = new RegExp(
  [
    '^(Australia|Antarctica|Brazil|Chile|NZ|America/Argentina)',
    '/(Auckland|Chatham|Fiji|Noumea|Norfolk|Tahiti|Tongatapu|Apia|Easter|Stanley|Mauritius|Reunion|Antananarivo)$',
    '/(Johannesburg|Windhoek|Maputo|Harare|Gaborone|Lusaka|Maseru|Mbabane|Blantyre|Lubumbashi|Luanda)$',
    '/(Sao_Paulo|Bahia|Campo_Grande|Cuiaba|Santiago|Punta_Arenas|Coyhaique|Montevideo|Asuncion|La_Paz|Lima)$',
    '/(Buenos_Aires|Cordoba|Mendoza|Catamarca|Jujuy)$',
  ].join('|'),
  'i',
);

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
  /** The key is the quarter hour, counted from 1970. */
  private readonly offsetsMs = new Map<number, number>();

  constructor(private readonly name: string | undefined) {}

  localMs(wallMs: number): number {
    if (!(wallMs >= this.fromMs && wallMs < this.untilMs)) this.lookUp(wallMs);
    return wallMs + this.offsetMs;
  }

  minuteOfDay(wallMs: number): number {
    const localMs = this.localMs(wallMs);
    return (localMs - Math.floor(localMs / DAY_MS) * DAY_MS) / MINUTE_MS;
  }

  wallMs(localMs: number): number {
    return localMs - this.offsetAt(localMs - this.offsetAt(localMs));
  }

  get isSouthern(): boolean {
    return SOUTHERN_ZONES.test(this.name ?? new Intl.DateTimeFormat().resolvedOptions().timeZone);
  }

  /** This is the offset without summer time, in the year of `wallMs`. */
  standardOffsetMs(wallMs: number): number {
    const year = new Date(wallMs).getUTCFullYear();
    return Math.min(this.offsetAt(Date.UTC(year, 0)), this.offsetAt(Date.UTC(year, 6)));
  }

  private lookUp(wallMs: number): void {
    this.fromMs = Math.floor(wallMs / OFFSET_HOLDS_MS) * OFFSET_HOLDS_MS;
    this.offsetMs = this.offsetAt(wallMs);
    const isSteady = this.offsetAt(this.fromMs + DAY_MS) === this.offsetMs;
    this.untilMs = this.fromMs + (isSteady ? DAY_MS : OFFSET_HOLDS_MS);
  }

  /** A day that ends with the offset that it began with has no other. */
  private offsetAt(wallMs: number): number {
    const dayMs = Math.floor(wallMs / DAY_MS) * DAY_MS;
    const offsetMs = this.keptOffsetAt(dayMs);
    return offsetMs === this.keptOffsetAt(dayMs + DAY_MS) ? offsetMs : this.keptOffsetAt(wallMs);
  }

  /** Formatting is slow, and the timetables of a site's rooms all ask about the same days. */
  private keptOffsetAt(wallMs: number): number {
    const quarter = Math.floor(wallMs / OFFSET_HOLDS_MS);
    let offsetMs = this.offsetsMs.get(quarter);
    if (offsetMs === undefined) {
      if (this.offsetsMs.size === MAX_OFFSETS_KEPT) this.offsetsMs.clear();
      offsetMs = this.formatOffsetAt(wallMs);
      this.offsetsMs.set(quarter, offsetMs);
    }
    return offsetMs;
  }

  private formatOffsetAt(wallMs: number): number {
    this.format ??= new Intl.DateTimeFormat('en', { timeZone: this.name, timeZoneName: 'longOffset' });
    const [, sign, hours = 0, minutes = 0, seconds = 0] =
      /GMT(?:(\D)(\d+):(\d+)(?::(\d+))?)?/.exec(this.format.format(wallMs)) ?? [];
    const sizeMs = Number(hours) * HOUR_MS + Number(minutes) * MINUTE_MS + Number(seconds) * SECOND_MS;
    return sign === '+' ? sizeMs : -sizeMs;
  }
}
