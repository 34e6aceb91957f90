import { clamp } from '../common/numbers.ts';
import { HOUR_MS, MINUTE_MS } from '../time/clock.ts';
import type { Conditions, ForecastHour, RoomSettings } from './conditions.ts';
import { DEFAULT_OUTDOOR_C } from './learning/airflow.ts';
import { approach } from './learning/thermal-model.ts';

/** What is measured now fades into what is expected, over these times. */
const FORECAST_ERROR_FADE_HOURS = 5;
const USUAL_DAY_FADE_HOURS = 30;
const CLOUD_FADE_HOURS = 2;
const CLOUD_MEAN_HOURS = 0.3;
/** This many hours of full sun make up the usual clearness. */
const USUAL_CLEARNESS_HOURS = 8;
const FULL_SUN_WATTS_PER_M2 = 800;
/** A low sun says little of the clouds. */
const MIN_CLEAR_WATTS_PER_M2 = 60;
const MAX_CLEARNESS = 1.2;
const DEFAULT_CLEARNESS = 0.6;
const NEW_DAY_WEIGHT = 0.5;
/** A lowered shade keeps out this share of the sun. */
export const SHADE_EFFECT = 0.75;

/** The weather of the last days, which stands in for a forecast. */
export interface RecentWeather {
  /** The outdoor temperature at each hour of the day. One that has not been seen is NaN. */
  hourlyC: readonly number[];
  hour: number;
  /** The sun as a share of a clear sky's, over the last minutes and the last days. */
  clearness: number;
  usualClearness: number;
}

export const NO_RECENT_WEATHER: RecentWeather = {
  hourlyC: Array(24).fill(Number.NaN),
  hour: -1,
  clearness: DEFAULT_CLEARNESS,
  usualClearness: DEFAULT_CLEARNESS,
};

export function followWeather(
  { outdoor, minuteOfDay, sky, wallMs }: Conditions,
  hours: number,
  before: RecentWeather,
): RecentWeather {
  let recent = before;
  const hour = Math.floor(minuteOfDay / 60);
  if (outdoor.temperature !== undefined && hour !== before.hour) {
    const lastC = before.hourlyC[hour] as number;
    const celsius = Number.isNaN(lastC)
      ? outdoor.temperature
      : lastC + NEW_DAY_WEIGHT * (outdoor.temperature - lastC);
    recent = { ...before, hour, hourlyC: before.hourlyC.with(hour, celsius) };
  }
  if (outdoor.sun === undefined) return recent;
  const clearWattsPerM2 = sky.clearSkyWattsPerM2(wallMs);
  const { clearness, usualClearness } = recent;
  const isHigh = clearWattsPerM2 >= MIN_CLEAR_WATTS_PER_M2;
  const seen = isHigh ? Math.min(MAX_CLEARNESS, outdoor.sun / clearWattsPerM2) : usualClearness;
  return {
    hourlyC: recent.hourlyC,
    hour: recent.hour,
    clearness:
      clearness +
      (seen - clearness) * (hours === 0 && before.hour < 0 ? 1 : approach(hours, CLOUD_MEAN_HOURS)),
    usualClearness:
      usualClearness +
      (seen - usualClearness) *
        approach((hours * clearWattsPerM2) / FULL_SUN_WATTS_PER_M2, USUAL_CLEARNESS_HOURS),
  };
}

/** The outdoor temperature and the sun, now and ahead: from what is measured, then from the forecast or else the last days. */
export class Outlook {
  constructor(
    private readonly settings: RoomSettings,
    private readonly conditions: Conditions,
    private readonly recent: RecentWeather,
  ) {}

  outdoorC(minutesAhead: number): number {
    const { temperature: nowC } = this.conditions.outdoor;
    const forecastC = this.forecastOf('temperature', minutesAhead);
    if (nowC === undefined) return forecastC ?? DEFAULT_OUTDOOR_C;
    if (forecastC !== undefined)
      return (
        forecastC +
        (nowC - (this.forecastOf('temperature', 0) ?? nowC)) * fade(minutesAhead, FORECAST_ERROR_FADE_HOURS)
      );
    const usualC =
      this.usualC(minutesAhead) + (nowC - this.usualC(0)) * fade(minutesAhead, USUAL_DAY_FADE_HOURS);
    return Number.isNaN(usualC) ? nowC : usualC;
  }

  /** Gives the mean sun on the room's glass that gets past a shade at `shade`, in W/m². */
  sunOnGlass(minutesAhead: number, shade: number): number {
    const { walls } = this.settings;
    const { sky, wallMs, outdoor, forecast } = this.conditions;
    // With no word of the sun or of the walls, a guess would do no better than the filter's own disturbance.
    if (
      outdoor.sun === undefined &&
      !forecast &&
      walls[0]?.facingDegrees === undefined &&
      !this.settings.shade
    )
      return 0;
    const thenMs = wallMs + minutesAhead * MINUTE_MS;
    const horizontal =
      minutesAhead === 0 && outdoor.sun !== undefined
        ? outdoor.sun
        : this.horizontalSun(minutesAhead, thenMs);
    if (horizontal === 0) return 0;
    let sum = 0;
    for (const { facingDegrees, isShaded } of walls)
      sum +=
        sky.onWallWattsPerM2(thenMs, horizontal, facingDegrees) * (isShaded ? 1 - SHADE_EFFECT * shade : 1);
    return sum / walls.length;
  }

  private horizontalSun(minutesAhead: number, thenMs: number): number {
    const { sky, outdoor } = this.conditions;
    const clear = sky.clearSkyWattsPerM2(thenMs);
    if (clear === 0) return 0;
    const expected = Math.min(
      this.forecastOf('sun', minutesAhead) ?? clear * this.recent.usualClearness,
      MAX_CLEARNESS * clear,
    );
    if (outdoor.sun === undefined) return expected;
    return expected + (clear * this.recent.clearness - expected) * fade(minutesAhead, CLOUD_FADE_HOURS);
  }

  private forecastOf(quantity: 'temperature' | 'sun', minutesAhead: number): number | undefined {
    const { forecast, wallMs } = this.conditions;
    if (!forecast) return undefined;
    const thenMs = wallMs + minutesAhead * MINUTE_MS;
    const index = lastIndexUpTo(forecast, thenMs);
    const from: ForecastHour | undefined = forecast[index];
    const value = from?.[quantity];
    if (!from || value === undefined) return undefined;
    const to = forecast[index + 1];
    if (!to) return thenMs - from.wallMs <= HOUR_MS ? value : undefined;
    return (
      value +
      ((to[quantity] ?? value) - value) * clamp((thenMs - from.wallMs) / (to.wallMs - from.wallMs), 0, 1)
    );
  }

  private usualC(minutesAhead: number): number {
    const { hourlyC } = this.recent;
    const hours = (this.conditions.minuteOfDay + minutesAhead) / 60;
    const hour = Math.floor(hours);
    const fromC = hourlyC[hour % 24] as number;
    return fromC + ((hourlyC[(hour + 1) % 24] as number) - fromC) * (hours - hour);
  }
}

/** Plans ask this thousands of times, and a forecast is hourly or nearly so, so the search starts from that guess. */
function lastIndexUpTo(forecast: readonly ForecastHour[], wallMs: number): number {
  const hours = Math.floor((wallMs - (forecast[0]?.wallMs ?? wallMs)) / HOUR_MS);
  let index = clamp(hours, -1, forecast.length - 1);
  while (index >= 0 && (forecast[index] as ForecastHour).wallMs > wallMs) index -= 1;
  while (index + 1 < forecast.length && (forecast[index + 1] as ForecastHour).wallMs <= wallMs) index += 1;
  return index;
}

function fade(minutesAhead: number, overHours: number): number {
  return Math.exp(-minutesAhead / 60 / overHours);
}
