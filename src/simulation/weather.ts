import { DAY_MS, HOUR_MS } from '../time/clock.ts';
import { Random } from './random.ts';

export const HOURS_PER_YEAR = 8760;

export interface Weather {
  temperatureC: number;
  windMetresPerSecond: number;
  sunWattsPerM2: number;
  isRaining: boolean;
}

/** One year of hourly weather in local time, repeated for good. */
export class WeatherYear {
  private yearStartMs = 0;
  private yearEndMs = 0;

  constructor(private readonly hours: readonly Weather[]) {}

  at(localMs: number): Weather {
    if (localMs < this.yearStartMs || localMs >= this.yearEndMs) {
      const year = new Date(localMs).getUTCFullYear();
      this.yearStartMs = Date.UTC(year, 0);
      this.yearEndMs = Date.UTC(year + 1, 0);
    }
    const hour = (localMs - this.yearStartMs) / HOUR_MS;
    const before = this.hours[Math.floor(hour) % HOURS_PER_YEAR] as Weather;
    const after = this.hours[(Math.floor(hour) + 1) % HOURS_PER_YEAR] as Weather;
    const share = hour - Math.floor(hour);
    const blend = (from: number, to: number): number => from + (to - from) * share;
    return {
      temperatureC: blend(before.temperatureC, after.temperatureC),
      windMetresPerSecond: blend(before.windMetresPerSecond, after.windMetresPerSecond),
      sunWattsPerM2: blend(before.sunWattsPerM2, after.sunWattsPerM2),
      // An hour's rain is logged at its end.
      isRaining: after.isRaining,
    };
  }
}

/** A year like north-west Europe's: seasons and days, with fronts that last about three days. */
export function generateWeather(seed = 1): WeatherYear {
  const random = new Random(seed);
  const drift = (value: number, hours: number): number =>
    value * (1 - 1 / hours) + random.normal() * Math.sqrt(2 / hours);
  let warmth = 0;
  let storminess = 0;
  let cloud = 0;
  const hours = Array.from({ length: HOURS_PER_YEAR }, (_, hour): Weather => {
    warmth = drift(warmth, 72);
    storminess = drift(storminess, 24);
    cloud = drift(cloud, 6);
    const summer = -Math.cos((2 * Math.PI * (hour - 360)) / HOURS_PER_YEAR);
    const daylight = (peakHour: number): number =>
      Math.cos((2 * Math.PI * (hour - peakHour) * HOUR_MS) / DAY_MS);
    const sunHeight = Math.max(0, 0.58 * daylight(12) + 0.31 * summer);
    return {
      temperatureC: 10.5 + 7.5 * summer + (3 + summer) * daylight(15) + 3 * warmth,
      windMetresPerSecond: 3.3 * Math.exp(0.45 * storminess),
      sunWattsPerM2: (900 * sunHeight) / (1 + Math.exp(cloud)),
      isRaining: cloud > 1.6,
    };
  });
  return new WeatherYear(hours);
}
