import { InputError } from '../common/errors.ts';
import type { ForecastHour } from '../control/conditions.ts';
import { isPlausible } from '../drivers/plausible.ts';
import { memberOf } from '../mqtt/json-path.ts';
import { DAY_MS, HOUR_MS, isoTime } from '../time/clock.ts';

/** This is over sixteen days, the longest that a provider gives. */
const MAX_HOURS = 400;
/** Weather services call less than this in an hour a trace. */
const MIN_RAIN_MM = 0.1;
const MAX_RAIN_MM = 400;
const MAX_CHANGE_K_PER_HOUR = 20;
const NUMBERS = ['temperature', 'sun', 'wind', 'windDirection'] as const;
const ZONED_TIME = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)$/;

/** Reads a list of `{ time, temperature, sun, wind, windDirection, rain }`. One absurd value spoils the whole. */
export function forecastHoursFrom(json: unknown): ForecastHour[] {
  if (!Array.isArray(json)) throw new InputError('it is not a list of hours');
  if (json.length > MAX_HOURS) throw new InputError(`it has more than ${MAX_HOURS} hours`);
  const hours = json.map(hourFrom).sort((one, other) => one.wallMs - other.wallMs);
  for (const [index, hour] of hours.entries()) {
    const before = hours[index - 1];
    if (!before) continue;
    if (before.wallMs === hour.wallMs) throw new InputError(`it gives ${isoTime(hour.wallMs)} twice`);
    const changeK = Math.abs((hour.temperature ?? Number.NaN) - (before.temperature ?? Number.NaN));
    if (changeK > MAX_CHANGE_K_PER_HOUR * Math.max(1, (hour.wallMs - before.wallMs) / HOUR_MS))
      throw new InputError(`its temperature jumps by ${Math.round(changeK)} K at ${isoTime(hour.wallMs)}`);
  }
  return hours;
}

function hourFrom(json: unknown): ForecastHour {
  const time = memberOf(json, 'time');
  const wallMs = typeof time === 'string' && ZONED_TIME.test(time) ? Date.parse(time) : Number.NaN;
  if (Number.isNaN(wallMs))
    throw new InputError('each "time" must be ISO 8601 with a zone, such as 2027-01-11T08:00:00Z');
  const absurd = (key: string): Error => new InputError(`its "${key}" for ${isoTime(wallMs)} cannot be`);
  const hour: ForecastHour = { wallMs };
  for (const key of NUMBERS) {
    const value = memberOf(json, key) ?? undefined;
    if (value === undefined) continue;
    if (typeof value !== 'number' || !isPlausible[key](value)) throw absurd(key);
    hour[key] = key === 'temperature' ? value : Math.max(0, value);
  }
  const rain = memberOf(json, 'rain') ?? undefined;
  if (typeof rain === 'boolean') hour.rain = Number(rain);
  else if (typeof rain === 'number' && rain >= 0 && rain <= MAX_RAIN_MM)
    hour.rain = Number(rain >= MIN_RAIN_MM);
  else if (rain !== undefined) throw absurd('rain');
  return hour;
}

/** The parser's own message would quote the text, which may hold a key. */
export function jsonFrom(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new InputError('it is not JSON');
  }
}

/** Returns the hours, or throws if they say nothing of the coming day. */
export function checkCurrent(hours: ForecastHour[], wallMs: number): ForecastHour[] {
  const isOfUse = (hour: ForecastHour): boolean =>
    hour.wallMs > wallMs - HOUR_MS && hour.wallMs < wallMs + DAY_MS && Object.keys(hour).length > 1;
  if (!hours.some(isOfUse)) throw new InputError(`it says nothing of the day from ${isoTime(wallMs)}`);
  return hours;
}
