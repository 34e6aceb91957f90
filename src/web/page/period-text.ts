import { DAY_MS, isoTime, MINUTE_MS } from '../../time/clock.ts';
import type { Zone } from '../../time/zone.ts';
import { type Period, periodAt, type Span } from '../spans.ts';
import { LOCALE, t } from './translate.ts';
import { timeText } from './words.ts';

export const SPAN_NAMES: Record<Span, string> = {
  hour: t('hour'),
  day: t('day'),
  week: t('week'),
  month: t('month'),
  year: t('year'),
};

const DATE: Intl.DateTimeFormatOptions = { day: 'numeric', month: 'long', year: 'numeric' };
const CLOCK: Intl.DateTimeFormatOptions = { hour: '2-digit', minute: '2-digit' };
const HEADINGS: Record<Span, Intl.DateTimeFormatOptions> = {
  hour: { ...DATE, weekday: 'short', month: 'short', ...CLOCK },
  day: { ...DATE, weekday: 'short' },
  week: DATE,
  month: { month: 'long', year: 'numeric' },
  year: { year: 'numeric' },
};

/** Names a period, in the building's zone. Any run of whole days is named as a week is. */
export function periodText(span: Span, { fromWallMs, toWallMs }: Period, timeZone: string): string {
  const format = new Intl.DateTimeFormat(LOCALE, { ...HEADINGS[span], timeZone });
  return format.formatRange(fromWallMs, toWallMs - 1);
}

/** Gives the offset from UTC on a day when the clocks change, since a time alone may then mean two moments. */
export function offsetText(wallMs: number, zone: Zone, timeZone: string): string | undefined {
  const day = periodAt('day', wallMs, zone);
  if (day.toWallMs - day.fromWallMs === DAY_MS) return undefined;
  const parts = new Intl.DateTimeFormat(LOCALE, { timeZone, timeZoneName: 'shortOffset' }).formatToParts(
    wallMs,
  );
  return parts.at(-1)?.value;
}

/** Gives the local date and time as their fields hold them, such as 2027-01-11 and 08:30. */
export function dateAndTimeOf(wallMs: number, zone: Zone): { date: string; time: string } {
  const local = isoTime(zone.localMs(wallMs));
  return { date: local.slice(0, 10), time: local.slice(11, 16) };
}

/** Places an axis's ticks by the building's calendar. The chart library would go by the browser's clock changes. */
export function ticksOf(
  span: Span,
  { fromWallMs, toWallMs }: Period,
  zone: Zone,
  isNarrow: boolean,
): number[] {
  if (span === 'hour') return [0, 15, 30, 45].map((minutes) => fromWallMs + minutes * MINUTE_MS);
  const [unit, isTick] = (
    {
      day: ['hour', (local: Date) => local.getUTCHours() % (isNarrow ? 6 : 2) === 0],
      week: ['day', () => true],
      month: ['day', (local: Date) => local.getUTCDate() % (isNarrow ? 7 : 3) === 1],
      year: ['month', (local: Date) => !isNarrow || local.getUTCMonth() % 2 === 0],
    } as const
  )[span];
  const ticks: number[] = [];
  for (let wallMs = fromWallMs; wallMs < toWallMs; wallMs = periodAt(unit, wallMs, zone).toWallMs)
    if (isTick(new Date(zone.localMs(wallMs)))) ticks.push(wallMs);
  // A day's name stands under its middle.
  return span === 'week' ? ticks.map((wallMs) => wallMs + DAY_MS / 2) : ticks;
}

export function tickText(span: Span, wallMs: number, timeZone: string): string {
  if (span === 'week') return new Date(wallMs).toLocaleDateString(LOCALE, { weekday: 'short', timeZone });
  return timeText(wallMs, timeZone, span === 'year' ? 'month' : span === 'month' ? 'day' : 'clock');
}
