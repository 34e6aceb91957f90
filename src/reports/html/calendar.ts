import { DateTime } from 'luxon';
import type { TimeRange } from '../../history/read-history.ts';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../time/clock.ts';
import type { Zone } from '../../time/zone.ts';
import type { DayTally } from '../room-tally.ts';
import { durationText } from '../words.ts';
import { html, type Markup } from './markup.ts';
import { swatch } from './style.ts';

const MAX_MONTHS = 36;
const CELL = 23;
const ROW = 18;
const HEADING = 28;
const SHADES = [
  { upToMs: 0, label: 'None' },
  { upToMs: 30 * MINUTE_MS, label: 'Up to 30 min' },
  { upToMs: 2 * HOUR_MS, label: 'Up to 2 h' },
  { upToMs: Number.POSITIVE_INFINITY, label: 'More' },
];

/** Shows each month of the period, with or without readings, and shades each day by its time over the limit. */
export function calendar(days: Map<number, DayTally>, period: TimeRange, zone: Zone): Markup {
  const [first = 0, last = 0] = [period.fromWallMs, period.toWallMs - 1].map((wallMs) => {
    const date = new Date(zone.localMs(wallMs));
    return 12 * date.getUTCFullYear() + date.getUTCMonth();
  });
  const months = Array.from({ length: last - first + 1 }, (_, at) => first + at);
  const key = [
    ...SHADES.map(({ label }, at) => swatch(`shade${at}`, label)),
    swatch('missing', 'No data'),
    html`<span>◥ Some data missing</span>`,
    swatch('unused', 'Not counted'),
    months.length > MAX_MONTHS && `Only the last ${MAX_MONTHS} months are shown.`,
  ];
  return html`<div class="months">${months.slice(-MAX_MONTHS).map((month) => monthGrid(month, days))}</div><p class="key">${key}</p>`;
}

function monthGrid(month: number, days: Map<number, DayTally>): Markup {
  const first = DateTime.utc(Math.floor(month / 12), (month % 12) + 1, { locale: 'en' });
  const title = first.toFormat('MMMM yyyy');
  const places = Array.from({ length: first.daysInMonth ?? 0 }, (_, at) => at + first.weekday - 1);
  const cells = places.map((place, at) => {
    const [x, y] = [(place % 7) * CELL, HEADING + Math.floor(place / 7) * ROW];
    return dayCell(x, y, at + 1, days.get(first.toMillis() / DAY_MS + at));
  });
  const weekdays = [...'MTWTFSS'].map(
    (letter, at) => html`<text class="weekday" x="${at * CELL + 11}" y="24">${letter}</text>`,
  );
  const height = HEADING + ROW * Math.ceil((places.length + first.weekday - 1) / 7);
  return html`<svg class="month" width="${7 * CELL}" height="${height}" role="img" aria-label="${title}"><text class="title" y="11">${title}</text>${weekdays}${cells}</svg>`;
}

function dayCell(x: number, y: number, date: number, day: DayTally | undefined): Markup {
  const shade = day?.measuredMs
    ? `shade${SHADES.findIndex(({ upToMs }) => day.overLimitMs <= upToMs)}`
    : 'missing';
  const isMeasured = day !== undefined && day.measuredMs > 0;
  const hint =
    isMeasured &&
    html`<title>${durationText(day.overLimitMs)} over; peak ${Math.round(day.maxPpm)} ppm</title>`;
  const gap =
    isMeasured && day.measuredMs < day.inUseMs && html`<path class="gap" d="M${x + CELL - 8} ${y}h7v7z"/>`;
  return html`<g>${hint}<rect class="${day ? shade : 'unused'}" x="${x}" y="${y}" width="${CELL - 1}" height="${ROW - 1}"/><text x="${x + 11}" y="${y + 12}">${date}</text>${gap}</g>`;
}
