import { Info } from 'luxon';
import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from '../time/clock.ts';
import { cached } from './cached.ts';
import { wordsOf } from './names.ts';
import { usualSpellingOf } from './stamp-spellings.ts';

export const DATE_ORDERS = ['dmy', 'mdy', 'ymd'] as const;

export type DateOrder = (typeof DATE_ORDERS)[number];

/** Holds the parts of a time that one cell holds. */
interface Stamp {
  /** A date as written, or, for a cell that was a number, its midnight as if in UTC. */
  day?: string | number | undefined;
  clockMs?: number;
  offsetMs?: number | undefined;
}

const MAX_STAMP_LENGTH = 96;
// A time outside these years comes from a clock that was never set, or is not a time.
const EARLIEST_MS = Date.UTC(1990, 0);
const LATEST_MS = Date.UTC(2100, 0);
export const SPREADSHEET_EPOCH_MS = Date.UTC(1899, 11, 30);
const EPOCH_UNITS_MS = [SECOND_MS, 1, 1e-3, 1e-6];

const ZERO_CODE = 48;
const NUMBER = /^\d+([.,]\d+)?$/;
const DATE_AND_CLOCK =
  /^(?:(.*?\d)(?:T|_|,?\s+(?:at |à |um |- )?))??(\d\d?)(?::(?=\d)|h|(?=\s?[ap]))(\d\d)?(?::(\d\d)(?:[.,](\d+))?)?\s?(?:([ap])\.?\s?m\.?|Uhr)?\s?(Z|UTC|GMT)?(?:([+-])(\d\d?):?(\d\d)?)?$/i;
const YEAR_FIRST = /^(\d{4}) (\d\d?) (\d\d?)$/;
const YEAR_LAST = /^(?:[a-z]+ )?(\d\d?) (\d\d?) (\d{4}|\d\d)$/;
const DAY_THEN_NAME = /^(?:[a-z]+ )?(\d\d?)(?:st|nd|rd|th|er)? ?([a-z]{3,}) ?(\d{4}|\d\d)$/;
const NAME_THEN_DAY = /^(?:[a-z]+ )?([a-z]{3,}) (\d\d?)(?:st|nd|rd|th)? (\d{4}|\d\d)$/;

const monthNamesIn = cached((locale: string) => Info.months('long', { locale }).map(wordsOf));

/** Splits a cell without judging its date, which is slower work and the same for a whole day's rows. */
export function splitStamp(cell: string): Stamp {
  if (cell === '' || cell.length > MAX_STAMP_LENGTH) return {};
  const numeric = NUMBER.test(cell) && numericStamp(Number(cell.replace(',', '.')));
  if (numeric) return numeric;
  const match = DATE_AND_CLOCK.exec(cell) ?? DATE_AND_CLOCK.exec(usualSpellingOf(cell));
  if (!match) return NUMBER.test(cell) ? {} : { day: cell };
  const { 1: day, 2: hour, 3: minute, 4: second, 5: fraction, 6: half, 7: utc, 8: sign } = match;
  const hours = half ? (integerOf(hour) % 12) + (half.toLowerCase() === 'p' ? 12 : 0) : integerOf(hour);
  const [minutes, seconds] = [integerOf(minute), integerOf(second)];
  const fractionMs = fraction ? Math.round((integerOf(fraction) * SECOND_MS) / 10 ** fraction.length) : 0;
  const clockMs = hours * HOUR_MS + minutes * MINUTE_MS + seconds * SECOND_MS + fractionMs;
  if (minutes > 59 || seconds > 60 || clockMs > DAY_MS) return {};
  if (!sign) return { day, clockMs, offsetMs: utc ? 0 : undefined };
  const offsetMs = integerOf(match[9]) * HOUR_MS + integerOf(match[10]) * MINUTE_MS;
  return { day, clockMs, offsetMs: sign === '-' ? -offsetMs : offsetMs };
}

/** For a few digits, this is several times quicker than `Number`. */
function integerOf(digits = ''): number {
  let value = 0;
  for (let at = 0; at < digits.length; at++) value = value * 10 + digits.charCodeAt(at) - ZERO_CODE;
  return value;
}

/** Unix times in each unit and a spreadsheet's day numbers fall in ranges that do not overlap. */
function numericStamp(value: number): Stamp | undefined {
  const unitMs = EPOCH_UNITS_MS.find((candidateMs) => isPlausible(value * candidateMs));
  const timeMs = unitMs
    ? Math.round(value * unitMs)
    : SPREADSHEET_EPOCH_MS + Math.round((value * DAY_MS) / SECOND_MS) * SECOND_MS;
  if (!isPlausible(timeMs)) return undefined;
  const clockMs = timeMs % DAY_MS;
  return { day: timeMs - clockMs, clockMs, offsetMs: unitMs ? 0 : undefined };
}

function isPlausible(timeMs: number): boolean {
  return timeMs >= EARLIEST_MS && timeMs < LATEST_MS;
}

/** Returns a date's midnight as if in UTC, under each order. They differ only for dates such as 01/02/2024 or 26.03.16. */
export function parseDate(text: string): Record<DateOrder, number> {
  const words = wordsOf(text);
  const yearLast = YEAR_LAST.exec(words);
  if (yearLast) {
    const [, first = '', second, last = ''] = yearLast;
    return {
      dmy: midnightMs(last, Number(second), first),
      mdy: midnightMs(last, Number(first), second),
      ymd: first.length === 2 && last.length === 2 ? midnightMs(first, Number(second), last) : Number.NaN,
    };
  }
  const dayMs = parseUnambiguousDate(words);
  return { dmy: dayMs, mdy: dayMs, ymd: dayMs };
}

export function needsOrder(cell: string): boolean {
  const { day } = splitStamp(cell);
  return typeof day === 'string' && YEAR_LAST.test(wordsOf(day));
}

function parseUnambiguousDate(words: string): number {
  const yearFirst = YEAR_FIRST.exec(words);
  if (yearFirst) return midnightMs(yearFirst[1], Number(yearFirst[2]), yearFirst[3]);
  const dayFirst = DAY_THEN_NAME.exec(words);
  if (dayFirst) return midnightMs(dayFirst[3], monthNamed(dayFirst[2]), dayFirst[1]);
  const nameFirst = NAME_THEN_DAY.exec(words);
  return nameFirst ? midnightMs(nameFirst[3], monthNamed(nameFirst[1]), nameFirst[2]) : Number.NaN;
}

/** Returns 1 to 12 for a month's name or the start of one, and otherwise 0. */
function monthNamed(word = ''): number {
  const start = word === 'mrz' ? 'marz' : word;
  const indexIn = (locale: string): number =>
    monthNamesIn(locale).findIndex((name) => name.startsWith(start));
  return Math.max(...['en', 'fr', 'de'].map(indexIn)) + 1;
}

function midnightMs(year = '', month: number, day = ''): number {
  const fullYear = Number(year.length === 2 ? `20${year}` : year);
  const date = new Date(Date.UTC(fullYear, month - 1, Number(day)));
  // A day or a month that does not exist runs over into another month.
  return date.getUTCMonth() === month - 1 && isPlausible(date.getTime()) ? date.getTime() : Number.NaN;
}

export type StampKind = 'instant' | 'local' | 'date' | 'clock';

/** A header is sought by asking about many cells of the same few days. */
const isDate = cached((day: string) => !Object.values(parseDate(day)).every(Number.isNaN));

export function kindOfStamp(cell: string): StampKind | undefined {
  const { day, clockMs, offsetMs } = splitStamp(cell);
  if (day === undefined) return clockMs === undefined ? undefined : 'clock';
  if (typeof day === 'string' && !isDate(day)) return undefined;
  if (clockMs === undefined) return 'date';
  return offsetMs === undefined ? 'local' : 'instant';
}

export function isBareNumber(cell: string): boolean {
  return NUMBER.test(cell);
}
